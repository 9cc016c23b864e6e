import { describe, expect, test } from "vitest";
import type { ScenarioV2 } from "../../src";
import { batch, factoryOf, item, MOVE, open, POOLED, play, routes, rule, station } from "../support/small-factory";

const JOIN = "a:init b:init > a:complete b:complete";

describe("VISIT_COUNT", () => {
  test.each([
    [{}, 3],
    [{ tries: 2 }, 2],
    [{ tries: 4 }, 3],
    [{ tries: 0 }, 3],
    [{ tries: "two" }, 3],
  ])("of 3, with the arguments %j, breaks a loop after %i", async (args, visits) => {
    const guards = [{ type: "VISIT_COUNT", workstation: "s", maxVisits: 3, maxVisitsArgument: "tries" }];
    const stations = [station("s", "a:init > a:init"), station("stop", "a:init > a:failed", { ...MOVE, guards })];
    const run = await play(factoryOf(stations), { args, initialSubmissions: batch("x@a") });
    expect(run.story(/stop A/)).toEqual([`${visits * 10} stop ACCEPTED x@a:failed`]);
  });

  test("is lost where the first input has a guard of its own", async () => {
    const guards = [{ type: "VISIT_COUNT", workstation: "s", maxVisits: 9 }];
    const join = station("s", JOIN, { guards }, [{ type: "SAME_TRACE_ID", matchInput: "b" }]);
    expect((await play(factoryOf([join]), { initialSubmissions: batch("x@a y@b") })).story(/takes/)).toHaveLength(1);
  });

  test.each([
    [[], { s: 1 }],
    [["y under x"], { prepare: 1, s: 1 }],
  ])("a join with the relations %j passes on the visits %j", async (relations, visits) => {
    const stations = [station("prepare", "b:init > b:mid"), station("s", "a:init b:mid > b:complete")];
    const run = await play(factoryOf(stations), { initialSubmissions: batch("x@a y@b", ...relations) });
    expect(run.entries().at(-1)?.visits).toEqual(visits);
  });
});

test.each([
  ['.Tags["k"]', ["0 s takes x+z"]],
  ['.Tags["other"]', []],
  [".Payload", ["0 s takes x+z"]],
  [".TraceID", ["0 s takes x+z"]],
  [".RequestID", ["0 s takes x+y"]],
  [".DataType", ["0 s takes x+y"]],
  [".Name", []],
  [".WorkID", []],
  [".WorkTypeID", []],
  [".Unknown", []],
])("MATCHES_FIELDS on %s", async (inputKey, story) => {
  const like = (value: string) => ({ tags: { k: value }, payload: { value }, traceId: value });
  const guards = [{ type: "MATCHES_FIELDS", matchConfig: { inputKey } }];
  const run = await play(factoryOf([station("s", JOIN, { guards })]), {
    initialSubmissions: batch([item("x@a", like("1")), item("y@b", like("2")), item("z@b", like("1"))]),
  });
  expect(run.story(/takes/)).toEqual(story);
});

test("MATCHES_FIELDS sees the tags that the runtime writes", async () => {
  const guards = [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: '.Tags["_last_output"]' } }];
  const run = await play(
    factoryOf([station("say", "a:init > a:mid"), station("s", "a:mid > a:complete", { guards })]),
    {
      initialSubmissions: batch("x@a y@a"),
      rules: [{ ...rule("say", {}, { output: "hello" }), cursor: { scope: "rule" } }],
    },
  );
  expect([run.story(/^s takes/), run.blocked()]).toEqual([["10 s takes y"], ["x guard"]]);
});

test("SAME_NAME joins a parent to only the latest of its submitted namesakes", async () => {
  const namesake = (workId: string) => ({ spawn: { works: [{ name: "{lead}", workTypeName: "b", workId }] } });
  const stations = [
    station("first", "a:init > a:mid"),
    station("second", "a:mid > a:late"),
    station("s", "a:late b:init > a:complete", {}, [undefined, { type: "SAME_NAME", matchInput: "a" }]),
  ];
  const run = await play(factoryOf(stations), {
    initialSubmissions: batch("x@a"),
    rules: [rule("first", namesake("old")), rule("second", namesake("new"))],
  });
  expect(run.eventsOf("DISPATCH_REQUEST").at(-1)?.context.workIds).toEqual(["x", "new"]);
});

describe("children", () => {
  const watcher = (type: string, place: string, spawnedBy?: string) =>
    station("close", `a:mid ${place} > a:complete`, MOVE, [undefined, { type, parentInput: "a", spawnedBy }]);
  const all = watcher("ALL_CHILDREN_COMPLETE", "b:complete");

  test.each([
    [all, "k@b:complete", true],
    [all, "k@b:complete l@c:complete", true],
    [all, "k@c:complete", false],
    [all, "k@b:complete l@c:mid", false],
    [all, "k@b:complete l@b:failed", false],
    [watcher("ALL_CHILDREN_COMPLETE", "b:mid"), "k@b:mid", false],
    [watcher("ANY_CHILD_FAILED", "b:failed"), "k@b:mid l@b:failed", true],
    [watcher("ANY_CHILD_FAILED", "b:failed"), "k@c:failed", false],
  ])("case %#: a parent of %2$s", async (close, children, isClosed) => {
    const relations = children.split(" ").map((child) => `${child[0]} under p`);
    const run = await play(factoryOf([close]), { initialSubmissions: batch(`p@a:mid ${children}`, ...relations) });
    expect(run.story(/close A/)).toEqual(isClosed ? ["0 close ACCEPTED p@a:complete"] : []);
  });

  test.each([
    [{ b: 0 }, ["10 close ACCEPTED p@a:complete"]],
    [{ b: 3 }, ["40 close ACCEPTED p@a:complete"]],
    [{ b: 1, c: 1 }, []],
  ])("with spawnedBy, a parent that emitted %j", async (counts, story) => {
    const works = Object.entries(counts).map(([name, count]) => ({ name, workTypeName: name, count }));
    const stations = [
      station("plan", "a:init > a:mid"),
      station("do", "b:init > b:complete", POOLED),
      watcher("ALL_CHILDREN_COMPLETE", "b:complete", "plan"),
    ];
    const run = await play(factoryOf(stations), {
      initialSubmissions: batch("p@a"),
      rules: [rule("plan", { spawn: { works } })],
    });
    expect(run.story(/close A/)).toEqual(story);
  });
});

