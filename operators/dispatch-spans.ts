import { concat, concatAll, defer, type OperatorFunction } from "rxjs";
import { known } from "../src/common";
import type { DispatchOutcome, FactoryEvent, Outline, ReadDispatch } from "../src/events";
import type { EventCarrier } from "./folds/event-carrier";
import { type Projection, project } from "./folds/project";
import { enteredWork, type ProjectedWork, workstationOf } from "./folds/projected";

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

/** Reads as the spans that have ended since the last read. */
function spanProjection(outline: Outline): Projection<DispatchSpan[]> & { unanswered(): DispatchSpan[] } {
  const bySlot = new Map<number, ProjectedWork>();
  /** With their Work as it waited. */
  const running = new Map<ReadDispatch, ProjectedWork[]>();
  const spans: DispatchSpan[] = [];
  let lastMs = 0;

  function spanOf(dispatch: ReadDispatch, response: DispatchSpan["response"], nowMs: number): DispatchSpan {
    return Object.freeze({
      virtualElapsedMs: nowMs,
      dispatchId: dispatch.dispatchId,
      workstation: workstationOf(outline, dispatch),
      workIds: Object.freeze(dispatch.workIds),
      works: Object.freeze(known(running.get(dispatch))),
      startedElapsedMs: dispatch.startedMs,
      durationMs: response?.payload.durationMillis ?? nowMs - dispatch.startedMs,
      outcome: response?.payload.outcome,
      response,
    });
  }

  return {
    entered(change, nowMs) {
      const { slot } = change.token.work;
      bySlot.set(slot, Object.freeze(enteredWork(outline, change, bySlot.get(slot), nowMs)));
    },
    left: ({ token }) => bySlot.delete(token.work.slot),
    started: ({ dispatch }) =>
      running.set(
        dispatch,
        dispatch.inputs.map(({ work }) => known(bySlot.get(work.slot))),
      ),
    ended({ dispatch, response }, nowMs) {
      spans.push(spanOf(dispatch, response, nowMs));
      running.delete(dispatch);
    },
    read(nowMs) {
      lastMs = nowMs;
      return spans.splice(0);
    },
    unanswered: () => [...running.keys()].map((dispatch) => spanOf(dispatch, undefined, lastMs)),
  };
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
      let projection: ReturnType<typeof spanProjection> | undefined;
      const ended = project((outline) => {
        projection = spanProjection(outline);
        return projection;
      });
      return concat(
        source.pipe(ended, concatAll()),
        defer(() => known(projection).unanswered()),
      );
    });
}
