import { expect, test } from "vitest";
import type { ScenarioOutcome, ScenarioV2 } from "../../src";
import { batch, factoryOf, item, play, rule, station } from "../support/small-factory";

async function emit(outcome: object, limits: object = {}, scenario: ScenarioV2 = {}) {
  const run = await play(factoryOf([station("s", "a:init > a:complete", { limits })]), {
    initialSubmissions: batch([item("x@a", { traceId: "thread", tags: { team: "red", size: "big" } })]),
    rules: [rule("s", outcome as ScenarioOutcome)],
    ...scenario,
  });
  const { works = [], relations = [], source } = run.eventsOf("WORK_REQUEST")[1]?.payload ?? {};
  const ties = relations.map(
    ({ type, sourceWorkName, targetWorkName }) => `${sourceWorkName} ${type} ${targetWorkName}`,
  );
  return { ...run, works, ties, source, names: works.map(({ name }) => name), outcome: run.responses()[0]?.outcome };
}

const b = (name: string, rest: object = {}) => ({ name, workTypeName: "b", ...rest });
const needs = (sourceWorkName: string, target: object) => [{ type: "DEPENDS_ON", sourceWorkName, ...target }];

test("spawned Work comes before the response, as the lead's children, with its trace and under its tags", async () => {
  const run = await emit({ spawn: { works: [b("{lead}-{n}", { count: 2, tags: { size: "part {n} of {lead}" } })] } });
  expect(run.story().slice(2)).toEqual(["10 new x-1@b:init x-2@b:init", "10 s ACCEPTED x@a:complete"]);
  expect(run.works[1]).toMatchObject({ traceId: "thread", tags: { team: "red", size: "part 2 of x" } });
  expect(run.ties).toEqual(["x-1 PARENT_CHILD x", "x-2 PARENT_CHILD x"]);
  expect(run.source).toBe(`worker-output:${run.eventsOf("DISPATCH_REQUEST")[0]?.context.dispatchId}`);
});

test.each(["accepted", "rejected", "failed"])(
  "a %s dispatch submits from outside, but spawns only if accepted",
  async (result) => {
    const run = await emit({ result, submit: { works: [b("sent")] } });
    expect([run.names, run.ties, run.source, run.works[0]?.tags]).toEqual([["sent"], [], "emulator", undefined]);
    expect(run.works[0]?.traceId).not.toBe("thread");
    expect((await emit({ result, spawn: { works: [b("kid")] } })).names).toEqual(result === "accepted" ? ["kid"] : []);
  },
);

test.each<[string, object[], object[], string[]]>([
  [
    "every copy of a counted item",
    [b("p", { count: 2 }), b("end")],
    needs("end", { targetWorkName: "p" }),
    ["end p-1", "end p-2"],
  ],
  ["no copy, if there is none", [b("p", { count: 0 }), b("end")], needs("end", { targetWorkName: "p" }), []],
  [
    "all items of one name",
    [b("p{n}"), b("p{n}"), b("end")],
    needs("end", { targetWorkName: "p{n}" }),
    ["end p1", "end p2"],
  ],
  ["the lead, on the board", [b("end")], needs("end", { targetWorkName: "{lead}" }), ["end x"]],
  [
    "an id",
    [b("p", { workId: "{lead}.{n}", count: 2 }), b("end")],
    needs("end", { targetWorkId: "{lead}.{n}" }),
    ["end p-1", "end p-2"],
  ],
])("a relation can name %s", async (_, works, relations, ties) => {
  const run = await emit({ submit: { works, relations } });
  expect(run.session.status().refusals).toBeUndefined();
  expect(run.ties.map((tie) => tie.replace(" DEPENDS_ON", ""))).toEqual(ties);
});

test("a parent that the batch gives is kept, and implied ones come last", async () => {
  const relations = [{ type: "PARENT_CHILD", sourceWorkName: "leaf", targetWorkName: "twig" }];
  expect((await emit({ spawn: { works: [b("twig"), b("leaf")], relations } })).ties).toEqual([
    "leaf PARENT_CHILD twig",
    "twig PARENT_CHILD x",
  ]);
});

const three = { spawn: { works: [b("p", { count: 3 })] } };
const byArgument = {
  maxGeneratedWorkItems: 3,
  maxGeneratedWorkItemsArgument: "most",
  maxGeneratedWorkItemsArgumentOffset: 1,
};

test.each<[object, object, ScenarioV2, string, number]>([
  [{ spawn: { works: [] } }, {}, {}, "FAILED", 0],
  [{ spawn: { works: [b("p"), b("p")] } }, {}, {}, "FAILED", 0],
  [{ spawn: { works: [b("p"), b("q", { workTypeName: "nope" })] } }, {}, {}, "FAILED", 0],
  [{ spawn: { works: [b("p", { workId: "x" })] } }, {}, {}, "FAILED", 0],
  [{ spawn: { works: [b("p")], relations: [null] } }, {}, {}, "FAILED", 0],
  [three, { maxGeneratedWorkItems: 2 }, {}, "FAILED", 0],
  [three, byArgument, { args: { most: 1 } }, "FAILED", 0],
  [three, byArgument, { args: { most: 2 } }, "ACCEPTED", 3],
  [three, { ...byArgument, maxGeneratedWorkItems: 2 }, { args: { most: 9 } }, "FAILED", 0],
  [{ output: ` ${JSON.stringify({ request: batch("p@b") })}\n` }, {}, {}, "ACCEPTED", 1],
  [{ output: JSON.stringify(batch("p@b")) }, {}, {}, "ACCEPTED", 0],
  [{ output: `Here: ${JSON.stringify({ request: batch("p@b") })}` }, {}, {}, "ACCEPTED", 0],
])("emitting, case %#: %j under %j", async (outcome, limits, scenario, ending, admitted) => {
  const run = await emit(outcome, limits, scenario);
  expect([run.outcome, run.works.length]).toEqual([ending, admitted]);
});

test.each([
  [undefined, 2],
  ["for-{lead}", 2],
  ["fixed", 1],
])("with the requestId %s, two uses admit %i", async (requestId, requests) => {
  const run = await emit({ spawn: { requestId, works: [b("p")] } }, {}, { initialSubmissions: batch("x@a y@a") });
  expect(run.story(/new p/)).toHaveLength(requests);
});

test("a submit that the board refuses is listed, and the run goes on", async () => {
  const run = await emit({ submit: { works: [b("p", { workId: "x" })] } });
  expect(run.outcome).toBe("ACCEPTED");
  expect(run.session.status().refusals).toMatchObject([{ atMs: 10, issues: [{ code: "duplicate_identity" }] }]);
});
