// Each rule in which hosted and upstream differ, under both.
import { describe, expect, test } from "vitest";
import { workType } from "../analysis/summary-factories";
import { batch, factoryOf, item, MOVE, open, POOLED, play, routes, rule, station } from "../support/small-factory";

const FLOW = "a:init > a:complete";
const both = (hosted, upstream) => [
  ["hosted", hosted],
  ["upstream", upstream],
];

test.each(both(["10", "20"], ["10", "10"]))("%s: a worker's pool", async (ruleSet, ends) => {
  const factory = factoryOf([station("s", FLOW)], { workers: [{ name: "agent", ...POOLED }] });
  const run = await play(factory, { ruleSet, initialSubmissions: batch("x@a y@a") });
  expect(run.story(/ACCEPTED/).map((line) => line.split(" ")[0])).toEqual(ends);
});

test.each(both("7200000 s FAILED x@a:init", "7200001 s ACCEPTED x@a:complete"))(
  "%s: no authored deadline",
  async (ruleSet, first) => {
    const rules = [rule("s", { duration: 7_200_001 }, {})];
    const run = await play(factoryOf([station("s", FLOW)]), { ruleSet, rules, initialSubmissions: batch("x@a") });
    expect(run.story(/s [AF]/)[0]).toBe(first);
  },
);

test.each(both(["30 x moves to a:failed"], []))("%s: plain failures in a row", async (ruleSet, moves) => {
  const rules = [rule("s", ...Array(4).fill({ result: "failed" }), {})];
  const factory = factoryOf([station("s", FLOW, { onFailure: routes("a:init") })]);
  expect((await play(factory, { ruleSet, rules, initialSubmissions: batch("x@a") })).story(/moves/)).toEqual(moves);
});

test.each([
  ["an unknown label", { label: "other" }],
  ["a refused batch", { spawn: { works: [{ name: "n", workTypeName: "none" }] } }],
])("%s breaks the row of failures", async (_, overruled) => {
  const classificationRoutes = [{ label: "ok", outputs: routes("a:complete") }];
  const fields = { type: "CLASSIFIER_WORKSTATION", classificationRoutes, onFailure: routes("a:init") };
  const failed = { result: "failed" };
  const run = await play(factoryOf([station("s", "a:init >", fields)]), {
    rules: [rule("s", failed, failed, overruled, failed, failed, {})],
    initialSubmissions: batch("x@a"),
  });
  expect(run.story(/ACCEPTED|moves/)).toEqual(["60 s ACCEPTED x@a:complete"]);
});

const sameTrace = { type: "SAME_TRACE_ID", matchInput: "b" };
test.each([
  ["an INITIAL input beside it", station("s", "a:mid b:init > a:complete"), "x@a:mid y@b", false],
  ["no INITIAL input", station("s", "a:mid b:mid > a:complete"), "x@a:mid y@b:mid", true],
  ["a guard on its INITIAL input", station("s", "a:init b:mid > a:complete", {}, [sameTrace]), "x@a y@b:mid", true],
  [
    "a guard on all its inputs",
    station("s", "a:mid b:init > a:complete", {
      guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: ".TraceID" } }],
    }),
    "x@a:mid y@b",
    true,
  ],
])("Work with an unmet dependency, at a station with %s", async (_, join, works, starts) => {
  const run = await play(factoryOf([join]), { initialSubmissions: batch(`${works} z@c`, "x needs z") });
  expect([run.story(/takes/).length > 0, run.blocked().includes("x dependency")]).toEqual([starts, !starts]);
});

test.each([
  ["hosted", {}, ["x unroutable"]],
  ["hosted", POOLED, []],
  ["hosted", MOVE, ["x unroutable"]],
  ["upstream", {}, []],
])("%s: accepted with no outputs, at a station with %j", async (ruleSet, fields, blocked) => {
  const run = await play(factoryOf([station("s", "a:init >", fields)]), { ruleSet, initialSubmissions: batch("x@a") });
  expect(run.blocked()).toEqual(blocked);
});

test.each(both("old", ""))("%s: an empty output", async (ruleSet, payload) => {
  const initialSubmissions = batch([item("x@a", { payload: "old" })]);
  const run = await play(factoryOf([station("s", FLOW)]), {
    ruleSet,
    initialSubmissions,
    rules: [rule("s", { output: "" })],
  });
  expect(run.responses()[0].outputWork[0].payload).toBe(payload);
});

