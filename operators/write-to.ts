import {
  concatMap,
  concatWith,
  defer,
  EMPTY,
  from,
  ignoreElements,
  isObservable,
  type MonoTypeOperatorFunction,
  Observable,
  type RetryConfig,
  retry,
  tap,
} from "rxjs";
import type { FactoryEvent } from "../src/events";

/** Returns a promise or an Observable to be waited for. Anything else means that the batch is written. */
export type WriteFunction<Event = FactoryEvent> = (events: readonly Event[]) => unknown;

export type Sink<Event = FactoryEvent> =
  WriteFunction<Event> | { write(events: readonly Event[]): unknown; close?(): unknown; abort?(): unknown };

/** Tells a sink that no more will be written, and that it will not be closed. */
export function abortSink(sink: Sink<never> | undefined): void {
  if (typeof sink === "object" && typeof sink?.abort === "function") sink.abort();
}

function waitFor(result: unknown): Observable<unknown> | undefined {
  if (isObservable(result)) return result;
  const isPromise = typeof (result as PromiseLike<unknown> | undefined)?.then === "function";
  return isPromise ? from(result as PromiseLike<unknown>) : undefined;
}

/**
 * Writes each batch's `events` to a sink, one batch at a time, and passes the batch on once it is written. A batch
 * without events is not written. `retryConfig` rewrites the same batch, counting afresh for each; without it the
 * stream errors with the sink's error. `sink.close` is waited for before completion. An error, or an unsubscription
 * before that, calls `sink.abort` instead. With a synchronous sink the operator is synchronous.
 *
 * ```text
 * batches  -a-b-|
 * write     ---|       (takes 3 each)
 * result   ----a--(b|)
 * ```
 *
 * Hazard: it is a `concatMap`, so a source that does not wait is buffered without bound. `emulate` does wait.
 */
export function writeTo<Batch extends { readonly events: readonly unknown[] }>(
  sink: Sink<Batch["events"][number]>,
  retryConfig?: RetryConfig,
): MonoTypeOperatorFunction<Batch> {
  const write: WriteFunction<Batch["events"][number]> =
    typeof sink === "function" ? sink : (events) => sink.write(events);
  const close = defer(() => waitFor(typeof sink === "function" ? undefined : sink.close?.()) ?? EMPTY);
  const abort = (): void => abortSink(sink);
  const attempt = (batch: Batch): Observable<Batch> =>
    new Observable((subscriber) => {
      const complete = (): void => {
        subscriber.next(batch);
        subscriber.complete();
      };
      const writing = batch.events.length > 0 ? waitFor(write(batch.events)) : undefined;
      return writing ? writing.subscribe({ error: (cause) => subscriber.error(cause), complete }) : complete();
    });
  return (batches) =>
    batches.pipe(
      concatMap(retryConfig ? (batch) => attempt(batch).pipe(retry(retryConfig)) : attempt),
      tap({ error: abort, unsubscribe: abort }),
      // A close that has begun is left to finish, whoever still listens.
      concatWith(close.pipe(ignoreElements(), tap({ error: abort }))),
    );
}
