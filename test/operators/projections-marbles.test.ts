import { map, take } from "rxjs";
import { describe, expect, test } from "vitest";
import { board, dispatchSpans, poolUse, queueDepth, throughput } from "../../operators";
import { marbles } from "../support/marbles";
import { ended, eventAt, job, opening, started, submitted } from "./hosted-events";

const events = {
  o: opening(),
  w: submitted(0, [job("a"), job("b")]),
  s: started(100, "a"),
  t: started(150, "b"),
  u: eventAt(200, "INFERENCE_REQUEST", { attempt: 1 }),
  e: ended(400, "a"),
};

const CASES = {
  board: {
    operator: board(),
    show: (value) => `${value.works().map(({ state }) => state)} ${value.dispatches().map(({ workIds }) => workIds)}`,
    values: ["0  ", "0 new,new ", "100 new,new a", "200 new,new a", "400 complete,new "],
  },
  queueDepth: {
    operator: queueDepth(),
    show: ({ counts }) => `${counts["job:new"]} ${counts["job:complete"]}`,
    values: ["0 0 0", "0 2 0", "100 1 0", "200 1 0", "400 1 1"],
  },
  poolUse: {
    operator: poolUse(),
    show: ({ pools }) => `${pools.servers.used}/${pools.servers.capacity}`,
    values: ["0 0/4", "0 0/4", "100 2/4", "200 2/4", "400 0/4"],
  },
  throughput: {
    operator: throughput(),
    show: ({ terminal, perHour }) => `${terminal} ${perHour}`,
    values: ["0 0 0", "0 0 0", "100 0 0", "200 0 0", "400 1 9000"],
  },
};

describe.each(Object.entries(CASES))("%s", (_, { operator, show, values }) => {
  const shown = (source$) =>
    source$.pipe(
      operator,
      map((value) => `${value.virtualElapsedMs} ${show(value)}`),
    );

  test("emits for each input, and starts afresh for each subscriber", () => {
    marbles(({ cold, expectObservable }) => {
      const value$ = shown(cold("ow-s-u-e|", events));
      expectObservable(value$).toBe("01-2-3-4|", values);
      expectObservable(value$, "--^").toBe("--01-2-3-4|", values);
    });
  });

  test("takes a batch or a Step as one input", () => {
    const { o, w, s, u, e } = events;
    marbles(({ cold, expectObservable }) => {
      expectObservable(shown(cold("a-b|", { a: [o, w, s], b: { events: [u, e] } }))).toBe("2-4|", values);
    });
  });

  test("passes on an error", () => {
    marbles(({ cold, expectObservable }) => expectObservable(shown(cold("ow-#", events))).toBe("01-#", values));
  });

  test("passes on unsubscription", () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold("ow-s-e|", events);
      expectObservable(shown(source$), "^-!").toBe("01", values);
      expectSubscriptions(source$.subscriptions).toBe("^-!");
    });
  });
});

describe("throughput's window", () => {
  const finishes = {
    ...events,
    f: ended(500, "b", { outcome: "FAILED" }),
    x: eventAt(1400, "OTHER", {}),
    y: eventAt(1500, "OTHER", {}),
  };
  const show = map(({ terminal, failed, perHour }) => `${terminal}+${failed} ${perHour}`);

  test.each([
    [{ windowMs: 1000 }, ["1+0 9000", "1+1 14400", "0+1 3600", "0+0 0"]],
    [{ windowMs: Infinity }, ["1+0 9000", "1+1 14400", `1+1 ${7_200_000 / 1400}`, "1+1 4800"]],
    [{ workType: "other" }, Array(4).fill("0+0 0")],
  ])("with %o", (options, values) => {
    marbles(({ cold, expectObservable }) => {
      const source$ = cold("owstefxy|", finishes).pipe(throughput(options), show);
      expectObservable(source$).toBe("nnnn0123|", { ...values, n: "0+0 0" });
    });
  });

  test.each([0, -1, Number.NaN])("of %d is refused", (windowMs) => {
    expect(() => throughput({ windowMs })).toThrow("windowMs must be more than 0");
  });
});

describe("dispatchSpans", () => {
  const spans = (source$) =>
    source$.pipe(
      dispatchSpans(),
      map((span) => `${span.works[0].name} ${span.startedElapsedMs}+${span.durationMs} ${span.outcome}`),
    );
  const values = { a: "a 100+300 ACCEPTED", b: "b 150+250 undefined" };

  test("emits each as it ends, the unanswered ones on completion, and starts afresh for each subscriber", () => {
    marbles(({ cold, expectObservable }) => {
      const span$ = spans(cold("owst-e-|", events));
      expectObservable(span$).toBe("-----a-(b|)", values);
      expectObservable(span$, "-^").toBe("------a-(b|)", values);
    });
  });

  test("an error ends it without the unanswered ones", () => {
    marbles(({ cold, expectObservable }) => expectObservable(spans(cold("owste#", events))).toBe("----a#", values));
  });

  test("passes on unsubscription", () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold("owste--|", events);
      expectObservable(spans(source$).pipe(take(1))).toBe("----(a|)", values);
      expectSubscriptions(source$.subscriptions).toBe("^---!");
    });
  });
});
