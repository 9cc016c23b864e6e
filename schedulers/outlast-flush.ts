import { Observable, type OperatorFunction, type SchedulerLike, Subject, tap, type VirtualTimeScheduler } from "rxjs";
import { Flusher } from "./flusher";
import { InstantScheduler } from "./instant-scheduler";

const TOO_LATE =
  "The sink answered after the TestScheduler had finished, as a promise or an async function does. " +
  "Use a synchronous sink, or one that returns an Observable on that scheduler, such as cold().";

/** By its members, since a program may hold another copy of RxJS. */
function isFlushedByHand(scheduler: SchedulerLike): scheduler is VirtualTimeScheduler {
  return "maxFrames" in scheduler && "flush" in scheduler && !(scheduler instanceof InstantScheduler);
}

/**
 * A virtual scheduler's `flush()` returns while an async write is under way, and nothing would run what follows it.
 * When `process` answers that late, this flushes again, up to `maxFrames`. A `TestScheduler` has judged its marbles by
 * then, so there it is an error.
 */
export function outlastFlush<Order, Result>(
  scheduler: SchedulerLike,
  process: OperatorFunction<Order, Result>,
): OperatorFunction<Order, Result> {
  if (!isFlushedByHand(scheduler)) return process;
  return (orders) =>
    new Observable((subscriber) => {
      const flusher = new Flusher(scheduler);
      const sent = new Subject<Order>();
      let isSending = false;

      function send(order: Order): void {
        isSending = true;
        sent.next(order);
        isSending = false;
      }

      /** An action that is due at once, and still there on a microtask, shows that no flush is under way. */
      const probeFlush = (): void => {
        let hasRun = false;
        scheduler.schedule(() => {
          hasRun = true;
        });
        queueMicrotask(() => {
          if (hasRun) return;
          if ("expectObservable" in scheduler) subscriber.error(new Error(TOO_LATE));
          else flusher.request();
        });
      };

      const results = sent.pipe(
        process,
        tap(() => isSending || probeFlush()),
      );
      results.subscribe(subscriber);
      return orders.subscribe({ next: send, error: (cause) => sent.error(cause), complete: () => sent.complete() });
    });
}
