import { describe, expect, test } from "vitest";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { hasProblem } from "../../src/analysis/summary/summary";
import { sweep } from "../../src/analysis/sweep/sweep";
import { limitsWithinHeap } from "../../src/files/heap";
import { queueFactory, routes, station, works, workType } from "./summary-factories";

const summaryOf = async (factory, scenario, limits?) => (await summariseRun({ factory, scenario, limits })).summary;
const batch = (item) => ({ type: "FACTORY_REQUEST_BATCH", works: [{ name: "a", workTypeName: "job", ...item }] });

describe("Work behind a schedule", () => {
  const daily = { behavior: "CRON", cron: { schedule: "@daily" } };
  const guarded = (place, guard) => ({ ...routes(place)[0], guards: [guard] });
  const yard = (clear, ...others) => ({
    name: "yard",
    workTypes: [workType("rug", "hung"), workType("peg", "spare")],
    workers: [{ name: "agent" }],
    workstations: [
      station("beat", ["rug:init"], ["rug:hung"]),
      station("clear", ["rug:hung"], ["rug:complete"], { ...daily, ...clear }),
      station("carve", ["peg:init"], ["peg:complete"]),
      ...others,
    ],
  });
  const visits = (maxVisits) => ({ guards: [{ type: "VISIT_COUNT", workstation: "beat", maxVisits }] });
  const joined = (type) => ({ inputs: [guarded("rug:hung", { type, matchInput: "peg" }), ...routes("peg:complete")] });
  const children = (type, place, spawnedBy?) => ({
    inputs: [...routes("rug:hung"), guarded(place, { type, parentInput: "rug", ...(spawnedBy && { spawnedBy }) })],
  });
  const allDone = children("ALL_CHILDREN_COMPLETE", "peg:complete");
  const allCounted = children("ALL_CHILDREN_COMPLETE", "peg:complete", "beat");
  const anyFailed = children("ANY_CHILD_FAILED", "peg:failed");
  const pegs = (...outcomes) => ({
    rules: [
      {
        selector: { workstation: "beat" },
        outcomes: [{ spawn: { works: [{ name: "p", workTypeName: "peg", count: 2 }] } }],
      },
      { selector: { workstation: "carve" }, cursor: { scope: "rule" }, outcomes },
    ],
  });
  const [slow, failed] = [{ duration: "90m" }, { result: "failed" }];
  const otherPegs = { arrivals: [{ every: "10m", work: { workType: "peg" } }] };
  const onlyBeating = {
    rules: [{ selector: { workstation: "beat" }, outcomes: [{}] }],
    unmatched: { behavior: "error" },
  };
  const byTag = {
    inputs: routes("rug:hung", "peg:complete"),
    guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: '.Tags["room"]' } }],
  };

  test.each([
    ["enough visits", yard(visits(1)), {}, 0],
    ["too few visits", yard(visits(3)), {}, 1],
    ["too few visits, and a way back", yard(visits(3), station("redo", ["rug:hung"], ["rug:init"], daily)), {}, 0],
    ["a partner that nothing brings", yard({ inputs: routes("rug:hung", "peg:spare") }), otherPegs, 1],
    ["a partner that arrives", yard({ inputs: routes("rug:hung", "peg:complete") }), otherPegs, 0],
    ["partners of other names", yard(joined("SAME_NAME")), otherPegs, 1],
    ["partners of other traces", yard(joined("SAME_TRACE_ID")), otherPegs, 1],
    ["a partner of its trace on the way", yard(joined("SAME_TRACE_ID")), pegs(slow), 0],
    ["no value in the field to match", yard(byTag), otherPegs, 1],
    ["children that may yet complete", yard(allDone), pegs({}, slow), 0],
    ["a child that failed", yard(allDone), pegs(failed, slow), 1],
    ["counted children that may yet complete", yard(allCounted), pegs({}, slow), 0],
    ["a counted child that failed", yard(allCounted), pegs(failed, slow), 1],
    ["a child that may yet fail", yard(anyFailed), pegs({}, slow), 0],
    ["no child left to fail", yard(anyFailed), pegs({}), 1],
    ["no rule", yard({}), onlyBeating, 1],
  ])("with %s", async (_, factory, scenario, stranded) => {
    const summary = await summaryOf(factory, { initialSubmissions: works("rug", "hall"), until: "1h", ...scenario });
    expect([summary.status, summary.work.stranded, hasProblem(summary)]).toEqual(["horizon", stranded, stranded > 0]);
  });

  test("counts against a sweep's point, unless it is expected", async () => {
    const scenario = { initialSubmissions: works("rug", "hall"), until: "1h" };
    const problemRuns = async (more) =>
      (await sweep({ factory: yard(visits(3)), scenario: { ...scenario, ...more } })).points[0].problemRuns;
    expect([await problemRuns({}), await problemRuns({ expect: { stranded: 1 } })]).toEqual([1, 0]);
  });
});

