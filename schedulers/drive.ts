import { Observable, type Observer, type OperatorFunction, type SchedulerLike, type Subscription } from "rxjs";
import { InstantScheduler } from "./instant-scheduler";

/** Real timers overflow past this, and fire at once. */
export const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** What `drive` takes its orders from. Times are virtual milliseconds. */
export interface Agenda<Order> {
  /** The time at the moment of subscription. */
  readonly startMs: number;
  /** When the next order is due; Infinity if none is, for now. */
  nextMs(): number;
  take(): Order;
  isDone(): boolean;
  /** Emits whenever something from outside may have changed `nextMs`. `positionMs` reads the scheduler's clock. */
  watch(positionMs: () => number): Observable<unknown>;
}

/**
 * Sends an agenda's orders through `process`, each at its time, and each only once the one before has come out. That
 * is what makes a `concatMap` inside `process` into backpressure rather than a buffer.
 *
 * ```text
 * agenda   a---b-c
 * process  ------A     (takes 6 each)
 * result   ------A-----B-----C
 * ```
 *
 * Hazard: `process` must give exactly one result per order. If it drops one, the stream stalls.
 */
export function drive<Order, Result>(
  agenda: Agenda<Order>,
  scheduler: SchedulerLike,
  process: OperatorFunction<Order, Result>,
): Observable<Result> {
  return new Observable((subscriber) => {
    let orders: Observer<Order> | undefined;
    const orders$ = new Observable<Order>((observer) => {
      orders = observer;
    });
    const originMs = scheduler.now() - agenda.startMs;
    let isInFlight = false;
    let isTaking = true;
    // Only one wake-up is ever queued: virtual schedulers sort their queue on every insert.
    let wakeUp: Subscription | undefined;
    let plans = 0;

    function takeOrders(dueMs: number): void {
      isTaking = true;
      for (let reachedMs = dueMs; !isInFlight && !subscriber.closed && !agenda.isDone(); ) {
        const nextMs = agenda.nextMs();
        if (nextMs > reachedMs && !(scheduler instanceof InstantScheduler && scheduler.skipTo(originMs + nextMs)))
          break;
        reachedMs = Math.max(reachedMs, nextMs);
        isInFlight = true;
        orders?.next(agenda.take());
      }
      isTaking = false;
      plan();
    }

    function plan(): void {
      if (isTaking || isInFlight || subscriber.closed) return;
      wakeUp?.unsubscribe();
      const thisPlan = ++plans;
      const dueMs = agenda.nextMs();
      if (agenda.isDone()) orders?.complete();
      else if (dueMs !== Infinity) {
        const delayMs = Math.max(0, originMs + dueMs - scheduler.now());
        // Scheduled afresh each time: an action that reschedules itself chains subscriptions without end.
        const action = scheduler.schedule(
          () => (delayMs > LONGEST_DELAY_MS ? plan() : takeOrders(dueMs)),
          Math.min(delayMs, LONGEST_DELAY_MS),
        );
        // A synchronous scheduler has run the action by now, and a newer plan may stand.
        if (thisPlan === plans) wakeUp = action;
      }
    }

    const error = (cause: unknown): void => subscriber.error(cause);
    subscriber.add(() => wakeUp?.unsubscribe());
    subscriber.add(
      orders$.pipe(process).subscribe({
        next(result) {
          subscriber.next(result);
          isInFlight = false;
          plan();
        },
        error,
        complete: () => subscriber.complete(),
      }),
    );
    subscriber.add(agenda.watch(() => scheduler.now() - originMs).subscribe({ next: plan, error, complete: plan }));
    isTaking = false;
    plan();
  });
}
