import { expect, test } from "vitest";
import { compare, sweep } from "../../src/analysis";
import { compareReport } from "../../src/cli/compare/report";
import { jobs, queueFactory } from "./support";

const factory = queueFactory(1);
const scenarioOf = (durationMs, rest?) => ({
  initialSubmissions: jobs(4),
  rules: [{ outcomes: [{ durationMs, cost: 1 }] }],
  ...rest,
});
const codesOf = ({ notes }) => notes.map(({ code }) => code);

test.each([
  [{ deadline: 100, budget: 10 }, 1],
  [{ deadline: 25, budget: 2 }, 0],
])("a run that until cuts rules out only the targets that it has passed: %j", async (targets, high) => {
  const swept = await sweep({ factory, scenario: scenarioOf(10, { until: 25 }), ...targets });
  const odds = { mean: 0, low: 0, high };
  expect(swept.points[0]).toMatchObject({ withinDeadline: odds, withinBudget: odds });
  expect(codesOf(swept).includes("undecided")).toBe(high === 1);
});

test("a side is not called cheaper, or late, because until cut it", async () => {
  const [scenario, slower] = [10, 20].map((durationMs) => scenarioOf(durationMs, { until: 50 }));
  const flags = { deadline: 100, budget: 10 };
  const result = await compare({ factory, scenario, other: { scenario: slower }, ...flags });
  expect(result.difference).toMatchObject({ withinDeadline: null, withinBudget: null });
  const said = compareReport("queue", { base: "a", other: "b" }, result, flags).conclusions.join(" ");
  expect(said).not.toContain("better");
  expect(said).toContain("Nothing can be said of total time, cost,");
});

test("progress counts every run, the bottleneck's trials too", async () => {
  const seen = [];
  await sweep({ factory, scenario: scenarioOf(10), onProgress: (progress) => seen.push(progress) });
  expect(seen).toEqual([1, 2].map((runs) => ({ doneRuns: runs, totalRuns: runs })));
});

test("the load leaves a stream's from alone, even if it sends one Work", async () => {
  const arrivals = [{ every: 10, from: 100, count: 1, work: { workType: "job" } }];
  const { points } = await sweep({ factory, scenario: scenarioOf(10, { arrivals }), varyLoad: [2] });
  expect(points[0].virtualElapsedMs.mean).toBe(110);
});

test("varying an argument that nothing reads is told", async () => {
  const swept = await sweep({ factory, scenario: scenarioOf(10), varyArg: { typo: ["a", "b"] } });
  expect(codesOf(swept)).toContain("unread-argument");
});

test("quick helpers do not make a Factory better in lead time", async () => {
  const scenario = scenarioOf(10);
  const spawn = { works: [{ name: "{lead}-note", workTypeName: "job", state: "complete" }] };
  const slower = { ...scenario, rules: [{ outcomes: [{ durationMs: 12, cost: 1, spawn }] }] };
  const result = await compare({ factory, scenario, other: { scenario: slower } });
  expect(result.difference).toMatchObject({ leadTimeMs: { mean: -10 }, sentLeadTimeMs: { mean: 5 } });
  const [said] = compareReport("queue", { base: "a", other: "b" }, result).conclusions;
  expect(said).toBe("The other is worse in total time (20% more) and lead time (20% more).");
});