describe("refusals", () => {
  test("every refused arrival is listed, however many there are", async () => {
    const arrivals = Array.from({ length: 151 }, (_, index) => ({ at: index + 1, submit: batch({ workId: "one" }) }));
    const summary = await summaryOf(queueFactory(1), { arrivals });
    expect(summary.refused.map(({ atMs }) => atMs)).toEqual(arrivals.slice(1).map(({ at }) => at));
    expect(summary.refused.at(-1)?.issues[0].path.slice(0, 2)).toEqual(["arrivals", 150]);
    expect([summary.status, hasProblem(summary)]).toEqual(["finished", true]);
  });

  test("an outcome's refused submit is a problem, in a sweep too", async () => {
    const scenario = {
      initialSubmissions: works("job", "first"),
      rules: [{ outcomes: [{ submit: batch({ workId: "one" }) }] }],
    };
    expect((await summaryOf(queueFactory(1), scenario)).refused).toMatchObject([{ atMs: 120_000 }]);
    expect((await sweep({ factory: queueFactory(1), scenario })).points[0].problemRuns).toBe(1);
  });
});

test.each([
  ["40m", 8],
  ["50m", 10],
  ["3h", 24],
])("the cost at %s has the share of what still runs", async (until, cost) => {
  const rules = [{ outcomes: [{ duration: "40m", cost: 8 }] }];
  const scenario = { initialSubmissions: works("job", "a", "b", "c"), rules, until };
  expect((await summaryOf(queueFactory(1), scenario)).cost).toBe(cost);
  expect((await sweep({ factory: queueFactory(1), scenario })).points[0].cost?.mean).toBe(cost);
});

describe("a huge load", () => {
  const stream = (more) => ({ every: "1m", work: { workType: "job" }, ...more });

  test.each([
    ["a count", { arrivals: [stream({ count: 1e30 })] }, "count"],
    ["a count, for ever", { arrivals: [stream({ count: 1e9 })], until: "forever" }, "count"],
    ["a count with no gap", { arrivals: [stream({ count: 1e9, every: 0 })], until: "1h" }, "count"],
    ["counts that add up", { arrivals: [stream({ count: 15e5 }), stream({ count: 1e6 })] }, "count"],
    ["a drawn rate", { arrivals: [stream({ every: { exponential: { mean: "10ms" } } })], until: "365d" }, "every"],
  ])("is refused before the run: %s", async (_, scenario, key) => {
    const refusal = { diagnostics: [{ path: ["arrivals", 0, key] }] };
    await expect(summaryOf(queueFactory(1), scenario)).rejects.toMatchObject(refusal);
    await expect(sweep({ factory: queueFactory(1), scenario })).rejects.toMatchObject(refusal);
  });

  test("runs if an until or a limit ends it early", async () => {
    const arrivals = [stream({ count: 1e30 })];
    expect((await summaryOf(queueFactory(1), { arrivals, until: "1h" })).work.terminal).toBe(60);
    expect((await summaryOf(queueFactory(1), { arrivals }, { maxEvents: 50 })).status).toBe("limit");
  });

  test.each(["spawn", "submit"])("in a %s meets the limit before its copies are made", async (kind) => {
    const rules = [{ outcomes: [{ [kind]: batch({ count: { min: 250_000, max: 250_000 } }) }] }];
    const scenario = { initialSubmissions: works("job", "first"), rules };
    const { limit } = await summariseRun({ factory: queueFactory(1), scenario, limits: { maxWorkItems: 1000 } });
    // Once made, they would count with their lead.
    expect(limit?.diagnostic).toMatchObject({ limit: "workItems", observed: 250_000 });
  });

  test("of relations between counted items meets the limit too", async () => {
    const spawn = {
      works: ["a", "b"].map((name) => ({ name, workTypeName: "job", count: 1000 })),
      relations: [{ type: "DEPENDS_ON", sourceWorkName: "a", targetWorkName: "b" }],
    };
    const scenario = { initialSubmissions: works("job", "first"), rules: [{ outcomes: [{ spawn }] }] };
    const { limit } = await summariseRun({ factory: queueFactory(1), scenario, limits: { maxWorkItems: 300_000 } });
    expect(limit?.diagnostic).toMatchObject({ limit: "workItems", observed: 1_000_000 });
  });

  test("meets a limit that fits the heap, unless one is given", () => {
    expect(limitsWithinHeap(undefined, 160e6)).toEqual({ maxWorkItems: 100_000 });
    expect(limitsWithinHeap({ maxWorkItems: 5e6 }, 160e6)).toEqual({ maxWorkItems: 5e6 });
    expect(limitsWithinHeap(undefined, 4e9)).toBeUndefined();
  });
});