test("a count marker goes back with its parent, across a checkpoint too", async () => {
  const children = { type: "ALL_CHILDREN_COMPLETE", parentInput: "a", spawnedBy: "plan" };
  const factory = factoryOf([
    station("plan", "a:init > a:mid"),
    station("close", "a:mid b:complete > a:complete", {}, [undefined, children]),
  ]);
  const spawn = { works: [{ name: "child", workTypeName: "b", state: "complete", count: 2 }] };
  const scenario = {
    initialSubmissions: batch("x@a"),
    rules: [rule("plan", { spawn }), rule("close", { failure: "retryable" }, {})],
  };
  const first = open(factory, scenario);
  await first.session.start();
  await first.session.advanceBy(15);
  const second = open(factory, scenario, { from: first.session.checkpoint() });
  await second.session.start();
  await second.session.advanceBy(100);
  expect(second.story(/ACCEPTED/)).toEqual(["30 close ACCEPTED x@a:complete"]);
});

describe("the clean-up", () => {
  const workTypes = [workType("task", "mid"), workType("review", "mid")];
  const factory = (fields) =>
    factoryOf([station("process", "task:init > task:mid review:init", fields)], { workTypes });
  const work = (workId, traceId, name = "x", type = "review") => ({
    ...batch([{ name, workTypeName: type, workId, traceId }]),
    requestId: workId,
  });
  const initialSubmissions = [
    work("stale", "t"),
    work("other-trace", "u"),
    work("other-name", "t", "y"),
    work("lead", "t", "x", "task"),
  ];

  test.each([
    ["hosted", {}, '["stale"]'],
    ["hosted", MOVE, '["stale"]'],
    ["upstream", {}, undefined],
  ])("under %s rules, at a station with %j", async (ruleSet, fields, removed) => {
    const run = await play(factory(fields), { ruleSet, initialSubmissions });
    expect(run.responses()[0].metadata?.removedWorkIds).toBe(removed);
    expect(run.blocked()).toHaveLength(removed ? 4 : 5);
  });

  test("spares what the dispatch itself emits", async () => {
    const spawn = { works: [{ name: "{lead}", workTypeName: "review" }] };
    const run = await play(factory({}), {
      initialSubmissions: initialSubmissions.slice(3),
      rules: [rule("process", { spawn })],
    });
    expect(run.responses()[0].metadata).toBeUndefined();
  });
});

describe("events", () => {
  test.each(both(["DISPATCH_REQUEST", "DISPATCH_RESPONSE"], ["DISPATCH_RESPONSE"]))(
    "%s: a logical move",
    async (ruleSet, types) => {
      const run = await play(factoryOf([station("s", FLOW, MOVE)]), { ruleSet, initialSubmissions: batch("x@a") });
      const events = run.batches.at(-1);
      expect(events.map(({ type }) => type)).toEqual(types);
      expect(events.every(({ context }) => context.dispatchId)).toBe(ruleSet === "hosted");
    },
  );

  const hostedFields = {
    outputResources: [{ name: "pool", capacity: 1 }],
    failureDetail: { reason: "throttled", message: "slow down" },
    usage: { inputTokens: 70, outputTokens: 5, totalTokens: 75, costUsd: 2 },
  };
  test.each(both(hostedFields, {}))("%s: a response's fields", async (ruleSet, fields) => {
    const rules = [
      rule("s", { failure: "throttle", error: " slow down\n", cost: 2, tokens: { input: 70, output: 5 } }, {}),
    ];
    const run = await play(factoryOf([station("s", FLOW, POOLED)]), {
      ruleSet,
      rules,
      initialSubmissions: batch("x@a"),
    });
    const [{ outputResources, failureDetail, usage }, accepted] = run.responses();
    expect({ outputResources, failureDetail, usage }).toEqual(fields);
    expect([accepted.failureDetail, accepted.usage]).toEqual([undefined, undefined]);
  });

  test("tokens are whole numbers, not spans", () => {
    const rules = [rule("s", { tokens: { input: "5m" } })];
    expect(() => open(factoryOf([station("s", FLOW)]), { rules })).toThrow(/tokens.input: "5m" is not a whole number/);
  });
});
