import fc from "fast-check";
import { from } from "rxjs";
import { describe, expect, test } from "vitest";
import { board, dispatchSpans, metrics, poolUse } from "../../operators";
import { checkpointOf } from "../../src";
import { stepsOf, storyOf } from "../support/build";
import { ended, eventAt, factory, job, opening, started, submitted, valuesOf } from "./hosted-events";

const lastOf = (operator, events) => valuesOf(operator, from(events)).at(-1);
const resized = (atMs, capacity) =>
  eventAt(atMs, "FACTORY_CHANGE", { factory: { ...factory, resources: [{ name: "servers", capacity }] } });

test("lead time counts unfinished Work with its age, at every event", () => {
  const steps = fc.array(fc.tuple(fc.nat(30), fc.option(fc.nat(), { freq: 2 })), { minLength: 1, maxLength: 40 });
  const property = fc.property(steps, (drawn) => {
    const works = [];
    let nowMs = 0;
    const expected = [];
    const batches = drawn.map(([gapMs, pick]) => {
      nowMs += gapMs;
      const open = works.filter(({ endMs }) => endMs === undefined);
      const done = pick === null ? undefined : open[pick % open.length];
      if (done) done.endMs = nowMs;
      else works.push({ id: `w${works.length}`, startMs: nowMs });
      const all = works.map(({ startMs, endMs = nowMs }) => endMs - startMs).sort((a, b) => a - b);
      const [p50, p95] = [50, 95].map((percent) => all[Math.ceil((all.length * percent) / 100) - 1]);
      expected.push({ mean: all.reduce((sum, ms) => sum + ms) / all.length, p50, p95 });
      return done ? [started(nowMs, done.id), ended(nowMs, done.id)] : [submitted(nowMs, [job(works.at(-1).id)])];
    });
    const read = valuesOf(metrics(), from([[opening()], ...batches]));
    expect(read.slice(1).map(({ workTypes }) => workTypes[0].leadTimeMs)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

describe("utilization", () => {
  const run = (change) => [opening(), submitted(0, [job("a")]), started(0, "a"), change, ended(100, "a")];

  test.each([
    ["a rise in capacity", 12, 200 / (4 * 50 + 12 * 50)],
    ["a cut below what is in use", 1, 200 / (4 * 50 + 2 * 50)],
  ])("follows %s", (_, capacity, utilization) => {
    const { resources } = lastOf(metrics(), run(resized(50, capacity)));
    expect(resources).toEqual([{ name: "servers", capacity, peak: 2, utilization }]);
  });
});

describe("a dispatch with no response", () => {
  const first = [opening(), submitted(0, [job("a")]), started(0, "a")];
  const interrupted = eventAt(10, "DISPATCH_INTERRUPTED", {}, { dispatchId: "d-a" });
  const again = { dispatchId: "again" };
  const second = [
    { ...started(20, "a"), context: { ...started(20, "a").context, ...again } },
    ended(100, "a", {}, again),
  ];
  const lateResponse = ended(100, "a", { outcome: "FAILED" });

  test.each([
    ["at its DISPATCH_INTERRUPTED", [interrupted, ...second], 10],
    ["when its Work is dispatched again", second, 20],
    ["once, though a response comes late", [interrupted, ...second, lateResponse], 10],
  ])("ends %s", (_, rest, endMs) => {
    const events = [...first, ...rest];
    expect(lastOf(metrics(), events)).toMatchObject({
      work: { terminal: 1, failed: 0 },
      workstations: [{ dispatches: 2, busyMs: endMs + 80, outcomes: { CANCELED: 1, ACCEPTED: 1 } }],
      resources: [{ peak: 2, utilization: (2 * (endMs + 80)) / 400 }],
    });
    expect(valuesOf(dispatchSpans(), from(events)).map(({ durationMs }) => durationMs)).toEqual([endMs, 80]);
  });

  test("gives back its Work and its pool", () => {
    const events = [...first, interrupted];
    const after = lastOf(board(), events);
    expect([after.dispatches(), after.work("a")]).toMatchObject([[], { state: "new", dispatchId: undefined }]);
    expect(lastOf(poolUse(), events).pools.servers.used).toBe(0);
  });

  test("is done again by a run that goes on from the recording", () => {
    const events = [...first, interrupted].map((event, sequence) => ({
      ...event,
      schemaVersion: "agent-factory.event.v1",
      id: `event-${sequence}`,
      payload: { recordedAt: event.context.eventTime, type: "FACTORY_REQUEST_BATCH", ...event.payload },
      context: { ...event.context, sequence },
    }));
    const from = checkpointOf({ schemaVersion: "agent-factory.replay.v1", events }, { factory, scenario: {} });
    expect(storyOf(stepsOf({ factory, scenario: {}, from }))).toEqual(["60010 serve ACCEPTED a"]);
  });
});
