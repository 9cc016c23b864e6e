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
function inputs({ make = {}, tidy = {}, more = {}, ...fields } = {}) {
  const rules = [
    { selector: { workstation: "make" }, outcomes: [{ duration: "25m", ...make }] },
    { selector: { workstation: "tidy" }, outcomes: [{ duration: "1h", ...tidy }] },
  ];
  const scenario = { until: "5h", endWhen: "backlog-done", initialSubmissions: job(), rules, ...fields };
  return { factory: factoryOf(["job", "chore"], { ...stations, ...more }), scenario };
}

const endOf = (steps) => [steps.at(-1).status, steps.at(-1).virtualElapsedMs / MINUTE_MS];
const late = { arrivals: [{ at: "2h", submit: job("late") }] };
const archive = { archive: { inputs: ["job:complete"], outputs: ["chore:mid"] } };

describe("endWhen: backlog-done", () => {
  test.each([
    ["with the submitted Work", {}, "finished", 25],
    ["after the last arrival", late, "finished", 145],
    ["after Work that it spawned", { make: { spawn: batchOf("chore") } }, "finished", 85],
    ["after Work that its agent submitted", { make: { submit: batchOf("chore") } }, "finished", 85],
    ["before what scheduled Work submits", { ...late, tidy: { submit: batchOf("chore") } }, "finished", 145],
    ["before what scheduled Work spawns", { ...late, tidy: { spawn: batchOf("chore") } }, "finished", 145],
    ["after a station that takes finished Work on", { more: archive, parked: ["chore:mid"] }, "finished", 26],
    ["at until, if what came of it never finishes", { more: archive }, "horizon", 300],
    ["at until, if that is sooner", { until: "20m" }, "horizon", 20],
  ])("a stream, a summary and a sweep all end %s", async (_, fields, status, minutes) => {
    const options = inputs(fields);
    expect(endOf(stepsOf(options))).toEqual([status, minutes]);
    expect((await summariseRun(options)).summary).toMatchObject({ status, virtualElapsedMs: minutes * MINUTE_MS });
    const [point] = (await sweep({ ...options, deadline: "3h" })).points;
    const isDone = status === "finished";
    expect([point.tails.virtualElapsedMs.p50, point.withinDeadline.mean]).toEqual(
      isDone ? [minutes * MINUTE_MS, 1] : [null, 0],
    );
  });

  test("it turns schedules on, even without an until", async () => {
    const { summary } = await summariseRun(inputs({ until: undefined }));
    expect(summary).toMatchObject({ status: "finished", virtualElapsedMs: 25 * MINUTE_MS });
    expect(summary.workstations.find(({ name }) => name === "tick").dispatches).toBe(2);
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
