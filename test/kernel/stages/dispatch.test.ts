import { map } from "rxjs";
import { expect, it } from "vitest";
import { hostedOrder } from "../../../schedulers";
import { dispatch } from "../../../src/kernel/stages/dispatch";
import { marbles } from "../../support/marbles";
import { jobs, SAW, START, worldAfter } from "./support";

const stations = { saw: SAW, skip: { type: "LOGICAL_MOVE", inputs: ["job:new"], outputs: ["job:mid"] } };

function expectPass({ cold, expectObservable }, { policy = hostedOrder, ...options }, expected) {
  const { turn, board } = worldAfter([START], { policy, ...options });
  expectObservable(cold("-a-|", { a: turn("dispatch") }).pipe(dispatch(policy), map(board))).toBe("-x-|", {
    x: expected,
  });
}

it("starts what fits on its own turn, and passes other turns through", () =>
  marbles(({ cold, expectObservable }) => {
    const { turn, board } = worldAfter([START], { capacity: 1 });
    const turns$ = cold("-a-b-c-c-|", { a: turn(), b: turn("complete"), c: turn("dispatch") });
    expectObservable(turns$.pipe(dispatch(hostedOrder), map(board))).toBe("-x-x-y-y-|", {
      x: "a:new b:new",
      y: "a:running b:new",
    });
  }));

it("starts at most 50 in one pass", () =>
  marbles(({ cold, expectObservable }) => {
    const initialSubmissions = jobs(...Array.from({ length: 60 }, (_, index) => `job-${index}`));
    const { turn, world } = worldAfter([START], { capacity: 100, scenario: { initialSubmissions } });
    const running = map(() => world.state().dispatches.length);
    const turns$ = cold("-a-a-|", { a: turn("dispatch") });
    expectObservable(turns$.pipe(dispatch(hostedOrder), running)).toBe("-x-y-|", { x: 50, y: 60 });
  }));

it("goes by the policy's rank", () =>
  marbles((helpers) => expectPass(helpers, { capacity: 1, policy: (work) => -work.birthOrder }, "a:new b:running")));

it("ends a logical move within the pass, before any worker unless the policy's priority says otherwise", () =>
  marbles((helpers) => {
    expectPass(helpers, { stations, policy: () => 0 }, "a:mid b:mid");
    const workersFirst = Object.assign(() => 0, { priority: ({ kind }) => Number(kind === "logical") });
    expectPass(helpers, { stations, capacity: 1, policy: workersFirst }, "a:running b:mid");
  }));

it("errors with what the policy throws", () =>
  marbles(({ cold, expectObservable }) => {
    const error = new Error("no priority");
    const policy = Object.assign(() => 0, {
      priority() {
        throw error;
      },
    });
    const { turn } = worldAfter([START], { stations });
    expectObservable(cold("-a-|", { a: turn("dispatch") }).pipe(dispatch(policy))).toBe("-#", undefined, error);
  }));

it("starts nothing once it is unsubscribed from", () =>
  marbles(({ cold, expectObservable, flush }) => {
    const { turn, board } = worldAfter([START]);
    expectObservable(cold("---a|", { a: turn("dispatch") }).pipe(dispatch(hostedOrder)), "^-!").toBe("");
    flush();
    expect(board()).toBe("a:new b:new");
  }));
