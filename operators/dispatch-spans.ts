import { map, Observable, type OperatorFunction, takeWhile } from "rxjs";
import type { DispatchOutcome, FactoryEvent } from "../src/events";
import type { EventCarrier } from "./folds/event-carrier";
import type { ProjectedWork } from "./folds/projected";
import { type TrackedDispatch, WorkTracker } from "./folds/work-tracker";

/** One dispatch, from its start to its end. */
export interface DispatchSpan {
  /** When it ended; for one that was never answered, the stream's last time. */
  readonly virtualElapsedMs: number;
  /** Undefined for a logical move under a scenario v1. */
  readonly dispatchId: string | undefined;
  readonly workstation: string;
  /** The consumed Work, without a schedule's time Work. */
  readonly workIds: readonly string[];
  /** Those of them that the stream has shown, as they waited. */
  readonly works: readonly ProjectedWork[];
  readonly startedElapsedMs: number;
  /** As its response measured it, or else from its start to `virtualElapsedMs`. */
  readonly durationMs: number;
  /** Undefined, like `response`, if it was never answered. */
  readonly outcome: DispatchOutcome | undefined;
  readonly response: FactoryEvent<"DISPATCH_RESPONSE"> | undefined;
}

function spanOf(dispatch: TrackedDispatch, response: DispatchSpan["response"], nowMs: number): DispatchSpan {
  const { dispatchId, workstation, workIds, works, startedElapsedMs } = dispatch;
  for (const part of [...works, works, workIds]) Object.freeze(part);
  return Object.freeze({
    virtualElapsedMs: nowMs,
    dispatchId,
    workstation,
    workIds,
    works,
    startedElapsedMs,
    durationMs: response?.payload.durationMillis ?? nowMs - startedElapsedMs,
    outcome: response?.payload.outcome,
    response,
  });
}

/**
 * A span for each dispatch as it ends. When the source completes, those still running follow, without an outcome.
 *
 * ```text
 * source         -a-b--c--|       a, b: a dispatch starts    c: the first ends
 * dispatchSpans  ------x--(y|)    x: a to c                  y: from b, never answered
 * ```
 *
 * Hazard: a running dispatch is not shown until then. `board` lists those.
 */
export function dispatchSpans(): OperatorFunction<EventCarrier, DispatchSpan> {
  return (source) =>
    new Observable((subscriber) => {
      const running = new Set<TrackedDispatch>();
      const ended: DispatchSpan[] = [];
      const tracker = new WorkTracker({
        started: (dispatch) => running.add(dispatch),
        ended(dispatch, response, nowMs) {
          running.delete(dispatch);
          ended.push(spanOf(dispatch, response, nowMs));
        },
      });
      const endedBy = (carrier: EventCarrier): DispatchSpan[] => {
        tracker.addAll(carrier);
        return ended.splice(0);
      };
      const emit = (spans: readonly DispatchSpan[]): void => {
        for (const span of spans) subscriber.next(span);
      };
      // `concatMap` would say this in fewer lines, and add a third to the bundle. `takeWhile` stops a synchronous source.
      return source
        .pipe(
          map(endedBy),
          takeWhile(() => !subscriber.closed),
        )
        .subscribe({
          next: emit,
          error: (error: unknown) => subscriber.error(error),
          complete() {
            emit([...running].map((dispatch) => spanOf(dispatch, undefined, tracker.elapsedMs)));
            subscriber.complete();
          },
        });
    });
}
