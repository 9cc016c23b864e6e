import fc from "fast-check";
import { from } from "rxjs";
import { expect, test } from "vitest";
import { board, dispatchSpans, MetricsFold, metrics, poolUse, queueDepth } from "../../operators";
import { parseRecording, replayRecording } from "../../src";
import { openRun } from "../../src/kernel";
import { batchesOf, readInputs } from "../../src/run";
import { bytesOf, factoryOf, stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { valuesOf } from "./hosted-events";

const stepsOfRun = ({ factory, scenario, commands }) => stepsOf({ factory, scenario, commands$: from(commands) });
/** Bare events, so that no projection can lean on a Step's snapshot. */
const project = (operator, steps) => valuesOf(operator, from(steps.map(({ events }) => events)));
const pick = (keys) => (row) => keys.map((key) => row[key]);
const place = pick(["workId", "name", "workType", "state", "stateType", "dispatchId"]);
const running = pick(["dispatchId", "workstation", "workIds", "startedElapsedMs"]);

test("each Work's place and the running dispatches equal the kernel's snapshot at every step", () => {
  const types = new Set();
  const property = fc.property(randomRun, (run) => {
    const steps = stepsOfRun(run);
    const boards = project(board(), steps);
    const depths = project(queueDepth(), steps);
    // Last first, to show that a board stays pinned to its step.
    for (const [index, { snapshot, events }] of [...steps.entries()].reverse()) {
      const projected = boards[index];
      expect(projected.works().map(place)).toEqual(snapshot.works().map(place));
      expect(projected.dispatches().map(running)).toEqual(snapshot.dispatches().map(running));
      expect(projected.works().every((work) => projected.work(work.workId) === work)).toBe(true);
      expect(depths[index].counts).toEqual(snapshot.counts);
      if (events.length > 0) expect(projected.virtualElapsedMs).toBe(snapshot.virtualElapsedMs);
      for (const { type } of events) types.add(type);
    }
  });
  fc.assert(property, seeded(100));
  expect(types.size, "every type of event was met").toBe(10);
});

test("pool use equals the kernel's at every step", () => {
  const property = fc.property(randomRun, (run) => {
    const steps = stepsOfRun(run);
    expect(project(poolUse(), steps).map(({ pools }) => pools)).toEqual(steps.map(({ snapshot }) => snapshot.pools));
  });
  fc.assert(property, seeded(60));
});

test("spans add up to the metrics, and a recording replays as the run's own batches", () => {
  const property = fc.property(randomRun, (run) => {
    const steps = stepsOfRun(run).filter(({ events }) => events.length > 0);
    const spans = project(dispatchSpans(), steps);
    for (const { name, dispatches, busyMs } of project(metrics(), steps).at(-1).workstations) {
      const own = spans.filter(({ workstation }) => workstation === name);
      expect([own.length, own.reduce((sum, { durationMs }) => sum + durationMs, 0)]).toEqual([dispatches, busyMs]);
    }
    const recording = parseRecording(bytesOf(steps), { onWarning: ({ message }) => expect.fail(message) });
    expect(bytesOf([recording])).toBe(bytesOf(steps));
    const batch = ({ tick, virtualElapsedMs, events }) => [tick, virtualElapsedMs, events.length];
    expect(valuesOf(($) => $, replayRecording(recording)).map(batch)).toEqual(steps.map(batch));
  });
  fc.assert(property, seeded(40));
});

test("the kernel's own changes fold to the metrics that its events do", async () => {
  const property = fc.asyncProperty(randomRun, async ({ factory, scenario }) => {
    const { model } = readInputs({ factory, scenario });
    const fold = new MetricsFold(model.net);
    const batches = [];
    await batchesOf(openRun(model)).forEach((batch) => {
      fold.add(batch.changes, batch.commit.counters.nowMs, batch.eventCount);
      batches.push(batch);
    });
    expect(fold.read()).toEqual(project(metrics(), batches).at(-1));
  });
  await fc.assert(property, seeded(40));
});

test("what did not change keeps its identity, and all is frozen", () => {
  const factory = factoryOf(
    ["job"],
    { serve: { inputs: ["job:new"], outputs: ["job:complete"] } },
    { resources: [{ name: "__proto__", capacity: 1 }] },
  );
  const initialSubmissions = [
    { name: "resting", workType: "job", state: "mid" },
    { name: "moving", workType: "job" },
  ];
  const steps = stepsOf({ factory, scenario: { initialSubmissions } });
  const boards = project(board(), steps);
  const [submitted, started, ended, closed] = boards.slice(-4);
  expect(ended.works()[0]).toBe(submitted.works()[0]);
  expect(closed.works()).toBe(ended.works());
  expect(ended.changes).toEqual([{ before: started.works()[1], after: ended.works()[1] }]);
  expect(closed.work("nobody")).toBeUndefined();
  const depths = project(queueDepth(), steps);
  expect(depths.at(-1).counts).toBe(depths.at(-2).counts);
  const uses = project(poolUse(), steps);
  expect(new Set(uses.map(({ pools }) => pools)).size).toBe(1);
  expect(Object.keys(uses[0].pools)).toEqual(["__proto__"]);
  const [span] = project(dispatchSpans(), steps);
  const parts = [started, started.works(), started.works()[1], started.dispatches()[0], depths[0].counts, span.works];
  expect(parts.filter((part) => !Object.isFrozen(part))).toEqual([]);
});
