import { createParser } from "eventsource-parser";
import { isObject, type JsonObject, jsonFault, type Path, quote } from "../common";
import { RECORDING_SCHEMA_VERSION } from "./recording";
import { type OnRecordingIssue, refusal } from "./recording-error";

const REPLAY_V1 = "agent-factory.replay.v1";
const REPLAY_V2 = "agent-factory.replay.v2";
const FORMATS = `${RECORDING_SCHEMA_VERSION}, ${REPLAY_V1}, ${REPLAY_V2}, saved server-sent events, or one event a line`;

/** A value in a recording, and where it was written. */
export interface Entry<Value = unknown> {
  readonly value: Value;
  readonly path: Path;
  readonly line?: number;
}

/** A recording taken apart, with nothing checked but its outermost form. */
export interface Layout {
  /** The replays are the hosted runtime's own files; a `stream` is bare events. */
  readonly kind: "client" | "replay-v1" | "replay-v2" | "stream";
  readonly header: JsonObject;
  readonly events: readonly Entry[];
}

interface Line {
  readonly text: string;
  readonly number: number;
  /** No line break follows it. */
  readonly isLast: boolean;
}

/** The lines of a text that comes in pieces, which may end anywhere. */
function* linesOf(pieces: Iterable<string>): Generator<Line> {
  let number = 1;
  let open = "";
  let isAfterReturn = false;
  for (const piece of pieces) {
    const [first = "", ...rest] = piece.slice(Number(isAfterReturn && piece.startsWith("\n"))).split(/\r\n?|\n/);
    if (piece !== "") isAfterReturn = piece.endsWith("\r");
    open += first;
    for (const next of rest) {
      yield { text: open, number: number++, isLast: false };
      open = next;
    }
  }
  yield { text: open, number, isLast: true };
}

function parseJson(text: string): { value: unknown; fault?: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { value: undefined, fault: `This is not valid JSON: ${jsonFault(error as SyntaxError)}.` };
  }
}

/** Adds one record. The last may be cut off, since a writer can be stopped at any byte. */
function addRecord(records: Entry[], text: string, line: number, isUnended: boolean, warn: OnRecordingIssue): void {
  const { value, fault } = parseJson(text);
  if (fault === undefined) records.push({ value, path: [], line });
  else if (!isUnended || records.length === 0) throw refusal("invalid_syntax", fault, line);
  else warn({ code: "cut_off", path: [], line, message: "The last record is cut off, and was left out." });
}

function unknownVersion(version: unknown, line?: number): Error {
  return typeof version === "string" && /^(agent-factory\.replay\.|factory-recording\/)/.test(version)
    ? refusal("unsupported_version", `The format ${quote(version)} is not read in this form. Give ${FORMATS}.`, line)
    : refusal("unknown_format", `This is not a recording. Give ${FORMATS}.`, line);
}

function serverSentLayout(lines: Iterable<Line>, warn: OnRecordingIssue): Layout {
  const events: Entry[] = [];
  let blockLine: number | undefined;
  let line = 0;
  let isLast = false;
  const parser = createParser({
    onEvent({ data }) {
      if (data.trim() !== "") addRecord(events, data, blockLine ?? line, isLast, warn);
    },
    onError() {
      if (!isLast) throw refusal("invalid_syntax", 'A server-sent event starts with "data:".', line);
    },
  });
  for (const next of lines) {
    const { text } = next;
    ({ number: line, isLast } = next);
    if (text.startsWith("data")) blockLine ??= line;
    const isBlank = text.trim() === "";
    parser.feed(isBlank ? "\n" : `${text}\n`);
    if (isBlank) blockLine = undefined;
  }
  // This gives the last block its chance, in case only its ending is missing.
  parser.feed("\n");
  if (events.length === 0) throw refusal("empty_recording", "The stream holds no events.");
  return { kind: "stream", header: {}, events };
}

function replayV2Layout(header: JsonObject, records: readonly Entry[]): Layout {
  if (header.schemaVersion !== REPLAY_V2) throw unknownVersion(header.schemaVersion, records[0]?.line);
  const events: Entry[] = [];
  records.forEach(({ value, line = 0 }, index) => {
    if (line !== index + 1) throw refusal("invalid_syntax", `${REPLAY_V2} allows no blank lines.`, index + 1);
    const { recordType, event } = isObject(value) ? value : ({} as JsonObject);
    if (recordType === "event") events.push({ value: event, path: ["event"], line });
    else if (index > 0 && !(recordType === "terminal" && index === records.length - 1)) {
      const message = `Expected the recordType "event", or "terminal" on the last line, but found ${quote(recordType)}.`;
      throw refusal("invalid_recording", message, line);
    }
  });
  return { kind: "replay-v2", header, events };
}

function linesLayout(lines: Iterable<Line>, warn: OnRecordingIssue): Layout {
  const records: Entry[] = [];
  for (const { text, number, isLast } of lines)
    if (!/^\s*($|\/\/)/.test(text)) addRecord(records, text, number, isLast, warn);
  const first = records[0]?.value;
  return isObject(first) && first.recordType === "header"
    ? replayV2Layout(first, records)
    : { kind: "stream", header: {}, events: records };
}

function isRecord(value: unknown): boolean {
  return isObject(value) && (value.recordType === "header" || ("type" in value && "context" in value));
}

/** The layout of a recording that is one JSON value. A bare list counts as its events. */
export function documentLayout(document: unknown): Layout {
  const entries = (events: unknown[], ...path: Path): Entry[] =>
    events.map((value, index) => ({ value, path: [...path, index] }));
  if (Array.isArray(document) && isRecord(document[0]))
    return { kind: "stream", header: {}, events: entries(document) };
  const { events, ...header } = isObject(document) ? document : ({} as JsonObject);
  const { schemaVersion } = header;
  if (schemaVersion !== REPLAY_V1 && schemaVersion !== RECORDING_SCHEMA_VERSION) throw unknownVersion(schemaVersion);
  if (!Array.isArray(events)) throw refusal("invalid_recording", 'It has no list of "events".');
  return { kind: schemaVersion === REPLAY_V1 ? "replay-v1" : "client", header, events: entries(events, "events") };
}

/**
 * The layout of a text that holds a record a line; undefined if it is one JSON value. `start` holds its first line, which
 * tells the formats apart, since file names say little: hosted has saved streams as `.json`.
 */
export function lineByLineLayout(start: string, pieces: Iterable<string>, warn: OnRecordingIssue): Layout | undefined {
  const [firstLine] = /^[^\S\r\n]*(?!\/\/)(\S[^\r\n]*)/m.exec(start)?.slice(1) ?? [];
  if (firstLine === undefined) throw refusal("empty_recording", "It is empty.");
  if (/^(data|event|id|retry)?:/.test(firstLine)) return serverSentLayout(linesOf(pieces), warn);
  if (firstLine.startsWith("```")) throw refusal("unknown_format", "It is inside a Markdown code fence. Remove that.");
  if (!/^[{[/]/.test(firstLine)) throw unknownVersion(undefined);
  return isRecord(parseJson(firstLine).value) ? linesLayout(linesOf(pieces), warn) : undefined;
}

export function textLayout(saved: string, warn: OnRecordingIssue): Layout {
  const text = saved.replace(/^\ufeff/, "");
  const layout = lineByLineLayout(text, [text], warn);
  if (layout) return layout;
  const { value, fault } = parseJson(text);
  if (fault !== undefined) throw refusal("invalid_syntax", fault);
  return documentLayout(value);
}
