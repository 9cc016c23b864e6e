import { from } from "rxjs";
import { expect, test } from "vitest";
import { metrics } from "../../operators";
import { summariseRun } from "../../src/analysis";
import { factoryOf, stepsOf } from "../support/build";
import { valuesOf } from "./hosted-events";

const desks = [{ name: "desks", capacity: 1 }];
const stations = {
  do: { inputs: ["job:new"], outputs: ["job:complete"], resources: desks },
  stop: {
    type: "LOGICAL_MOVE",
    inputs: ["job:new"],
    outputs: ["job:failed"],
    guards: [{ type: "VISIT_COUNT", workstation: "do", maxVisits: 5 }],
  },
};
const factory = factoryOf(["job"], stations, { resources: desks });
const scenarioOf = (rest) => ({
  arrivals: [{ every: 2, count: 4, work: { workType: "job" } }],
  rules: [{ outcomes: [{ durationMs: 10 }] }],
  ...rest,
});
const waitsOf = ({ workstations }) => workstations.map(({ waitMs }) => waitMs);
const NONE = { mean: 0, p50: 0, p95: 0 };

test.each([
  // Sent at 0, 2, 4 and 6, and taken at 0 and 10.
  [{ until: 15 }, { mean: (0 + 8 + 11 + 9) / 4, p50: 8, p95: 11 }],
  [
    { until: 15, parked: ["job:new"] },
    { mean: 4, p50: 0, p95: 8 },
  ],
  [{ capacities: { desks: 0 } }, { mean: 3, p50: 2, p95: 6 }],
])("Work that still waits counts at its workstation, and not at a loop breaker, under %j", async (rest, waitMs) => {
  const { summary } = await summariseRun({ factory, scenario: scenarioOf(rest) });
  expect(waitsOf(summary)).toEqual([waitMs, NONE]);
});

test("events give the same waits, read at every step and across a change of the Factory", () => {
  const reordered = factoryOf(["job"], { stop: stations.stop, do: stations.do }, { resources: desks });
  const commands$ = from([{ type: "replace", atMs: 7, factory: reordered }]);
  const steps = stepsOf({ factory, scenario: scenarioOf({ until: 25 }), commands$ });
  for (const read of valuesOf(metrics(), from(steps)).slice(1)) {
    const nowMs = read.virtualElapsedMs;
    const sent = read.work.terminal + read.work.unfinished;
    const waitsMs = Array.from({ length: sent }, (_, index) => Math.min(nowMs, 10 * index) - 2 * index);
    expect(waitsOf(read)[0].mean).toBeCloseTo(waitsMs.reduce((sum, ms) => sum + ms, 0) / Math.max(1, sent));
  }
  expect(waitsOf(valuesOf(metrics(), from(steps)).at(-1))).toEqual([{ mean: 43 / 4, p50: 8, p95: 19 }, NONE]);
});
