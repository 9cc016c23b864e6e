import { expect, test } from "vitest";
import { workspace } from "../cli/command";
import { queueFactory } from "./summary-factories";

/** Erlang's C formula: the mean wait in an M/M/c queue. */
function erlangWaitMs(servers: number, arrivalGapMs: number, serviceMs: number): number {
  const load = serviceMs / arrivalGapMs;
  let blocking = 1;
  for (let count = 1; count <= servers; count++) blocking = (load * blocking) / (count + load * blocking);
  const chanceOfWaiting = blocking / (1 - (load / servers) * (1 - blocking));
  return (chanceOfWaiting * serviceMs) / (servers - load);
}

test("200,000 Work through a pool of 3 wait as long as queueing theory says", () => {
  const theoryMs = erlangWaitMs(3, 60_000, 144_000);
  expect(theoryMs / 60_000).toBeCloseTo(2.59, 2);

  const { command } = workspace({
    "factory.json": queueFactory(3),
    "load.json": {
      rules: [{ outcomes: [{ duration: { exponential: { mean: "2.4m" } } }] }],
      arrivals: [{ every: { exponential: { mean: "1m" } }, count: 200_000, work: { workType: "job" } }],
    },
  });
  // The built command is faster than the source under the test runner.
  const summary = JSON.parse(command("run", ".", "--scenario", "load.json", "--json").stdout);

  expect(summary.work.terminal).toBe(200_000);
  expect(Math.abs(Number(summary.workstations[0]?.waitMs.mean) / theoryMs - 1)).toBeLessThan(0.08);
  expect(Math.abs(Number(summary.resources[0]?.utilization) - 0.8)).toBeLessThan(0.01);
});
