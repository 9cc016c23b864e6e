import fc from "fast-check";
import { from, of } from "rxjs";
import { describe, expect, it } from "vitest";
import { fit as fitScenario, summariseRun } from "../../src/analysis";
import { ChangeReader } from "../../src/events";
import { boardAfter } from "../../src/kernel";
import { compile } from "../../src/model";
import { timeline } from "../../src/testing";
import { bytesOf, eventsOf, factoryOf, stepsOf } from "../support/build";
import { randomRun, seeded, stepsOfDrawn } from "../support/random-run";

const isAdded = ({ type, payload }) =>
  /^(INFERENCE|MODEL|SCRIPT|AGENT_RUN)_/.test(type) || payload.source === "dispatch";
const unnumbered = ({ type, payload, context: { sequence, sessionSequence, ...context } }) => ({
  type,
  payload,
  context,
});
const detailed = ({ factory, scenario, commands = [] }, rest?) =>
  stepsOf({ factory, scenario: { ...scenario, attempts: true }, commands$: from(commands), ...rest });

const workers = [
  { name: "crew", type: "AGENT_WORKER" },
  { name: "model", type: "INFERENCE_WORKER", model: "small", modelLocality: "LOCAL" },
  { name: "shell", type: "SCRIPT_WORKER", command: "mix", args: ["--loud"], timeout: "1s" },
];
const one = (station, outcome) => ({
  factory: factoryOf(["job"], { do: { inputs: ["job:new"], outputs: ["job:complete"], ...station } }, { workers }),
  scenario: { initialSubmissions: { name: "a", workType: "job" }, rules: [{ outcomes: [outcome] }] },
});

describe("attempt events", () => {
  it("are numbered in sequence, and change nothing else", () =>
    fc.assert(
      fc.property(randomRun, (run) => {
        const events = eventsOf(detailed(run, { limits: { maxEvents: 600 } }));
        expect(events.map(({ context }) => context.sequence)).toEqual([...events.keys()]);
        expect(events.filter((event) => !isAdded(event)).map(unnumbered)).toEqual(
          eventsOf(stepsOfDrawn(run)).map(unnumbered),
        );
      }),
      seeded(25),
    ));

  it("are counted by no reader of events", () =>
    fc.assert(
      fc.asyncProperty(randomRun, async (run) => {
        const read = async (steps) => {
          const events = eventsOf(steps);
          const { works, dispatches } = boardAfter(compile(run.factory, run.scenario), events, {}).state();
          const reader = new ChangeReader();
          const changes = events.flatMap((event) => reader.read(event).map(({ type }) => type));
          return [works, dispatches, await timeline(from(steps)), changes];
        };
        expect(await read(detailed(run))).toEqual(await read(stepsOfDrawn(run)));
      }),
      seeded(10),
    ));

  it("change no summary but for its count of events, and no fit", async () => {
    const { factory, scenario } = one({}, { cost: 2 });
    const read = async (attempts) => {
      const options = { factory, scenario: { ...scenario, attempts } };
      const events = eventsOf(stepsOf(options));
      const recording = { schemaVersion: "factory-recording/v1", id: "run", title: "run", events };
      return [{ ...(await summariseRun(options)).summary, events: 0 }, fitScenario([recording]).scenario];
    };
    const plain = await read(false);
    expect(plain[1].rules).toHaveLength(1);
    expect(await read(true)).toEqual(plain);
  });

  it("close before the batch that the dispatch emits", () => {
    const spawn = { works: [{ name: "b", workTypeName: "job", state: "complete" }] };
    const last = detailed(one({}, { spawn })).find(({ events }) => events.some(({ payload }) => payload.agentRunId));
    expect(last.events.map(({ type }) => type).join(" ")).toBe(
      "INFERENCE_RESPONSE AGENT_RUN_RESPONSE WORK_REQUEST RELATIONSHIP_CHANGE_REQUEST DISPATCH_RESPONSE WORK_STATE_CHANGE",
    );
  });

  it.each([
    [
      { durationMs: 5, output: "ok" },
      { outcome: "SUCCEEDED", exitCode: 0, stdout: "ok", durationMillis: 5 },
    ],
    [
      { durationMs: 5, result: "failed", error: "no" },
      { outcome: "FAILED_EXIT_CODE", exitCode: 1, stderr: "no" },
    ],
    [{ duration: "2s" }, { outcome: "TIMED_OUT", failureType: "TIMEOUT", durationMillis: 1_000 }],
  ])("say how a script ended: %j", (outcome, payload) => {
    const events = eventsOf(detailed(one({ worker: "shell" }, outcome)));
    expect(events.find(({ type }) => type === "SCRIPT_RESPONSE").payload).toMatchObject(payload);
  });

  it("name the model of a failed inference, and the cause", () => {
    const run = one({ type: "INFERENCE_RUN", worker: "model", operation: "TTS" }, { failure: "terminal" });
    expect(eventsOf(detailed(run)).find(({ type }) => type === "MODEL_RESPONSE").payload).toMatchObject({
      operation: "TTS",
      worker: "model",
      model: "small",
      providerLocality: "LOCAL",
      outcome: "FAILED",
      failureDetail: { reason: "unknown" },
    });
  });

  it("count towards no limit, also after a checkpoint", () => {
    const run = one({}, {});
    const limits = { maxEvents: eventsOf(stepsOf(run)).length - 1 };
    const steps = detailed(run, { limits });
    expect(bytesOf(detailed(run, { limits, from: steps[1].checkpoint() }))).toBe(bytesOf(steps.slice(2)));
  });

  it("may be turned on at a checkpoint, which keeps its ids", () => {
    const run = one({}, {});
    const plain = stepsOf(run);
    const [response] = eventsOf(detailed(run, { from: plain[1].checkpoint() }));
    expect(response.type).toBe("INFERENCE_RESPONSE");
    expect(response.context.dispatchId).toBe(plain[1].events[0].context.dispatchId);
  });
});

describe("the control command", () => {
  const control = (operation, atMs, reason?) => ({ type: "control", operation, atMs, reason });
  const types = ({ events }) => events.map(({ type }) => type).join(" ");

  it("writes a pause and a resumption once each, across a checkpoint", () => {
    const run = one({}, {});
    const paused = stepsOf({ ...run, commands$: of(control("resume", 1), control("pause", 2, "lunch")) }).filter(
      ({ command }) => command,
    );
    expect(paused.map(types)).toEqual(["", "SESSION_LIFECYCLE_CONTROL SESSION_PAUSED"]);
    expect(paused[1].events[0].payload).toMatchObject({
      operation: "PAUSE",
      previousStatus: "RUNNING",
      reason: "lunch",
    });
    const later = stepsOf({
      ...run,
      from: paused[1].checkpoint(),
      commands$: of(control("pause", 3), control("resume", 4)),
    });
    expect(later.slice(0, 2).map(types)).toEqual(["", "SESSION_LIFECYCLE_CONTROL SESSION_RESUMED"]);
  });

  it.each([
    ["cancel", "CANCELED"],
    ["terminate", "TERMINATED"],
  ])("ends the run at once on %s, and refuses what waits", (operation, finalStatus) => {
    const steps = stepsOf({ ...one({}, {}), commands$: of(control(operation, 7), control("pause", 7)) }).slice(2);
    expect(steps.map(types)).toEqual(["SESSION_LIFECYCLE_CONTROL", "", "SESSION_COMPLETED"]);
    expect(steps[1].command.refused[0].code).toBe("run_ended");
    expect(steps[2].events[0].payload).toMatchObject({ finalStatus, durationMillis: 7 });
  });
});
