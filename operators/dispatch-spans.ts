import { concat, concatAll, defer, filter, type OperatorFunction } from "rxjs";
import { at, known } from "../src/common";
import type { DispatchOutcome, FactoryEvent, Outline, ReadDispatch } from "../src/events";
import { type EventCarrier, project } from "./folds/project";
import { type ProjectedWork, ProjectedWorks } from "./folds/projected";

/** One dispatch, from its start to its end. */
export interface DispatchSpan {
  /** When it ended or was interrupted; for one that still runs, the stream's last time. */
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

type SpanMaker = (response: DispatchSpan["response"], nowMs: number) => DispatchSpan;

function spanMaker({ stations }: Outline, dispatch: ReadDispatch, works: ProjectedWork[]): SpanMaker {
  return (response, nowMs) =>
    Object.freeze({
      virtualElapsedMs: nowMs,
      dispatchId: dispatch.dispatchId,
      workstation: at(stations, dispatch.station).name,
      workIds: Object.freeze(dispatch.workIds),
      works: Object.freeze(works),
      startedElapsedMs: dispatch.startedMs,
      durationMs: response?.payload.durationMillis ?? nowMs - dispatch.startedMs,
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
    defer(() => {
      const running = new Map<ReadDispatch, SpanMaker>();
      const spans: DispatchSpan[] = [];
      let lastMs = 0;
      function end(dispatch: ReadDispatch, response: DispatchSpan["response"], nowMs: number): void {
        spans.push(known(running.get(dispatch))(response, nowMs));
        running.delete(dispatch);
      }
      const ended = project((outline) => {
        const works = new ProjectedWorks(outline);
        return {
          entered: (change, nowMs) => works.entered(change, nowMs),
          left: (change) => works.left(change),
          started: ({ dispatch }) => running.set(dispatch, spanMaker(outline, dispatch, works.hold(dispatch))),
          ended: ({ dispatch, response }, nowMs) => end(dispatch, response, nowMs),
          interrupted: ({ dispatch }, nowMs) => end(dispatch, undefined, nowMs),
          read(nowMs) {
            lastMs = nowMs;
            return spans.length > 0 && spans.splice(0);
          },
        };
      });
      const unanswered$ = defer(() => [...running.values()].map((spanOf) => spanOf(undefined, lastMs)));
      return concat(source.pipe(ended, filter(Boolean), concatAll()), unanswered$);
    });
}
