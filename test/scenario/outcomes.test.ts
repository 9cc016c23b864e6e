import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { emulate, type ScenarioRule, type ScenarioV2 } from "../../src";
import { compileDraw } from "../../src/model/scenario/draws";
import type { Draw } from "../../src/model/scenario/scenario";
import { batch, factoryOf, item, POOLED, play, rule, station } from "../support/small-factory";

const LINE = factoryOf([station("s", "a:init > a:complete")]);

test.each<[object, string[]]>([
  [{ name: "y" }, ["y"]],
  [{ workType: "a", state: "init" }, ["x", "y"]],
  [{ workType: "a", state: "mid" }, []],
  [{ workId: "x" }, ["x"]],
  [{ traceId: "second" }, ["y"]],
  [{ tags: { size: "big" } }, ["x"]],
  [{ tags: { size: "big", team: "blue" } }, []],
  [{ tags: { size: "big" }, name: "y" }, []],
  [{ payloadHash: `sha256:${createHash("sha256").update("héllo").digest("hex")}` }, ["y"]],
])("the input selector %j picks %j", async (input, names) => {
  const works = [
    item("x@a", { traceId: "first", tags: { size: "big", team: "red" } }),
    item("y@a", { traceId: "second", payload: "héllo" }),
  ];
  const run = await play(LINE, {
    initialSubmissions: batch(works),
    rules: [{ selector: { input }, outcomes: [{ result: "failed" }] }],
  });
  expect(run.entries().flatMap(({ name, state }) => (state === "failed" ? [name] : []))).toEqual(names);
});

test("a join passes over Work that no rule takes, to reach Work that one does", async () => {
  const works = ["p@a", "q@a", "r@a"]
    .map((text) => item(text))
    .concat(item("s@a", { tags: { go: "yes" } }), item("y@b"));
  const run = await play(factoryOf([station("join", "a:init b:init > a:complete")]), {
    initialSubmissions: batch(works),
    rules: [{ selector: { input: { tags: { go: "yes" } } }, outcomes: [{}] }],
    unmatched: { behavior: "error" },
  });
  expect(run.story(/takes/)).toEqual(["0 join takes s+y"]);
});

test.each([
  ["lineage", [1, 1, 1, 1]],
  ["parent", [1, 2, 1, 1]],
  ["rule", [1, 2, 3, 3]],
] as const)("a cursor with the scope %s gives two siblings, a cousin and an orphan %j", async (scope, outputs) => {
  const run = await play(LINE, {
    initialSubmissions: batch("k@a l@a m@a n@a p@b q@b", "k under p", "l under p", "m under q"),
    rules: [{ ...rule("s", { output: "1" }, { output: "2" }, { output: "3" }), cursor: { scope } }],
  });
  expect(run.responses().map(({ output }) => Number(output))).toEqual(outputs);
});

test.each<[Draw, Record<number, number>]>([
  ["1h30m", { 0: 5_400_000, 100: 5_400_000 }],
  [{ uniform: { min: 100, max: "1.1s" } }, { 0: 100, 50: 600, 100: 1100 }],
  [{ exponential: { mean: "1s" } }, { 50: 693, 95: 2996 }],
  [{ lognormal: { median: "6s", p95: "20s" } }, { 50: 6000, 95: 20_000 }],
  [{ samples: [5, "1s", "1s", "2s"] }, { 20: 5, 30: 1000, 70: 1000, 80: 2000 }],
])("the draw %j has the percentiles %j", (draw, percentiles) => {
  const sample = compileDraw(draw);
  const drawn = Array.from({ length: 10_001 }, (_, luck) => sample(luck)).sort((a, b) => a - b);
  expect(drawn.every(Number.isInteger)).toBe(true);
  for (const [percent, ms] of Object.entries(percentiles))
    expect(Math.abs(Number(drawn[100 * Number(percent)]) / ms - 1)).toBeLessThan(0.04);
});

const CHOICES: ScenarioRule = {
  selector: { workstation: "s" },
  choices: [
    { weight: 3, duration: { exponential: { mean: "1m" } } },
    { result: "rejected", duration: 5 },
    { weight: 0, result: "failed" },
  ],
};

/** Each Work's outcomes and durations, in order. */
async function luckByName(scenario: ScenarioV2) {
  const factory = factoryOf([
    station("s", "a:init > a:complete", { behavior: "REPEATER", ...POOLED }),
    station("t", "b:init > b:complete"),
  ]);
  const arrivals = [{ every: { exponential: { mean: "1m" } }, count: 250, work: { workType: "a" } }];
  const luck: Record<string, string[]> = {};
  await emulate({ factory, scenario: { arrivals, rules: [CHOICES], ...scenario } }).forEach(({ events }) => {
    for (const { type, payload } of events) {
      const name = type === "DISPATCH_RESPONSE" ? payload.outputWork?.[0]?.name : undefined;
      if (type === "DISPATCH_RESPONSE" && name)
        luck[name] = [...(luck[name] ?? []), `${payload.outcome} ${payload.durationMillis}`];
    }
  });
  return luck;
}

test("choices follow their weights, and a Work's luck depends on the seed but on no capacity or other rule", async () => {
  const luck = await luckByName({});
  const outcomes = Object.values(luck).flat();
  expect(outcomes.filter((text) => text.startsWith("REJECTED")).length / outcomes.length).toBeCloseTo(0.25, 1);
  expect(outcomes.filter((text) => text.startsWith("FAILED"))).toEqual([]);
  expect(await luckByName({ capacities: { pool: 7 }, rules: [rule("t", {}), CHOICES] })).toEqual(luck);
  expect(await luckByName({ seed: "another" })).not.toEqual(luck);
});
