import { map } from "rxjs";
import { expect, it } from "vitest";
import { complete } from "../../../src/kernel/stages/complete";
import { marbles } from "../../support/marbles";
import { limitError, START, stepAt, worldAfter } from "./support";

/** Both Work were started at 0, and the clock is at 10. */
const due = (options?) => worldAfter([START, stepAt(0), { type: "wait", atMs: 10 }], options);

it("ends all that is due on its own turn, and passes other turns through", () =>
  marbles(({ cold, expectObservable }) => {
    const { turn, board } = due();
    const turns$ = cold("-a-b-c-|", { a: turn(), b: turn("dispatch"), c: turn("complete") });
    expectObservable(turns$.pipe(complete(), map(board))).toBe("-x-x-y-|", {
      x: "a:running b:running",
      y: "a:complete b:complete",
    });
  }));

it("routes by the outcome, and leaves running what is due later", () =>
  marbles(({ cold, expectObservable }) => {
    const rules = [
      { selector: { input: { name: "a" } }, outcomes: [{ result: "failed", durationMs: 10 }] },
      { outcomes: [{ durationMs: 11 }] },
    ];
    const { turn, board } = due({ scenario: { rules } });
    expectObservable(cold("-a-|", { a: turn("complete") }).pipe(complete(), map(board))).toBe("-x-|", {
      x: "a:failed b:running",
    });
  }));

it("errors as soon as emitted Work overfills the board", () =>
  marbles(({ cold, expectObservable }) => {
    const spawn = { works: [{ name: "part-{n}", workTypeName: "job", count: 2 }] };
    const scenario = { rules: [{ outcomes: [{ durationMs: 10, spawn }] }] };
    const { turn } = due({ scenario, limits: { maxWorkItems: 3 } });
    expectObservable(cold("-a-|", { a: turn("complete") }).pipe(complete())).toBe("-#", {}, limitError("workItems"));
  }));

it("ends nothing once it is unsubscribed from", () =>
  marbles(({ cold, expectObservable, flush }) => {
    const { turn, board } = due();
    expectObservable(cold("---a|", { a: turn("complete") }).pipe(complete()), "^-!").toBe("");
    flush();
    expect(board()).toBe("a:running b:running");
  }));
