import { map } from "rxjs";
import { it } from "vitest";
import { hostedOrder } from "../../../schedulers";
import { pipeline } from "../../../src/kernel/pipeline";
import { commit } from "../../../src/kernel/stages/commit";
import { marbles } from "../../support/marbles";
import { jobs, START, stepAt, worldAfter } from "./support";

it.each([
  ["a pass", [START], {}, 0],
  ["a completion", [START, stepAt(0)], {}, 10],
  ["an arrival", [START, stepAt(0)], { arrivals: [{ at: 4, submit: jobs("c") }] }, 4],
  ["nothing", [START, stepAt(0), stepAt(10)], {}, Infinity],
])("makes a batch the latest, and works out that %s is due next", (_, orders, scenario, dueMs) =>
  marbles(({ cold, expectObservable }) => {
    const { world } = worldAfter(orders, { scenario });
    const ledger = {};
    const seen = map((batch) => ({ batch, ...ledger }));
    expectObservable(cold("-a-|", { a: { commit: "A" } }).pipe(commit(ledger, world), seen)).toBe("-x-|", {
      x: { batch: { commit: "A" }, latest: "A", nextStepMs: dueMs },
    });
  }),
);

/** How many batches readers see at each `x`, when the sink answers each write with `answer`. */
function expectReaders({ cold, expectObservable }, { answer, subscription, batches, readers }) {
  const { world, ledger } = worldAfter([]);
  const orders$ = cold("a---b", { a: START, b: stepAt(0) });
  const batches$ = orders$.pipe(pipeline(world, ledger, hostedOrder, () => cold(answer)));
  expectObservable(batches$.pipe(map(() => "c")), subscription).toBe(batches);
  expectObservable(cold("-x-x-x-x").pipe(map(() => `${ledger.latest.counters.ticks}`))).toBe(readers);
}

it("shows readers a batch only once the sink has accepted it", () =>
  marbles((helpers) => expectReaders(helpers, { answer: "--|", batches: "--c---c", readers: "-0-1-1-2" })));

it("never shows one that the sink refused", () =>
  marbles((helpers) => expectReaders(helpers, { answer: "--#", batches: "--#", readers: "-0-0-0-0" })));

it("never shows one that was being written at the unsubscription", () =>
  marbles((helpers) =>
    expectReaders(helpers, { answer: "--|", subscription: "^----!", batches: "--c", readers: "-0-1-1-1" }),
  ));
