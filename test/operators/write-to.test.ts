import { expect, it } from "vitest";
import { writeTo } from "../../operators";
import { marbles } from "../support/marbles";

const values = { a: { events: [1] }, b: { events: [2, 3] }, e: { events: [] } };

it("is synchronous with a synchronous sink, and writes no empty batch", () => {
  const written = [];
  marbles(({ cold, expectObservable }) => {
    expectObservable(cold("a-e-b|", values).pipe(writeTo((events) => written.push(events)))).toBe("a-e-b|", values);
  });
  expect(written).toEqual([[1], [2, 3]]);
});

it("writes one batch at a time, then waits for close", () =>
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const write = cold("-x-|");
    const sink = { write: () => write, close: () => cold("x-|") };
    expectObservable(cold("ab|", values).pipe(writeTo(sink))).toBe("---a--b-|", values);
    expectSubscriptions(write.subscriptions).toBe(["^--!", "---^--!"]);
  }));

it("errors with the cause of a failed write or close, and does not close after a failed write", () =>
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const close = cold("-#", undefined, "stuck");
    const failing = { write: () => cold("--#", undefined, "full"), close: () => close };
    expectObservable(cold("a|", values).pipe(writeTo(failing))).toBe("--#", values, "full");
    expectObservable(cold("a---|", values).pipe(writeTo({ write: () => {}, close: () => close }))).toBe(
      "a----#",
      values,
      "stuck",
    );
    expectSubscriptions(close.subscriptions).toBe("----^!");
  }));

it("retries the same batch, counting afresh for each", () => {
  const attempts = [];
  marbles(({ cold, expectObservable }) => {
    const sink = (events) => {
      if (attempts.push(events) !== 2) throw "full";
    };
    expectObservable(cold("a----b|", values).pipe(writeTo(sink, { count: 1, delay: 2 }))).toBe(
      "--a----#",
      values,
      "full",
    );
  });
  expect(attempts).toEqual([[1], [1], [2, 3], [2, 3]]);
});

it("passes a source's error on, and cancels the write in hand when unsubscribed", () =>
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const write = cold("-----|");
    expectObservable(cold("a-#", values).pipe(writeTo(() => {}))).toBe("a-#", values);
    expectObservable(cold("a|", values).pipe(writeTo(() => write)), "^-!").toBe("");
    expectSubscriptions(write.subscriptions).toBe("^-!");
  }));

it.each([
  ["the source fails", "a#", "--|", "^", 1],
  ["the close fails", "a|", "--#", "^", 1],
  ["it is unsubscribed", "a--|", "--|", "^-!", 1],
  ["it is unsubscribed during the close", "a|", "--|", "^-!", 0],
  ["all goes well", "a|", "--|", "^", 0],
])("when %s, aborts the sink as due", (_, source, close, subscription, expected) => {
  let aborts = 0;
  marbles(({ cold, expectObservable }) => {
    const sink = { write: () => {}, close: () => cold(close), abort: () => aborts++ };
    expectObservable(cold(source, values).pipe(writeTo(sink)), subscription);
  });
  expect(aborts).toBe(expected);
});
