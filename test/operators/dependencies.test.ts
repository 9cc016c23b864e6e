import { map } from "rxjs";
import { describe, it } from "vitest";
import { dependencyEligibility, failureCascade } from "../../operators";
import { marbles } from "../support/marbles";

const waiting = (id, state, ...targets) => ({
  id,
  state,
  stateType: { failed: "FAILED", done: "TERMINAL" }[state] ?? "INITIAL",
  failedState: "failed",
  dependsOn: targets.map((target) => ({ id: target, requiredState: "done" })),
});
const batches = (values) => Object.fromEntries(Object.entries(values).map(([key, changes]) => [key, { changes }]));
const verdicts = map(({ eligibility = [] }) =>
  eligibility.map(({ id, isEligible }) => `${isEligible ? "+" : "-"}${id}`).join(""),
);
const moves = map(({ cascaded = [] }) => cascaded.map(({ id, triggerId }) => `${id}<${triggerId}`).join(" "));

describe("dependencyEligibility", () => {
  const values = batches({
    a: [waiting("z", "new", "x", "y"), waiting("x", "new"), waiting("y", "new")],
    b: [waiting("x", "done")],
    c: [waiting("y", "done")],
    d: [{ id: "x" }],
    e: [{ id: "y", isGone: true }],
    f: [],
  });

  it("opens once every target waits in its state, and closes while one is held or gone", () =>
    marbles(({ cold, expectObservable }) => {
      const judged = cold("a-b-f-c-d-b-e|", values).pipe(dependencyEligibility(), verdicts);
      expectObservable(judged).toBe("n-o-o-y-n-y-n|", { n: "-z", y: "+z", o: "" });
    }));

  it("passes errors on, and keeps each subscription's Work apart", () =>
    marbles(({ cold, expectObservable }) => {
      const judged = cold("a-b-c-#", values).pipe(dependencyEligibility(), verdicts);
      expectObservable(judged).toBe("n-o-y-#", { n: "-z", y: "+z", o: "" });
      expectObservable(judged, "---^").toBe("---n-o-y-#", { n: "-z", y: "+z", o: "" });
    }));

  it("unsubscribes from its source", () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold("a-b-c|", values);
      expectObservable(source.pipe(dependencyEligibility(), verdicts), "^--!").toBe("n-o", { n: "-z", o: "" });
      expectSubscriptions(source.subscriptions).toBe("^--!");
    }));
});

describe("failureCascade", () => {
  const values = batches({
    a: [
      waiting("top", "new"),
      waiting("left", "new", "top"),
      waiting("right", "new", "top"),
      waiting("foot", "new", "right", "left"),
    ],
    f: [waiting("top", "failed")],
    h: [{ id: "left" }],
    w: [waiting("left", "new")],
    l: [
      waiting("late", "new", "top"),
      waiting("over", "done", "top"),
      { ...waiting("bare", "new", "top"), failedState: undefined },
    ],
  });

  it("fails dependents breadth first, each once, by its first trigger", () =>
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold("a-f-f|", values).pipe(failureCascade(), moves)).toBe("o-c-o|", {
        o: "",
        c: "left<top right<top foot<left",
      });
    }));

  it("hits running Work when it next waits, and later Work at once, but not finished Work", () =>
    marbles(({ cold, expectObservable }) => {
      const expected = { o: "", c: "right<top foot<right", w: "left<top", l: "late<top" };
      expectObservable(cold("a-h-f-w-l|", values).pipe(failureCascade(), moves)).toBe("o-o-c-w-l|", expected);
    }));

  it("shows its moves to dependencyEligibility", () =>
    marbles(({ cold, expectObservable }) => {
      const onFailure = { id: "inquiry", state: "new", dependsOn: [{ id: "left", requiredState: "failed" }] };
      const source = cold("a-f|", { ...values, a: { changes: [...values.a.changes.slice(0, 2), onFailure] } });
      expectObservable(source.pipe(failureCascade(), dependencyEligibility(), verdicts)).toBe("n-y|", {
        n: "-left-inquiry",
        y: "+inquiry",
      });
    }));

  it("passes errors on, and unsubscribes from its source", () =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold("a---#", values);
      expectObservable(source.pipe(failureCascade(), moves)).toBe("o---#", { o: "" });
      expectObservable(source.pipe(failureCascade(), moves), "-^-!").toBe("-o", { o: "" });
      expectSubscriptions(source.subscriptions).toBe(["^---!", "-^-!"]);
    }));
});
