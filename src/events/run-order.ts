import { LATEST_TIME_MS } from "../common";
import type { FactoryEvent } from "./event";
import type { OnRecordingIssue } from "./recording-error";

/** How far a real clock and a measured duration may disagree. */
const CLOCK_SLACK_MS = 1000;

const isDispatchEvent = ({ type }: FactoryEvent): boolean =>
  type === "DISPATCH_REQUEST" || type === "DISPATCH_RESPONSE";

const epochMsOf = ({ context }: FactoryEvent): number => Date.parse(context.eventTime);

/** Only dispatches are asked: an attempt's event carries its dispatch's tick, and is in order all the same. */
function isOutOfOrder(dispatchEvents: readonly FactoryEvent[]): boolean {
  return dispatchEvents.some(({ context }, index) => context.tick < (dispatchEvents[index - 1]?.context.tick ?? 0));
}

/** True if one dispatch took longer than the timestamps allow for all of them. */
function wasStampedLater(dispatchEvents: readonly FactoryEvent[]): boolean {
  const request = dispatchEvents[0];
  const last = dispatchEvents.at(-1);
  if (request?.type !== "DISPATCH_REQUEST" || !last) return false;
  const allowedMs = epochMsOf(last) - epochMsOf(request) + CLOCK_SLACK_MS;
  const requested = new Set<string | undefined>();
  return dispatchEvents.some((event) => {
    if (event.type === "DISPATCH_REQUEST") requested.add(event.context.dispatchId);
    if (event.type !== "DISPATCH_RESPONSE" || !requested.has(event.context.dispatchId)) return false;
    return (event.payload.durationMillis ?? 0) > allowedMs;
  });
}

/** From the first event's time, each response comes its duration after its request, and nothing else takes time. */
function retime(events: readonly FactoryEvent[], startMs: number): FactoryEvent[] {
  const startedMs = new Map<string | undefined, number>();
  let nowMs = startMs;
  return events.map((event) => {
    const { dispatchId } = event.context;
    if (event.type === "DISPATCH_REQUEST") startedMs.set(dispatchId, nowMs);
    if (event.type === "DISPATCH_RESPONSE") {
      const endedMs = (startedMs.get(dispatchId) ?? -Infinity) + (event.payload.durationMillis ?? 0);
      nowMs = Math.min(Math.max(nowMs, endedMs), LATEST_TIME_MS);
    }
    return { ...event, context: { ...event.context, eventTime: new Date(nowMs).toISOString() } };
  });
}

/**
 * Events as they happened. A recording that hosted converted from an older format lists all requests before all
 * responses, stamped with the time of the conversion; its ticks and durations still tell the run.
 */
export function inRunOrder(listed: readonly FactoryEvent[], warn: OnRecordingIssue): readonly FactoryEvent[] {
  let events = listed;
  if (isOutOfOrder(events.filter(isDispatchEvent))) {
    events = [...events].sort((a, b) => a.context.tick - b.context.tick);
    warn({ code: "reordered", path: [], message: "The events are not in the order of their ticks, and were sorted." });
  }
  const startMs = events[0] ? epochMsOf(events[0]) : Number.NaN;
  if (Number.isNaN(startMs) || !wasStampedLater(events.filter(isDispatchEvent))) return events;
  const message = "The timestamps are not those of the run, so times were rebuilt from the dispatches' durations.";
  warn({ code: "retimed", path: [], message });
  return retime(events, startMs);
}
