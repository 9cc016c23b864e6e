import { type DispatchSpan, dispatchSpans, type ReplayStep, replayRecording } from "../../../operators";
import type { FactoryEvent, FactoryRecording } from "../../events";
import { TIME_WORK_TYPE } from "../../model";
import { isEmulated } from "./recorded-factory";

export type WorkRequest = FactoryEvent<"WORK_REQUEST">;

export interface ObservedDispatch extends DispatchSpan {
  /** The batch that its worker emitted. */
  readonly emitted: WorkRequest | undefined;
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

const EMITTED_BY = "worker-output:";
const SCHEDULE_TAG = "agent_factory.cron.workstation";
/** Hosted takes a moment to admit the Work that it was started with. */
const START_UP_MS = 1_000;

function isFiring({ payload: { works = [] } }: WorkRequest): boolean {
  return works.some(({ workTypeName, tags }) => workTypeName === TIME_WORK_TYPE || tags?.[SCHEDULE_TAG] !== undefined);
}

/** `seen` holds the events of earlier recordings, which count only once, and gains this one's. */
export function observe(recording: FactoryRecording, seen: Set<string>): Observation {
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
      const source = event.payload.source ?? event.context.source;
      if (source?.startsWith(EMITTED_BY)) emitted.set(source.slice(EMITTED_BY.length), event);
      else if (isFiring(event)) hasFirings = true;
      else if (isNews(event)) submissions.push({ atMs: lengthMs > openingMs ? lengthMs : 0, request: event });
    }
  }

  // Without a scheduler a replay is synchronous.
  const spans: DispatchSpan[] = [];
  const replay = replayRecording(recording);
  replay.subscribe(noteRequests);
  replay.pipe(dispatchSpans()).subscribe((span) => spans.push(span));
  const dispatches = spans
    .filter(({ dispatchId }) => dispatchId !== undefined)
    .filter(({ dispatchId, response }) => (response ? isNews(response) : !repeatedStarts.has(dispatchId)))
    .map((span) => ({ ...span, emitted: emitted.get(span.dispatchId) }));
  return { dispatches, submissions, lengthMs, hasFirings, hasRepeats };
}
