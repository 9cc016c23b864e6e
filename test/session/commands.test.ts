import { describe, expect, test } from "vitest";
import * as api from "../../src";
import { batch, coded, factoryOf, item, open, rule, station, V2 } from "../support/small-factory";

const LINE = factoryOf([station("s", "a:init > a:complete")]);
const X = { name: "x", workType: "a" };

async function started(scenario: api.ScenarioV2 = {}, factory: object = LINE) {
  const run = open(factory, scenario);
  await run.session.start();
  return run;
}

const refusalOf = (command: Promise<unknown>) =>
  command.then(
    () => [],
    ({ diagnostics }) => coded(diagnostics),
  );

test.each<[object, string[]]>([
  [{ factory: { name: " " }, scenario: null }, ["invalid_factory at factory"]],
  [{ factory: { ...LINE, workers: [] }, scenario: { schemaVersion: V2, seed: "" } }, ["invalid_value at seed"]],
  [{ factory: { ...LINE, workers: [] } }, ["incompatible_factory at factory.workstations.0.worker"]],
  [
    {
      sink: {},
      yieldControl: 1,
      limits: { maxEvents: 1_000_001, maxCompletedDispatches: 0.5, maxSynchronousBatches: undefined },
    },
    [
      "invalid_sink at sink",
      "invalid_yield_control at yieldControl",
      "invalid_limit at limits.maxCompletedDispatches",
      "invalid_limit at limits.maxEvents",
    ],
  ],
])("configuration, case %#", async (options, expected) => {
  const creating = (async () => open(LINE, {}, options))();
  await expect(creating).rejects.toBeInstanceOf(api.FactoryEmulatorConfigurationError);
  expect(await refusalOf(creating)).toEqual(expected);
});

test("receipts, phases and counters through a whole run", async () => {
  const { session, batches } = open(LINE, { initialSubmissions: X });
  const counters = { commands: 0, events: 0, completedDispatches: 0 };
  expect(session.state()).toEqual({ lifecycle: "pre-start", virtualElapsedMs: 0, counters });
  const seen: unknown[] = [session.status().phase];
  const start = await session.start();
  expect([start.batches.map(({ length }) => length), batches.length]).toEqual([[3, 1], 1]);
  for (const command of [
    session.advanceToNext,
    session.advanceToNext,
    session.advanceToNext,
    () => session.advanceBy(5),
    session.close,
  ]) {
    seen.push(session.status().phase, (await command()).status);
  }
  expect(seen.join(" ")).toBe("idle ready advanced active advanced idle idle idle idle idle closed");
  expect(session.state()).toMatchObject({
    lifecycle: "closed",
    virtualElapsedMs: 15,
    counters: { commands: 4, events: 7, completedDispatches: 1 },
  });
  expect(start.state.works).toMatchObject([{ phase: "ready" }]);
  expect(batches.map((events) => [...new Set(events.map(({ context }) => context.tick))])).toEqual([
    [0],
    [1],
    [2],
    [3],
  ]);
});

test("each command needs its lifecycle, and a bad duration is found first", async () => {
  const { session } = open(LINE);
  const wrong = (command: string, lifecycle: string) => ({
    name: "FactoryEmulatorLifecycleError",
    code: "invalid_lifecycle",
    command,
    lifecycle,
  });
  await expect(session.submit(null as never)).rejects.toMatchObject(wrong("submit", "pre-start"));
  await expect(session.close()).rejects.toMatchObject(wrong("close", "pre-start"));
  for (const durationMs of [-1, 0.5, Number.NaN, undefined]) {
    await expect(session.advanceBy(durationMs as number)).rejects.toMatchObject({
      code: "invalid_duration",
      durationMs,
    });
  }
  await session.start();
  await expect(session.start()).rejects.toMatchObject(wrong("start", "started"));
  await session.advanceBy(1);
  await expect(session.advanceBy(2 ** 53 - 2)).rejects.toMatchObject({
    code: "invalid_duration",
    durationMs: 2 ** 53 - 1,
  });
  await session.close();
  await expect(session.close()).rejects.toMatchObject(wrong("close", "closed"));
  await expect(session.move({ workId: "x", state: "mid" })).rejects.toMatchObject(wrong("move", "closed"));
  expect(session.reset).toThrow(api.FactoryEmulatorLifecycleError);
});

test("what a session hands out is a copy", async () => {
  const { session, entries } = await started();
  const receipt = await session.submit(batch([item("x@a", { payload: { size: 1 } })]));
  Object.assign(receipt.state.works[0]?.input ?? {}, { size: 2 });
  Object.assign(receipt.batch[0]?.payload ?? {}, { works: [] });
  expect(entries()[0]?.input).toEqual({ size: 1 });
});

