import { describe, expect, it } from "vitest";
import { replayFactoryEmulatorSubmissions as replay } from "../../src/events/replay-submissions";
import { sampleEvent } from "./sample-events";

const work = (name: string, workId = `id-${name}`) => ({ name, workId });
const request = (works: unknown[], relations?: unknown[], context?: object) =>
  sampleEvent(0, { type: "WORK_REQUEST", payload: { works, relations } }, context);
const change = (relation: unknown) => sampleEvent(1, { type: "RELATIONSHIP_CHANGE_REQUEST", payload: { relation } });
const needs = (sourceWorkName: string, targetWorkName: string, fields?: object) => ({
  type: "DEPENDS_ON",
  sourceWorkName,
  targetWorkName,
  ...fields,
});

describe("replayFactoryEmulatorSubmissions", () => {
  it("prefers a Work's own fields to the context's, and leaves out what neither has", () => {
    const own = { requestId: "r", traceId: "t", workTypeName: "loaf", state: { name: "raw" }, payload: "" };
    const context = { requestId: "batch", traceIds: ["t0", "t1", "t2"] };
    const works = [{ ...work("rye"), ...own }, { name: "no-id" }, work("bun")];
    expect(replay([request(works, [], context), request([work("bare")])])).toStrictEqual([
      {
        submissionId: "rye",
        workId: "id-rye",
        requestId: "r",
        traceId: "t",
        workType: "loaf",
        state: "raw",
        input: "",
      },
      { submissionId: "bun", workId: "id-bun", requestId: "batch", traceId: "t2" },
      { submissionId: "bare", workId: "id-bare" },
    ]);
  });

  it("keeps the given order and repeats, and ignores what later becomes of the Work", () => {
    const response = sampleEvent(2, { type: "DISPATCH_RESPONSE", payload: { outputWork: [work("routed")] } });
    const submitted = request([work("b"), work("a")]);
    expect(replay([submitted, response, submitted]).map(({ submissionId }) => submissionId)).toEqual([
      "b",
      "a",
      "b",
      "a",
    ]);
  });

  it("attaches a relation to the latest Work of each name, filling in its defaults", () => {
    const replayed = replay([
      request([work("constructor", "s1"), work("__proto__", "t1")]),
      request([work("constructor", "s2"), work("__proto__", "t2")], [needs("constructor", "__proto__")]),
    ]);
    expect(replayed.map(({ relations }) => relations)).toEqual([
      undefined,
      undefined,
      [needs("constructor", "__proto__", { targetWorkId: "t2", requiredState: "complete" })],
      undefined,
    ]);
  });

  it("replaces a repeated relation in place, and keeps one that asks for another state", () => {
    const [source] = replay([
      request([work("a"), work("b"), work("c")], [needs("a", "b"), needs("a", "c")]),
      change(needs("a", "renamed", { targetWorkId: "id-b" })),
      change(needs("a", "b", { requiredState: "raw" })),
    ]);
    expect(source?.relations?.map((relation) => `${relation.targetWorkName} ${relation.requiredState}`)).toEqual([
      "renamed complete",
      "c complete",
      "b raw",
    ]);
  });

  it("skips other relation types, unresolvable relations and malformed events", () => {
    const relations = [needs("a", "b", { type: "PARENT_CHILD" }), needs("a", "later"), needs("nobody", "b"), null];
    const events = [request([work("a"), null, work("b")], relations), change(7), sampleEvent(2, { payload: null })];
    expect(replay([...events, request([work("later")])])).toStrictEqual(
      ["a", "b", "later"].map((name) => ({ submissionId: name, workId: `id-${name}` })),
    );
  });

  it("hands out a copy of a structured payload", () => {
    const payload = { steps: ["knead"] };
    const [replayed] = replay([request([{ ...work("rye"), payload }])]);
    payload.steps.push("bake");
    expect(replayed?.input).toEqual({ steps: ["knead"] });
  });

  it("takes linear time when one Work depends on 100,000 others", { timeout: 20_000 }, () => {
    const targets = Array.from({ length: 100_000 }, (_, index) => work(`part-${index}`));
    const relations = targets.map(({ name }) => needs("whole", name));
    const [whole] = replay([request([work("whole"), ...targets], relations), ...relations.map(change)]);
    expect(whole?.relations).toHaveLength(100_000);
  });
});