test.each([
  [{ modelProvider: "anthropic", model: "big" }, 110],
  [{ modelProvider: "CLAUDE", model: "small" }, 10],
  [{ modelProvider: "CLAUDE" }, 10],
  [{ modelProvider: "CODEX", model: "big" }, 10],
])("a throttle under the guard %j retries at %i", async (lane, retryMs) => {
  const factory = factoryOf([station("s", "a:init > a:complete")], {
    workers: [{ name: "agent", modelProvider: "claude", model: "big" }],
    guards: [{ type: "INFERENCE_THROTTLE_GUARD", refreshWindow: "100ms", ...lane }],
  });
  const run = await play(factory, {
    initialSubmissions: batch("x@a"),
    rules: [rule("s", { failure: "throttle" }, {})],
  });
  expect(run.story(/takes/)).toEqual(["0 s takes x", `${retryMs} s takes x`]);
});

describe("dependencies", () => {
  const line = factoryOf([
    station("s", "a:init > a:complete"),
    station("t", "b:init > b:mid"),
    station("u", "b:mid > b:complete"),
  ]);

  test("a failure cascades breadth first in its own batch, sparing children and types that cannot fail", async () => {
    const relations = ["far needs near", "near needs x", "next needs x", "hardy needs x", "child under x"];
    const run = await play(line, {
      initialSubmissions: batch("x@a far@b near@b next@b hardy@bare child@c", ...relations),
      rules: [rule("s", { result: "failed" })],
    });
    expect(run.story(/moves/)).toEqual(["near", "next", "far"].map((name) => `10 ${name} moves to b:failed`));
    expect(run.batches.at(-1)).toHaveLength(4);
    expect(run.eventsOf("WORK_STATE_CHANGE").map(({ payload }) => payload.triggerWorkId)).toEqual(["x", "x", "near"]);
  });

  test.each([
    ["hosted", ["10 u takes y"], []],
    ["upstream", [], ["y dependency"]],
  ] as const)("under %s rules, Work past the gate whose target moves on", async (ruleSet, takes, blocked) => {
    const run = await play(line, { ruleSet, initialSubmissions: batch("x@a y@b", "y needs x init") });
    expect([run.story(/u takes/), run.blocked()]).toEqual([takes, blocked]);
  });
});

test.each<[string, object[], ScenarioV2]>([
  ["no-consumer", [], {}],
  ["partner", [station("s", "a:init c:init > a:complete", POOLED)], { capacities: { pool: 0 } }],
  ["partner", [station("s", "a:init > a:complete", { behavior: "CRON", cron: { every: "1m" } })], {}],
  ["guard", [station("s", JOIN, {}, [{ type: "SAME_NAME", matchInput: "b" }])], { unmatched: { behavior: "error" } }],
  [
    "no-rule",
    [station("s", "a:init > a:complete", POOLED)],
    { capacities: { pool: 0 }, unmatched: { behavior: "error" } },
  ],
  ["rule-exhausted", [station("s", "a:init > a:init")], { rules: [{ ...rule("s", {}), exhaustion: "fail" }] }],
  [
    "capacity",
    [station("s", "a:init c:init > a:complete"), station("t", "a:init > a:mid", POOLED)],
    { capacities: { pool: 0 } },
  ],
])("Work waits for the reason %s, case %#", async (reason, stations, scenario) => {
  const run = await play(factoryOf(stations), { initialSubmissions: batch("x@a y@b"), ...scenario });
  expect(run.blocked()[0]).toBe(`x ${reason}`);
  expect(run.session.status().phase).toBe("waiting");
});

test("the detail names worker stations before moves", async () => {
  const stations = [station("move", "a:init b:init > a:mid", MOVE), station("work", "a:init c:init > a:mid")];
  const run = await play(factoryOf(stations), { initialSubmissions: batch("x@a") });
  expect(run.session.status().blocked[0]?.detail).toMatch(/^work: .*c:init; move: .*b:init$/);
});

test("a pass starts the best 50 that can run, however many cannot", async () => {
  const many = (type: string) => Array.from({ length: 60 }, (_, index) => item(`${type[0]}${index}@${type}`));
  const stations = [station("narrow", "a:mid > a:complete", POOLED), station("wide", "b:init > b:complete")];
  const { session, batches } = open(factoryOf(stations), {
    initialSubmissions: batch([...many("a:mid"), ...many("b")]),
  });
  await session.start();
  await session.advanceBy(0);
  expect(batches.slice(1).map(({ length }) => length)).toEqual([50, 11]);
});

test.each([
  [false, 0],
  [true, 10],
])("with workerResources %s, the second dispatch starts at %i", async (workerResources, startMs) => {
  const factory = factoryOf([station("s", "a:init > a:complete", { onFailure: routes("a:late") })], {
    workers: [{ name: "agent", ...POOLED }],
  });
  const run = await play(factory, { workerResources, initialSubmissions: batch("x@a y@a") });
  expect(run.story(/takes y/)).toEqual([`${startMs} s takes y`]);
});
