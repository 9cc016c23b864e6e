import { expect, it } from "vitest";
import { FIRST_COUNTERS } from "../../src/kernel/ledger/rows";
import { Limit } from "../../src/kernel/limits";

it.each([
  ["one Work without an end", "completedDispatches", {}, undefined, 1, 1, 200_080],
  ["one Work, in events", "events", {}, undefined, 1, 1, 500_200],
  ["emitted Work, up to the whole base", "completedDispatches", {}, undefined, 100_001, 1, 1_000_040],
  ["a finite until", "completedDispatches", {}, 1_000, 1, 1, 1_000_040],
  ["until: forever", "completedDispatches", {}, Infinity, 1, 1, 200_080],
  ["a limit that is set", "completedDispatches", { maxCompletedDispatches: 300_000 }, undefined, 9, 9, 300_000],
  ["the board, under its ceiling", "workItems", {}, undefined, 10, 10, 1_000_100],
  ["the board, at its ceiling", "workItems", {}, undefined, 500_000, 500_000, 2_000_000],
  ["the board, set past its ceiling", "workItems", { maxWorkItems: 3_000_000 }, undefined, 1, 1, 3_000_000],
])("the stream's limit for %s", (_, name, limits, untilMs, slots, submittedWork, most) => {
  const limit = new Limit(name, limits, { untilMs, startEpochMs: 0 });
  const counters = { ...FIRST_COUNTERS, slots, submittedWork };
  expect(limit.check(most, counters, 0)).toBeUndefined();
  expect(limit.check(most + 1, counters, 0)?.configured).toBe(most);
});
