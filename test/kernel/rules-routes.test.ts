import { describe, expect, test } from "vitest";
import type { ScenarioOutcome } from "../../src";
import { batch, factoryOf, item, MOVE, play, routes, rule, station } from "../support/small-factory";

const LATE = routes("a:late");
const REPEATER = { behavior: "REPEATER" };

/** The first response of a station that takes `x`, with the payload "old", from `a:init`. */
async function respond(fields: object, outcome: ScenarioOutcome) {
  const run = await play(factoryOf([station("s", "a:init > a:complete", fields)]), {
    initialSubmissions: batch([item("x@a", { payload: "old" })]),
    rules: [{ ...rule("s", outcome), exhaustion: "fail" }],
  });
  const [response] = run.responses();
  return { ...response, to: response?.outputWork?.[0]?.state?.name, payload: response?.outputWork?.[0]?.payload };
}

test.each<[ScenarioOutcome, object, string]>([
  [{ result: "continued" }, { onContinue: LATE, onRejection: routes("a:mid") }, "late"],
  [{ result: "continued" }, { onRejection: LATE, ...REPEATER }, "late"],
  [{ result: "continued" }, { onFailure: LATE }, "late"],
  [{ result: "continued" }, REPEATER, "init"],
  [{ result: "continued" }, {}, "failed"],
  [{ result: "rejected" }, { onFailure: LATE, ...REPEATER }, "init"],
  [{ result: "rejected" }, { onFailure: LATE }, "late"],
  [{ result: "failed" }, { onRejection: LATE, ...REPEATER }, "failed"],
  [{ result: "failed" }, { onFailure: LATE }, "late"],
  [{ failure: "retryable" }, { onFailure: LATE }, "init"],
  [{ failure: "throttle" }, { onFailure: LATE }, "init"],
  [{ failure: "terminal" }, { onFailure: LATE }, "failed"],
])("%j at a station with %j goes to %s", async (outcome, fields, to) => {
  expect(await respond(fields, outcome)).toMatchObject({ to });
});

test.each<[ScenarioOutcome, object, string]>([
  [{ output: "new" }, {}, "new"],
  [{ output: "" }, {}, "old"],
  [{}, {}, "old"],
  [{ output: "new" }, { workPropagation: { mode: "PRESERVE_INPUT" } }, "old"],
  [{ output: "new", result: "failed" }, { onFailure: LATE }, "old"],
  [{ output: "new", result: "rejected" }, {}, "old"],
  [{ output: "new", result: "rejected" }, { onRejection: LATE }, "new"],
  [{ output: "new", result: "continued" }, {}, "new"],
  [{ output: "new" }, { type: "HUMAN_APPROVAL", worker: "" }, "old"],
])("%j at a station with %j leaves the payload %j", async (outcome, fields, payload) => {
  expect(await respond(fields, outcome)).toMatchObject({ payload });
});

describe("labels and envelopes", () => {
  const labelled = (...labels: string[]) => ({
    outputs: [],
    classificationRoutes: labels.map((label, index) => ({ label, outputs: routes(index ? "a:late" : "a:mid") })),
  });
  const classifier = { type: "CLASSIFIER_WORKSTATION", ...labelled("up", "down") };
  const envelope = { outcomeFormat: "decision-envelope", onRejection: LATE };
  const sealed = (decision: string) => ({ output: JSON.stringify({ decision, feedback: "why", output: "inner" }) });

  test.each<[ScenarioOutcome, object, object]>([
    [{}, classifier, { to: "mid", selectedClassificationLabel: "up", payload: "up" }],
    [{ output: " down\n" }, classifier, { to: "late", selectedClassificationLabel: "down" }],
    [{ label: "down", output: "up" }, classifier, { to: "late", payload: "up" }],
    [{ label: "DOWN" }, classifier, { to: "failed", outcome: "FAILED", payload: "old" }],
    [{ output: "" }, classifier, { to: "failed", outcome: "FAILED" }],
    [sealed("REJECTED"), envelope, { to: "late", outcome: "REJECTED", feedback: "why", payload: "inner" }],
    [sealed("CONTINUE"), envelope, { outcome: "CONTINUE" }],
    [sealed("rejected"), envelope, { outcome: "FAILED" }],
    [{ ...sealed("REJECTED"), result: "accepted" }, envelope, { to: "complete" }],
    [sealed("REJECTED"), {}, { to: "complete" }],
    [
      sealed(" Needs-Changes "),
      { ...envelope, ...labelled("accepted", "needs_changes") },
      { outcome: "ACCEPTED", selectedClassificationLabel: "needs_changes", payload: "inner" },
    ],
  ])("case %#: %j", async (outcome, fields, expected) => {
    const response = await respond(fields, outcome);
    expect(response).toMatchObject(expected);
    if (response.outcome === "FAILED") expect(response).not.toHaveProperty("selectedClassificationLabel");
  });
});

