import { TestScheduler } from "rxjs/testing";
import { expect } from "vitest";

/** Runs `body` under `TestScheduler.run`, with the scheduler among its helpers. */
export function marbles(body) {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run((helpers) => body({ ...helpers, scheduler }));
}
