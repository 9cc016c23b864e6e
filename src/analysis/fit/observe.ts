import { type DispatchSpan, dispatchSpans, type ReplayStep, replayRecording } from "../../../operators";
import { emitterOf, type FactoryEvent, type FactoryRecording, isEmulated, isFiring } from "../../events";

export type WorkRequest = FactoryEvent<"WORK_REQUEST">;

export interface ObservedDispatch extends DispatchSpan {
  /** The batch that its worker emitted. */
  readonly emitted: WorkRequest | undefined;
  /** Which use of its workstation by its lineage it was, from 1, as a rule's cursor counts. */
  readonly visit: number;
}

export interface ObservedSubmission {
  readonly atMs: number;
  readonly request: WorkRequest;
}

/** What one recording adds to those before it. */
export interface Observation {
  readonly dispatches: readonly ObservedDispatch[];
  readonly submissions: readonly ObservedSubmission[];
  readonly lengthMs: number;
  readonly hasFirings: boolean;
  /** Whether some of it was in an earlier recording. */
  readonly hasRepeats: boolean;
}

/** Hosted takes a moment to admit the Work that it was started with. */
const START_UP_MS = 1_000;

/** Numbers spans, which must come in the order of their ends. What a route makes is of its lead's lineage. */
function visitCounter(): (span: DispatchSpan) => number {
  const roots = new Map<string, string>();
  const counts = new Map<string, number>();
  return ({ workstation, workIds, response }) => {
    const lineages = workIds.map((workId) => roots.get(workId) ?? workId);
    for (const { workId } of response?.payload.outputWork ?? []) {
      if (lineages[0] && !workIds.includes(workId)) roots.set(workId, lineages[0]);
    }
    const key = JSON.stringify([workstation, [...new Set(lineages)].sort()]);
    const visit = (counts.get(key) ?? 0) + 1;
    counts.set(key, visit);
    return visit;
  };
}

/** `seen` holds the events of earlier recordings, which count only once, and gains this one's. What still runs has run `untilMs`, if that is later. */
export function observe(recording: FactoryRecording, seen: Set<string>, untilMs = 0): Observation {
  let hasRepeats = false;
  const isNews = ({ id, context }: FactoryEvent): boolean => {
    const isNew = seen.size < seen.add(`${id} ${context.eventTime} ${context.dispatchId ?? context.requestId}`).size;
    hasRepeats ||= !isNew;
    return isNew;
  };
  const openingMs = isEmulated(recording) ? 0 : START_UP_MS;
  const emitted = new Map<string | undefined, WorkRequest>();
  const submissions: ObservedSubmission[] = [];
  const repeatedStarts = new Set<string | undefined>();
  let hasFirings = false;
  let lengthMs = 0;

  function noteRequests({ events, virtualElapsedMs }: ReplayStep): void {
    lengthMs = virtualElapsedMs;
    for (const event of events) {
      if (event.type === "DISPATCH_REQUEST" && !isNews(event)) repeatedStarts.add(event.context.dispatchId);
      if (event.type !== "WORK_REQUEST") continue;
      const emitter = emitterOf(event);
      if (emitter !== undefined) emitted.set(emitter, event);
      else if (isFiring(event)) hasFirings = true;
      else if (isNews(event)) submissions.push({ atMs: lengthMs > openingMs ? lengthMs : 0, request: event });
    }
  }

  // Without a scheduler a replay is synchronous.
  const spans: DispatchSpan[] = [];
  const replay = replayRecording(recording);
  replay.subscribe(noteRequests);
  replay.pipe(dispatchSpans()).subscribe((span) => {
    const endMs = Math.max(untilMs, span.virtualElapsedMs);
    const hasEnded = span.response || span.virtualElapsedMs < lengthMs;
    spans.push(hasEnded ? span : { ...span, virtualElapsedMs: endMs, durationMs: endMs - span.startedElapsedMs });
  });
  const visitOf = visitCounter();
  const dispatches = spans
    .map((span) => ({ ...span, emitted: emitted.get(span.dispatchId), visit: visitOf(span) }))
    .filter(({ dispatchId }) => dispatchId !== undefined)
    .filter(({ dispatchId, response }) => (response ? isNews(response) : !repeatedStarts.has(dispatchId)));
  return { dispatches, submissions, lengthMs, hasFirings, hasRepeats };
}
