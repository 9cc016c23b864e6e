import { of } from "rxjs";
import { describe, expect, test } from "vitest";
import { sweep } from "../../src/analysis";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { bytesOf, factoryOf, stepsOf } from "../support/build";

const MINUTE_MS = 60_000;
const stations = {
  make: { inputs: ["job:new"], outputs: ["job:complete"] },
  tick: { behavior: "CRON", cron: { schedule: "*/10 * * * *" }, outputs: ["chore:new"] },
  tidy: { inputs: ["chore:new"], outputs: ["chore:complete"] },
};
const job = (name = "a") => ({ name, workType: "job" });
const batchOf = (workTypeName) => ({ works: [{ name: "more-{n}", workTypeName }] });

/** A job takes 25 minutes. A chore comes every ten and takes an hour, so there is always one under way. */
function inputs({ make = {}, tidy = {}, more = {}, others = [], ...fields } = {}) {
  const rules = [
    { selector: { workstation: "make" }, outcomes: [{ duration: "25m", ...make }] },
    { selector: { workstation: "tidy" }, outcomes: [{ duration: "1h", ...tidy }] },
    ...others,
  ];
  const scenario = { until: "5h", endWhen: "backlog-done", initialSubmissions: job(), rules, ...fields };
  return { factory: factoryOf(["job", "chore"], { ...stations, ...more }), scenario };
}

const endOf = (steps) => [steps.at(-1).status, steps.at(-1).virtualElapsedMs / MINUTE_MS];
const late = { arrivals: [{ at: "2h", submit: job("late") }] };
const archive = { archive: { inputs: ["job:complete"], outputs: ["chore:mid"] } };
const approve = { approve: { type: "HUMAN_APPROVAL", inputs: ["job:complete"], outputs: ["chore:complete"] } };
const pending = { selector: { workstation: "approve" }, outcomes: [{ result: "pending" }] };
const daily = {
  daily: { behavior: "CRON", cron: { schedule: "@every 24h" }, inputs: ["chore:mid"], outputs: ["chore:complete"] },
};
const join = { join: { inputs: ["chore:mid", "chore:complete"], outputs: ["chore:failed"] } };

