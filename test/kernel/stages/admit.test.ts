import { map } from "rxjs";
import { expect, it } from "vitest";
import { readRequest } from "../../../src/kernel";
import { admit } from "../../../src/kernel/stages/admit";
import { marbles } from "../../support/marbles";
import { jobs, limitError, START, stepAt, worldAfter } from "./support";

it("lets in the first Work, then a command's, and moves the clock to each order", () =>
  marbles(({ cold, expectObservable }) => {
    const { world, board } = worldAfter([]);
    const request = readRequest({ type: "submit", submission: jobs("c") }, world.model);
    const orders = { s: START, c: { type: "command", atMs: 4, request }, w: { type: "wait", atMs: 7 } };
    const seen = map(({ result }) => [world.counters.nowMs, board(), result?.workIds.length]);
    expectObservable(cold("-s-c-w-|", orders).pipe(admit(world), seen)).toBe("-x-y-z-|", {
      x: [0, "a:new b:new", undefined],
      y: [4, "a:new b:new c:new", 1],
      z: [7, "a:new b:new c:new", undefined],
    });
  }));

it("marks a step for the stage that takes it: completions go before the arrivals of their instant", () =>
  marbles(({ cold, expectObservable }) => {
    const scenario = { arrivals: [5, 10].map((at) => ({ at, submit: jobs(`at-${at}`) })) };
    const marks = (orders, values) => {
      const { world } = worldAfter(orders, { scenario });
      const seen = map(({ stepFor }) => [stepFor, world.board.size]);
      return cold(Object.keys(values).join("-"), values).pipe(admit(world), seen);
    };
    expectObservable(marks([START], { a: stepAt(0) })).toBe("a", { a: ["dispatch", 2] });
    expectObservable(marks([START, stepAt(0)], { a: stepAt(5), b: stepAt(10) })).toBe("a-b", {
      a: [undefined, 3],
      b: ["complete", 3],
    });
  }));

it("passes a refused command on as a result, not as an error", () =>
  marbles(({ cold, expectObservable }) => {
    const { world } = worldAfter([START]);
    const request = readRequest({ type: "move", workId: "nobody", state: "mid" }, world.model);
    const turns$ = cold("-c-|", { c: { type: "command", atMs: 0, request } }).pipe(admit(world));
    expectObservable(turns$.pipe(map(({ result }) => result.refused[0].code))).toBe("-x-|", { x: "unknown_work" });
  }));

it("errors before it lets in more first Work than the limit, and takes no more orders", () =>
  marbles(({ cold, expectObservable, expectSubscriptions, flush }) => {
    const { world, board } = worldAfter([], { limits: { maxSynchronousWorkItems: 1 } });
    const orders$ = cold("-s-t-|", { s: START, t: stepAt(0) });
    expectObservable(orders$.pipe(admit(world))).toBe("-#", undefined, limitError("synchronousWorkItems"));
    expectSubscriptions(orders$.subscriptions).toBe("^!");
    flush();
    expect(board()).toBe("");
  }));

it("leaves the clock alone once it is unsubscribed from", () =>
  marbles(({ cold, expectObservable, flush }) => {
    const { world } = worldAfter([START]);
    const turns$ = cold("-a-b-|", { a: { type: "wait", atMs: 3 }, b: { type: "wait", atMs: 9 } }).pipe(admit(world));
    expectObservable(turns$.pipe(map(({ order }) => order.atMs)), "^-!").toBe("-a", { a: 3 });
    flush();
    expect(world.counters.nowMs).toBe(3);
  }));