describe("submit", () => {
  const dependent = (target: object) => ({
    ...batch("y@b"),
    relations: [{ type: "DEPENDS_ON", sourceWorkName: "y", ...target }],
  });
  const RELATIONSHIP = "invalid_initial_submission_relationship at submissions.relations.0";

  test.each<[unknown, string?]>([
    [[]],
    [batch([item("x@a", { workId: "other" })])],
    [dependent({ targetWorkName: "x" })],
    [dependent({ targetWorkId: "twin2", targetWorkName: "twin" })],
    [
      {
        type: "factory_request_batch",
        request_id: "r",
        works: [{ name: "y", work_type_name: "a", state: { name: "mid" } }],
      },
    ],
    [null, "invalid_type at submissions"],
    [X, "duplicate_identity at submissions.0.name"],
    [{ works: [X] }, "duplicate_identity at submissions.0.name"],
    [{ ...X, workType: "z" }, "invalid_selector_reference at submissions.0.workType"],
    [batch([]), "invalid_value at submissions.works"],
    [batch("x@a"), "duplicate_identity at submissions.works.0.workId"],
    [
      batch([item("y@a", { traceId: "1", currentChainingTraceId: "2" })]),
      "invalid_value at submissions.works.0.traceId",
    ],
    [batch([item("y@a", { target_state: "mid" })]), "unsupported_field at submissions.works.0.targetState"],
    [batch("y@b", "y under x"), `${RELATIONSHIP}.targetWorkName`],
    [dependent({ targetWorkName: "twin" }), `${RELATIONSHIP}.targetWorkName`],
    [dependent({ targetWorkId: "x", targetWorkName: "twin" }), `${RELATIONSHIP}.targetWorkName`],
    [dependent({ type: "SPAWNED_BY", targetWorkName: "y2" }), `${RELATIONSHIP}.type`],
  ])("case %#: %j", async (submission, refusal) => {
    const twin = (workId: string) => batch([item("twin@a", { workId })]);
    const { session, batches } = await started({ initialSubmissions: [batch("x@a"), twin("twin1"), twin("twin2")] });
    expect((await refusalOf(session.submit(submission as api.Submission)))[0]).toBe(refusal);
    expect(batches).toHaveLength(refusal ? 1 : 2);
  });

  test("a hosted batch gives ids and one trace, and only once", async () => {
    const { session, entries } = await started();
    const request = { ...batch([item("p@a", { workId: undefined }), item("q@a")]), requestId: "r" };
    await session.submit(request);
    expect(entries().map(({ workId, traceId }) => `${workId} ${traceId}`)).toEqual(["batch-r-p trace-r", "q trace-r"]);
    expect(await session.submit(request)).toMatchObject({ status: "submitted", batch: [] });
  });
});

describe("move", () => {
  test.each([
    [{ workId: "nobody", state: "mid" }, "unknown_work at workId"],
    [{ workId: "y", state: "nowhere" }, "unknown_state at state"],
    [{ workId: "x", state: "mid" }, "work_running at workId"],
    [{ workId: "y" }, "invalid_command at state"],
  ])("refuses %j", async (request, refusal) => {
    const { session } = await started({ initialSubmissions: batch("x@a y@b") });
    await session.advanceToNext();
    expect(await refusalOf(session.move(request as api.MoveRequest))).toEqual([refusal]);
  });

  test("out of a failed state it clears the visits, and the cascade may fail the Work again", async () => {
    const { session, story, entries } = await started({
      initialSubmissions: batch("x@a y@b", "y needs x"),
      rules: [rule("s", { result: "failed" }, {})],
    });
    await session.advanceBy(10);
    expect((await session.move({ workId: "x", state: "failed" })).batch).toEqual([]);
    const { batch: moved } = await session.move({ workId: "y", state: "init" });
    expect(moved.map(({ payload }) => payload)).toMatchObject([{ source: "api" }, { source: "cascading-failure" }]);
    await session.move({ workId: "x", state: "init" });
    await session.advanceBy(10);
    expect(story().at(-1)).toBe("20 s ACCEPTED x@a:complete");
    expect(entries().at(-1)?.visits).toEqual({ s: 1 });
  });
});

test.each([
  ["accepted", "complete"],
  ["rejected", "failed"],
] as const)("a pending approval waits until the host has %s it, once", async (result, state) => {
  const factory = factoryOf([station("sign", "a:init > a:complete", { type: "HUMAN_APPROVAL", worker: "" })]);
  const run = await started({ initialSubmissions: X, rules: [rule("sign", { result: "pending" })] }, factory);
  await run.session.advanceBy(5000);
  expect([run.blocked(), run.session.status().phase]).toEqual([["x approval"], "active"]);
  const decision = {
    approvalId: run.eventsOf("HUMAN_APPROVAL_REQUESTED")[0]?.payload.approvalId ?? "",
    result,
    feedback: "seen",
  };
  await run.session.decide(decision);
  expect(run.responses()).toMatchObject([
    { durationMillis: 5000, feedback: "seen", outputWork: [{ state: { name: state } }] },
  ]);
  expect(await refusalOf(run.session.decide(decision))).toEqual(["unknown_approval at approvalId"]);
});