describe("endWhen: backlog-done", () => {
  test.each([
    ["with the submitted Work", {}, "finished", 25],
    ["after the last arrival", late, "finished", 145],
    ["after Work that it spawned", { make: { spawn: batchOf("chore") } }, "finished", 85],
    ["after Work that its agent submitted", { make: { submit: batchOf("chore") } }, "finished", 85],
    ["before what scheduled Work submits", { ...late, tidy: { submit: batchOf("chore") } }, "finished", 145],
    ["before what scheduled Work spawns", { ...late, tidy: { spawn: batchOf("chore") } }, "finished", 145],
    ["after a station that takes finished Work on", { more: archive, parked: ["chore:mid"] }, "finished", 26],
    ["as stuck, if what came of it is stranded", { more: archive }, "stuck", 26],
    ["as stuck without an until too", { more: archive, until: undefined }, "stuck", 26],
    ["as stuck only soon after the rest, and the last arrival", { ...late, more: archive }, "stuck", 151],
    ["as stuck, if it waits for an approval that nobody gives", { more: approve, others: [pending] }, "stuck", 25],
    ["after a schedule has taken it", { more: { ...archive, ...daily }, until: undefined }, "finished", 1441],
    ["after scheduled Work has joined it", { more: { ...archive, ...join } }, "finished", 72],
    ["at until, if that is sooner", { until: "20m" }, "horizon", 20],
  ])("a stream, a summary and a sweep all end %s", async (_, fields, status, minutes) => {
    const options = inputs(fields);
    expect(endOf(stepsOf(options))).toEqual([status, minutes]);
    expect((await summariseRun(options)).summary).toMatchObject({ status, virtualElapsedMs: minutes * MINUTE_MS });
    const [point] = (await sweep({ ...options, deadline: "3h" })).points;
    const isDone = status === "finished";
    expect([point.tails.virtualElapsedMs.p50, point.withinDeadline.mean]).toEqual(
      isDone ? [minutes * MINUTE_MS, Number(minutes <= 180)] : [null, 0],
    );
  });

  test("it turns schedules on, even without an until", async () => {
    const { summary } = await summariseRun(inputs({ until: undefined }));
    expect(summary).toMatchObject({ status: "finished", virtualElapsedMs: 25 * MINUTE_MS });
    expect(summary.workstations.find(({ name }) => name === "tick").dispatches).toBe(2);
  });

  test("a stuck backlog names its own Work as stranded, and not the schedules' Work under way", async () => {
    const { summary, stranded, snapshot } = await summariseRun(inputs({ more: archive, until: undefined }));
    expect(summary.work).toMatchObject({ unfinished: 3, stranded: 1 });
    expect([...stranded].map((id) => snapshot.work(id).state)).toEqual(["mid"]);
  });

  test("once some is stranded, Work that may move but does not is waited for no more than some weeks", () => {
    const more = {
      tick: { ...stations.tick, cron: { schedule: "@every 24h" } },
      join: { inputs: ["job:late", "chore:failed"], outputs: ["job:complete"] },
    };
    const initialSubmissions = ["mid", "late"].map((state) => ({ ...job(state), state }));
    const [status, minutes] = endOf(stepsOf(inputs({ more, initialSubmissions, until: undefined })));
    expect([status, Math.floor(minutes / 1440)]).toEqual(["stuck", 12]);
  });

  test("Work that a clean-up may yet take away is not stranded", () => {
    const process = { ...daily.daily, inputs: ["task:mid"], outputs: ["review:init"] };
    const twice = { inputs: ["task:new"], outputs: ["task:mid", "review:init"] };
    const factory = factoryOf(["task", "review"], { twice, process });
    factory.workTypes[1].states[1].name = "init";
    const scenario = { endWhen: "backlog-done", until: "1h", initialSubmissions: { name: "a", workType: "task" } };
    return expect(summariseRun({ factory, scenario })).resolves.toMatchObject({
      summary: { status: "horizon", work: { unfinished: 2, stranded: 0 } },
    });
  });

  test("a run that goes on from any checkpoint is stuck at the same time", () => {
    const more = { ...archive, tick: { ...stations.tick, cron: { schedule: "* * * * *" } } };
    const options = inputs({ more, make: { duration: "45m" }, tidy: { duration: "1s" }, until: undefined });
    const steps = stepsOf(options);
    expect(steps.at(-1).status).toBe("stuck");
    for (const step of steps.slice(-16, -1)) {
      const from = JSON.parse(JSON.stringify(step.checkpoint()));
      expect(endOf(stepsOf({ ...options, from }))).toEqual(endOf(steps));
    }
  });

  test("it waits for the host's commands, and for their Work", () => {
    const commands$ = of({ type: "submit", atMs: 60 * MINUTE_MS, submission: job("b") });
    expect(endOf(stepsOf({ ...inputs(), commands$ }))).toEqual(["finished", 85]);
  });

  test("a run that goes on from a stored checkpoint knows the schedules' Work still", () => {
    const options = inputs({ ...late, tidy: { submit: batchOf("chore") } });
    const steps = stepsOf(options);
    const cut = steps.findLastIndex(({ virtualElapsedMs }) => virtualElapsedMs < 115 * MINUTE_MS);
    const from = JSON.parse(JSON.stringify(steps[cut].checkpoint()));
    expect(bytesOf(stepsOf({ ...options, from }))).toBe(bytesOf(steps.slice(cut + 1)));
  });

  test("without it the run never ends, misses the deadline, and the sweep says why", async () => {
    const { factory, scenario } = inputs();
    const { endWhen: _, ...endless } = scenario;
    const { points, notes } = await sweep({ factory, scenario: endless, deadline: "9h" });
    expect(points[0].withinDeadline.mean).toBe(0);
    expect(notes).toContainEqual({ code: "no-end", message: expect.stringContaining("endWhen: backlog-done") });
  });
});