describe("deadlines and the breaker", () => {
  const limits = { maxExecutionTime: "50ms" };

  test("ending on the deadline is in time, and a timeout has no output or feedback", async () => {
    expect(await respond({ limits }, { duration: 50 })).toMatchObject({ outcome: "ACCEPTED" });
    const late = await respond({ limits }, { duration: 51, output: "new", feedback: "why", cost: 2 });
    expect(late).toMatchObject({
      to: "init",
      durationMillis: 50,
      error: "execution timeout",
      providerFailure: { family: "retryable", type: "timeout" },
      metrics: { cost: 2 },
    });
    expect([late.output, late.feedback]).toEqual([undefined, undefined]);
  });

  test.each([
    [{}, 20],
    [{ limits }, 50],
  ])("a station with %j and a worker's timeout of 20ms ends after %i", async (fields, durationMillis) => {
    const workers = [{ name: "agent", timeout: `\${patience}` }];
    const run = await play(factoryOf([station("s", "a:init > a:complete", fields)], { workers }), {
      args: { patience: "20ms" },
      initialSubmissions: batch("x@a"),
      rules: [rule("s", { duration: 99 })],
    });
    expect(run.responses()[0]).toMatchObject({ durationMillis });
  });

  const [plain, classed, setback] = [{ result: "failed" }, { failure: "retryable" }, { result: "rejected" }] as const;
  test.each<[number | undefined, ScenarioOutcome[], string[]]>([
    [undefined, [classed, classed, classed], ["30 x moves to a:failed"]],
    [undefined, [plain, plain, plain, plain], ["30 x moves to a:failed"]],
    [undefined, [classed, classed, setback, classed, plain], []],
    [1, [plain], ["10 x moves to a:failed"]],
    [2, [plain, setback, classed, plain], ["40 x moves to a:failed"]],
    [5, [classed, classed, classed, classed], []],
  ])("maxRetries %s, case %#", async (maxRetries, outcomes, moves) => {
    const fields = { onFailure: routes("a:init"), onRejection: routes("a:init"), limits: { maxRetries } };
    const run = await play(factoryOf([station("s", "a:init > a:complete", fields)]), {
      initialSubmissions: batch("x@a"),
      rules: [rule("s", ...outcomes, {})],
    });
    expect(run.story(/moves/)).toEqual(moves);
  });
});

test("outputs pair with inputs by position; a surplus one is the lead's child, and an omitted input leaves", async () => {
  const run = await play(factoryOf([station("s", "a:init b:init a:init > a:mid a:late a:complete c:mid")]), {
    initialSubmissions: batch([item("x@a", { tags: { k: "v" } }), item("y@b"), item("z@a")]),
  });
  const outputs = run.entries().slice(3);
  expect(outputs.map(({ name, workId, parent }) => [name, workId === name, parent])).toEqual([
    ["x", true, undefined],
    ["z", true, undefined],
    ["x", false, "x"],
    ["x", false, "x"],
  ]);
  expect(outputs.map(({ submissionId }) => submissionId)).toEqual(["x/s/0", "x/s/1", "x/s/2", "x/s/3"]);
  expect(run.responses()[0]?.outputWork?.map(({ tags }) => tags)).toEqual([
    { k: "v" },
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  ["bare:init > bare:complete", ["10 s FAILED"], ["x unroutable"]],
  ["bare:init > a:mid a:late", ["10 s FAILED x@a:failed"], []],
])("a failure of %s, with no failed state to go to", async (flow, story, blocked) => {
  const run = await play(factoryOf([station("s", flow)]), {
    initialSubmissions: batch("x@bare"),
    rules: [rule("s", { result: "failed" })],
  });
  expect([run.story(/FAILED/), run.blocked()]).toEqual([story, blocked]);
});

test("a logical move ignores rules and its worker, is no completed dispatch, and may take Work from a failed state", async () => {
  const run = await play(factoryOf([station("revive", "a:failed > a:complete", { ...MOVE, worker: "agent" })]), {
    initialSubmissions: batch("x@a:failed"),
    rules: [rule("revive", { result: "failed" })],
  });
  expect(run.story(/revive/)).toEqual(["0 revive takes x", "0 revive ACCEPTED x@a:complete"]);
  expect(run.session.state().counters.completedDispatches).toBe(0);
});
