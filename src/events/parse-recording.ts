import { isObject, type JsonObject, MAX_NESTING, quote, underPath } from "../common";
import { markersAsText } from "../model";
import { factoryIn } from "./echoed-factory";
import type { FactoryEvent } from "./event";
import { upgradeEvent, upgradeFactory } from "./older-spellings";
import { type FactoryRecording, RECORDING_SCHEMA_VERSION, type RecordingHeader } from "./recording";
import { FactoryRecordingError, type OnRecordingIssue, type RecordingIssue, refusal } from "./recording-error";
import { endingIssues, eventIssues, headerIssues } from "./recording-format";
import { documentLayout, type Entry, type Layout, textLayout } from "./recording-layouts";
import { inRunOrder } from "./run-order";

export interface ParseRecordingOptions {
  /** Hears of what was left out or mended: `cut_off`, `repeated_events`, `reordered` and `retimed`. */
  onWarning?: OnRecordingIssue | undefined;
}

/** In characters: half of what a JavaScript string can hold. */
export const MAX_RECORDING_LENGTH = 256 << 20;
/** The deepest input that a run takes, and room for the event around it. */
const MAX_EVENT_NESTING = MAX_NESTING + 10;
const MOST_ISSUES = 50;

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeper(item, levels - 1));
}

function placed({ path, line }: Entry, issues: readonly RecordingIssue[]): RecordingIssue[] {
  return underPath(path, issues).map((issue) => (line === undefined ? issue : { ...issue, line }));
}

function refuseIfDeep(entry: Entry): void {
  if (!nestsDeeper(entry.value, MAX_EVENT_NESTING)) return;
  const message = `Values nest deeper than the limit of ${MAX_EVENT_NESTING}.`;
  throw new FactoryRecordingError(placed(entry, [{ code: "nesting_too_deep", path: [], message }]));
}

/** One event of a live stream, in today's spellings, or undefined for what is none. Its payload is taken on trust. */
export function readEvent(value: unknown): FactoryEvent | undefined {
  const event = nestsDeeper(value, MAX_EVENT_NESTING) ? undefined : upgradeEvent(markersAsText(value));
  return looksLikeEvent(event) ? event : undefined;
}

export function looksLikeEvent(value: unknown): value is FactoryEvent {
  return isObject(value) && typeof value.type === "string" && isObject(value.context) && isObject(value.payload);
}

function readEvents(entries: readonly Entry[]): Entry<FactoryEvent>[] {
  const issues: RecordingIssue[] = [];
  const events: Entry<FactoryEvent>[] = [];
  for (const entry of entries) {
    refuseIfDeep(entry);
    const event = upgradeEvent(markersAsText(entry.value));
    issues.push(...placed(entry, eventIssues(event).slice(0, MOST_ISSUES - issues.length)));
    if (issues.length === MOST_ISSUES) break;
    events.push({ ...entry, value: event as FactoryEvent });
  }
  if (issues.length > 0) throw new FactoryRecordingError(issues);
  return events;
}

/** Each event once. A stream that reconnects is sent its history again; any other repeat is a second run. */
function ofOneRun(entries: readonly Entry<FactoryEvent>[], { kind }: Layout, warn: OnRecordingIssue): FactoryEvent[] {
  const kept = new Map<string | number, FactoryEvent>();
  const needsOwnIds = kind === "client" || kind === "replay-v2";
  entries.forEach((entry, index) => {
    const { id, context } = entry.value;
    const refuse = (code: string, path: string[], message: string): Error =>
      new FactoryRecordingError(placed(entry, [{ code, path, message }]));
    if (kind.startsWith("replay") && context.sequence !== index) {
      const message = `Expected ${index}, but found ${context.sequence}. An event is missing, repeated or out of place.`;
      throw refuse("invalid_sequence", ["context", "sequence"], message);
    }
    const key = needsOwnIds ? id : context.sequence;
    const earlier = kept.get(key);
    if (!earlier) kept.set(key, entry.value);
    else if (needsOwnIds) throw refuse("duplicate_event", ["id"], `An earlier event has the id ${quote(id)}.`);
    else if (earlier.id !== id || earlier.context.eventTime !== context.eventTime) {
      const message = `Another event has the sequence ${key}. Keep each run in a recording of its own.`;
      throw refuse("duplicate_event", ["context", "sequence"], message);
    }
  });
  const repeats = entries.length - kept.size;
  if (repeats > 0) {
    warn({ code: "repeated_events", path: [], message: `Events that were sent again were left out: ${repeats}.` });
  }
  const events = [...kept.values()];
  warnOfGaps(events, warn);
  return events;
}

/** Sequences start at 0, or at upstream's 1. */
function warnOfGaps(events: readonly FactoryEvent[], warn: OnRecordingIssue): void {
  const sequences = new Set(events.map(({ context }) => context.sequence));
  const after = [...sequences].find((sequence) => sequence > 1 && !sequences.has(sequence - 1));
  if (after === undefined) return;
  const message = `Events are missing before the sequence ${after}, so counts, times and costs may be wrong.`;
  warn({ code: "missing_events", path: [], message });
}

function clientHeader(written: JsonObject): RecordingHeader {
  refuseIfDeep({ value: written, path: [] });
  const header = upgradeFactory(markersAsText(written));
  const issues = [...headerIssues(header), ...endingIssues(header)];
  if (issues.length > 0) throw new FactoryRecordingError(issues.slice(0, MOST_ISSUES));
  return header as unknown as RecordingHeader;
}

function madeUpHeader({ sessionId }: JsonObject, name: string | undefined, first?: FactoryEvent): RecordingHeader {
  return {
    schemaVersion: RECORDING_SCHEMA_VERSION,
    id: (typeof sessionId === "string" && sessionId) || first?.context.sessionId || name || "recording",
    title: name === undefined ? "Recorded run" : `Recorded run of ${name}`,
  };
}

/**
 * Reads a recording, given as text or as parsed JSON: `factory-recording/v1`, hosted's replay v1 or v2, saved
 * server-sent events, or one event a line. Its events come in today's spellings and in the order of the run.
 * @throws FactoryRecordingError with the first 50 problems, each at its line or path.
 */
export function parseRecording(input: string | object, options: ParseRecordingOptions = {}): FactoryRecording {
  if (typeof input === "string" && input.length > MAX_RECORDING_LENGTH) {
    throw refusal("recording_too_large", `It is longer than the limit of ${MAX_RECORDING_LENGTH} characters.`);
  }
  const warn: OnRecordingIssue = (issue) => options.onWarning?.(issue);
  return recordingOf(typeof input === "string" ? textLayout(input, warn) : documentLayout(input), warn);
}

/** Checks a recording that has been taken apart. */
export function recordingOf(layout: Layout, warn: OnRecordingIssue): FactoryRecording {
  const written = layout.kind === "client" ? clientHeader(layout.header) : undefined;
  const events = inRunOrder(ofOneRun(readEvents(layout.events), layout, warn), warn);
  const factory = written?.factory ?? factoryIn(events);
  return { ...(written ?? madeUpHeader(layout.header, factory?.name, events[0])), ...(factory && { factory }), events };
}
