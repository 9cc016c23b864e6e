import { describe, expect, test } from "vitest";
import type { ScenarioV2 } from "../../src";
import { workType } from "../analysis/summary-factories";
import { batch, factoryOf, MOVE, open, play, rule, station } from "../support/small-factory";

const scheduled = (cron: object, flow = "> a:complete", rest: object = {}) =>
  station("tick", flow, { behavior: "CRON", cron, ...rest });

test.each<[object, ScenarioV2, number[]]>([
  [{ every: "1s" }, {}, []],
  [{ every: "1s" }, { until: "3s" }, [1000, 2000, 3000]],
  [{ every: "1s", triggerAtStart: true }, { until: 1999 }, [0, 1000]],
  [{ schedule: "* * * * *" }, { until: "2m" }, [60_000, 120_000]],
  [{ schedule: "* * * * *", triggerAtStart: true }, { until: "1m" }, [0, 60_000]],
])("%j under %j fires at %j", async (cron, scenario, timesMs) => {
  const run = await play(factoryOf([scheduled(cron, undefined, MOVE)]), scenario);
  expect(run.story(/ACCEPTED/)).toEqual(timesMs.map((ms) => `${ms} tick ACCEPTED cron:tick@a:complete`));
});

test.each([
  [undefined, ["2500 tick takes x+cron:tick", "3000 tick takes y+cron:tick"]],
  ["2s", ["2500 tick takes x+cron:tick", "2500 tick takes y+cron:tick"]],
  ["500ms", ["3000 tick takes x+cron:tick"]],
])("firings pile up only within their expiryWindow of %s", async (expiryWindow, story) => {
  const run = await play(factoryOf([scheduled({ every: "1s", expiryWindow }, "a:init > a:complete")]), {
    until: "3s",
    arrivals: [{ at: 2500, submit: batch("x@a y@a") }],
  });
  expect(run.story(/takes/)).toEqual(story);
});

test.each([
  ["is taken again after a failure that puts the inputs back", { failure: "retryable" }, 1020],
  ["has expired when a long dispatch puts it back", { failure: "throttle", duration: 1500 }, 2510],
  ["is used up by a plain failure", { result: "failed" }, 2010],
] as const)("a firing %s", async (_, outcome, endMs) => {
  const tick = { ...scheduled({ every: "1s" }, "a:init > a:complete"), onFailure: [{ workType: "a", state: "init" }] };
  const run = await play(factoryOf([tick]), {
    until: "3s",
    initialSubmissions: batch("x@a"),
    rules: [rule("tick", outcome, {})],
  });
  expect(run.story(/^tick A/)).toEqual([`${endMs} tick ACCEPTED x@a:complete`]);
});

test("jitter delays the dispatch, and not the time Work", async () => {
  const run = await play(factoryOf([scheduled({ every: "1m", jitter: "30s" })]), { until: "110s" });
  const [work] = run.eventsOf("WORK_REQUEST")[0]?.payload.works ?? [];
  const dueAt = work?.tags?.["agent_factory.time.due_at"] ?? "";
  expect(run.story(/new/)).toEqual(["60000 new cron:tick@__system_time:pending"]);
  expect(work?.workId).toMatch(/^time-[0-9a-f]{32}$/);
  expect(dueAt).toMatch(/T00:01:(?!00Z)[0-2]/);
  expect(Date.parse(run.eventsOf("DISPATCH_REQUEST")[0]?.context.eventTime ?? "")).toBe(Date.parse(dueAt));
});

test("at one instant go completions, arrivals, schedules and the pass, each a batch", async () => {
  const run = await play(factoryOf([scheduled({ every: "10ms" }), station("s", "b:init > b:complete")]), {
    until: 10,
    initialSubmissions: batch("x@b"),
    arrivals: [{ every: 5, from: 10, work: { workType: "b" } }],
  });
  expect(run.story().slice(2)).toEqual([
    "10 s ACCEPTED x@b:complete",
    "10 new b-1@b:init",
    "10 new cron:tick@__system_time:pending",
    "10 s takes b-1",
    "10 tick takes cron:tick",
  ]);
  expect(run.batches.slice(2).map(({ length }) => length)).toEqual([1, 1, 1, 2]);
});

test("a session's clock moves past until, and nothing more happens", async () => {
  const { session, story } = open(factoryOf([scheduled({ every: "1s" })]), { until: "1s" });
  await session.start();
  expect(await session.advanceBy(500)).toMatchObject({ status: "advanced", batches: [] });
  expect(await session.advanceBy(5000)).toMatchObject({ virtualElapsedMs: 5500 });
  expect(story(/^tick/)).toEqual(["1000 tick takes cron:tick"]);
});

describe("a controller", () => {
  const run = { name: "run", states: [...workType("run").states, { name: "skipped", type: "TERMINAL" }] };
  const factory = factoryOf(
    [scheduled({ every: `\${gap}` }, "a:init > a:init run:init"), station("s", "run:init > run:complete")],
    {
      workTypes: [workType("a"), run],
    },
  );
  const scenario = { until: "4s", initialSubmissions: batch("boss@a") };

  test("skips a firing while the one before is unfinished", async () => {
    const { story, entries } = await play(factory, {
      ...scenario,
      args: { gap: "2s", triggerAtStart: true },
      rules: [rule("s", { duration: "3s" })],
    });
    expect(story(/new sch/).map((line) => line.replace(/ .*:/, " "))).toEqual(["0 init", "2000 skipped", "4000 init"]);
    expect(entries()[1]).toMatchObject({ workId: "boss/scheduled/000001", name: "scheduled:tick" });
  });

  test("fails after maxConsecutiveFailures, and its timer stops", async () => {
    const args = { gap: "1s", maxConsecutiveFailures: 2 };
    const { story } = await play(factory, { ...scenario, args, rules: [rule("s", { result: "failed" })] });
    expect(story().at(-1)).toBe("2010 boss moves to a:failed");
  });

  test("stops when the host finishes it", async () => {
    const { session, story } = open(factory, { ...scenario, args: { gap: "1s" } });
    await session.start();
    await session.advanceBy(1500);
    await session.move({ workId: "boss", state: "complete" });
    await session.advanceBy(5000);
    expect(story(/takes/)).toHaveLength(1);
  });
});
