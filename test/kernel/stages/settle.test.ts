import { map } from "rxjs";
import { expect, it } from "vitest";
import { EventWriter } from "../../../src/events";
import { admit } from "../../../src/kernel/stages/admit";
import { settle } from "../../../src/kernel/stages/settle";
import { marbles } from "../../support/marbles";
import { limitError, START, stepAt, worldAfter } from "./support";

const settleOf = ({ ledger, world }) => settle(ledger, new EventWriter(world.model));
const typesOf = ({ events }) => events.map(({ type }) => type).join(" ");

it("closes the batch, with a tick if it has events, and shows readers nothing yet", () =>
  marbles(({ cold, expectObservable }) => {
    const seen = (order) => {
      const made = worldAfter([START]);
      return cold("-a-|", { a: order }).pipe(
        admit(made.world),
        settleOf(made),
        map((batch) => [
          typesOf(batch),
          batch.eventCount,
          batch.commit.counters.ticks,
          made.ledger.latest.counters.ticks,
        ]),
      );
    };
    expectObservable(seen({ type: "close", atMs: 5 })).toBe("-x-|", { x: ["SESSION_COMPLETED", 1, 2, 1] });
    expectObservable(seen({ type: "wait", atMs: 5 })).toBe("-x-|", { x: ["", 0, 1, 1] });
  }));

it("offers the Work that changed to the stations", () =>
  marbles(({ cold, expectObservable }) => {
    const made = worldAfter([]);
    const bound = map(() => made.world.binder.bound().map(({ station }) => station.name));
    const turns$ = cold("-s-|", { s: START }).pipe(admit(made.world));
    expectObservable(turns$.pipe(settleOf(made), bound)).toBe("-x-|", { x: ["saw"] });
  }));

it("carries out the verdicts of the dependency operators", () =>
  marbles(({ cold, expectObservable }) => {
    const made = worldAfter([START]);
    const verdicts = { cascaded: [{ id: 1, triggerId: 0 }], eligibility: [{ id: 0, isEligible: false }] };
    const seen = map((batch) => [typesOf(batch), made.board(), made.world.binder.bound().length]);
    expectObservable(cold("-a-|", { a: made.turn(undefined, verdicts) }).pipe(settleOf(made), seen)).toBe("-x-|", {
      x: ["WORK_STATE_CHANGE", "a:new b:failed", 0],
    });
  }));

it("errors in place of the batch that would pass a limit, and leaves the last commit", () =>
  marbles(({ cold, expectObservable, expectSubscriptions, flush }) => {
    const made = worldAfter([START, stepAt(0)], { limits: { maxVirtualElapsedMs: 5 } });
    const { latest } = made.ledger;
    const orders$ = cold("-a-b-a-|", { a: { type: "wait", atMs: 5 }, b: { type: "wait", atMs: 6 } });
    const times$ = orders$.pipe(
      admit(made.world),
      settleOf(made),
      map(({ commit }) => commit.counters.nowMs),
    );
    expectObservable(times$).toBe("-x-#", { x: 5 }, limitError("virtualElapsedMs"));
    expectSubscriptions(orders$.subscriptions).toBe("^--!");
    flush();
    expect(made.ledger.latest).toBe(latest);
  }));

it("lets the closing batch pass a limit", () =>
  marbles(({ cold, expectObservable }) => {
    const made = worldAfter([START], { limits: { maxEvents: 4 } });
    const batches$ = cold("-a-|", { a: { type: "close", atMs: 0 } }).pipe(admit(made.world), settleOf(made));
    expectObservable(batches$.pipe(map(({ commit }) => commit.counters.events))).toBe("-x-|", { x: 5 });
  }));
