import { describe, expect, test } from "vitest";
import { stepsOf, storyOf } from "../support/build";
import { batch, factoryOf, item, MOVE, open, play, rule, station } from "../support/small-factory";

const sameName = (matchInput) => ({ type: "SAME_NAME", matchInput });
const sameTrace = (matchInput) => ({ type: "SAME_TRACE_ID", matchInput });
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

test("the one match among millions of bindings starts", () => {
  const guards = [undefined, sameName("a"), undefined, sameTrace("c")];
  const join = station("s", "a:init b:init c:init bare:init > a:complete", {}, guards);
  const odd = (type) => times(1500, (n) => item(`${type}${n}@${type}`, { traceId: n === 1499 ? "pair" : type + n }));
  const scenario = {
    initialSubmissions: [batch([item("x@a"), ...odd("c"), ...odd("bare")]), batch([item("x@b", { workId: "label" })])],
  };
  expect(storyOf(stepsOf({ factory: factoryOf([join]), scenario }))).toEqual(["60000 s ACCEPTED x+x+c1499+bare1499"]);
});

test("14 inputs of one place whose rule has run out are not tried in every order", async () => {
  const places = "a:init ".repeat(14);
  const run = await play(factoryOf([station("s", `${places} > ${places}`)]), {
    initialSubmissions: batch(times(14, (n) => item(`x${n}@a`))),
    rules: [{ ...rule("s", {}), exhaustion: "fail" }],
  });
  expect(run.story(/takes/)).toHaveLength(1);
  expect(run.blocked()).toEqual(times(14, (n) => `x${n} rule-exhausted`));
});

test("each Work of a join waits for what stops its furthest binding", async () => {
  const join = station("s", "a:init b:init > a:init b:init", {}, [undefined, sameTrace("a")]);
  const pair = (name) => ["a", "b"].map((type) => item(`${name}-${type}@${type}`, { traceId: name }));
  const run = await play(factoryOf([join]), {
    initialSubmissions: batch([...pair("spent"), ...pair("bare"), item("lone@a", { traceId: "lone" })]),
    rules: [{ selector: { input: { name: "spent-b" } }, outcomes: [{}], exhaustion: "fail" }],
    unmatched: { behavior: "error" },
  });
  expect(run.blocked().sort()).toEqual([
    "bare-a no-rule",
    "bare-b no-rule",
    "lone guard",
    "spent-a rule-exhausted",
    "spent-b rule-exhausted",
  ]);
});

describe("a parent that waits for its children", () => {
  const children = (type) => ({ type, parentInput: "a" });
  const close = station("close", "a:mid b:complete > a:complete", {}, [undefined, children("ALL_CHILDREN_COMPLETE")]);
  const families = (slow) =>
    batch(`p@a:mid q@a:mid r@a:mid k@b:complete l@b:${slow} m@b:complete`, "k under p", "l under q", "m under r");

  test("holds up the younger parents only, and is named", async () => {
    const run = open(factoryOf([close, station("do", "b:init > b:complete")]), {
      initialSubmissions: families("init"),
    });
    await run.session.start();
    expect(run.blocked()).toEqual(["q guard", "r guard"]);
    expect(run.session.status().blocked[1].detail).toContain("close: waits its turn behind q");
    await run.session.advanceBy(100);
    expect(run.story(/close takes/)).toEqual(["0 close takes p", "10 close takes q", "10 close takes r"]);
  });

  test("keeps its turn for the pass in which another station takes it", async () => {
    const drop = station("drop", "a:mid b:failed > a:failed", MOVE, [undefined, children("ANY_CHILD_FAILED")]);
    const run = await play(factoryOf([close, drop]), { initialSubmissions: families("failed") });
    const ticks = run.eventsOf("DISPATCH_REQUEST").map(({ context }) => `${context.workIds} ${context.tick}`);
    expect(ticks).toEqual(["q 1", "p 1", "r 2"]);
  });

  test("holds up nobody if another guard holds it back too", async () => {
    const guards = [undefined, sameTrace("a"), children("ALL_CHILDREN_COMPLETE")];
    const works = [
      item("q@a:mid", { traceId: "other" }),
      ...["r@a:mid", "m@b:complete", "n@c"].map((text) => item(text, { traceId: "one" })),
    ];
    const run = await play(factoryOf([station("close", "a:mid c:init b:complete > a:complete", {}, guards)]), {
      initialSubmissions: batch(works, "m under r"),
    });
    expect(run.story(/takes/)).toEqual(["0 close takes r+n"]);
  });
});
