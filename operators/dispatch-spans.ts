import { concat, concatAll, defer, type OperatorFunction } from "rxjs";
import { at, known } from "../src/common";
import type { DispatchOutcome, FactoryEvent, ReadDispatch } from "../src/events";
import type { EventCarrier } from "./folds/event-carrier";
import { project } from "./folds/project";
import { type ProjectedWork, ProjectedWorks } from "./folds/projected";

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

type SpanStart = Pick<DispatchSpan, "dispatchId" | "workstation" | "workIds" | "works" | "startedElapsedMs">;

function spanOf(start: SpanStart, response: DispatchSpan["response"], nowMs: number): DispatchSpan {
  const durationMs = response?.payload.durationMillis ?? nowMs - start.startedElapsedMs;
  return Object.freeze({ virtualElapsedMs: nowMs, ...start, durationMs, outcome: response?.payload.outcome, response });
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
      const running = new Map<ReadDispatch, SpanStart>();
      const spans: DispatchSpan[] = [];
      let lastMs = 0;
      const ended = project((outline) => {
        const works = new ProjectedWorks(outline);
        return {
          entered: (change, nowMs) => works.entered(change, nowMs),
          left: (change) => works.left(change),
          started({ dispatch }) {
            running.set(dispatch, {
              dispatchId: dispatch.dispatchId,
              workstation: at(outline.stations, dispatch.station).name,
              workIds: Object.freeze(dispatch.workIds),
              works: Object.freeze(works.hold(dispatch)),
              startedElapsedMs: dispatch.startedMs,
            });
          },
          ended({ dispatch, response }, nowMs) {
            spans.push(spanOf(known(running.get(dispatch)), response, nowMs));
            running.delete(dispatch);
          },
          read(nowMs) {
            lastMs = nowMs;
            return spans.splice(0);
          },
        };
      });
      const unanswered$ = defer(() => [...running.values()].map((start) => spanOf(start, undefined, lastMs)));
      return concat(source.pipe(ended, concatAll()), unanswered$);
    });
}
