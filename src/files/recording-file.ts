import { stat } from "node:fs/promises";
import {
  documentLayout,
  type FactoryRecording,
  FactoryRecordingError,
  lineByLineLayout,
  MAX_RECORDING_LENGTH,
  parseRecording,
  type RecordingIssue,
  recordingOf,
} from "../events";
import { parseDocument } from "./document";
import { MIB } from "./limits";
import { InputError, type Problem, traceIssues } from "./problem";
import { reading, readText } from "./read-text";
import { parseJsonPieces, textPieces } from "./recording-pieces";

export interface LoadRecordingOptions {
  onWarning?: (warning: Problem) => void;
}

/** The codes that come only of a text that opens as one JSON value, when they have no line. */
const DOCUMENT_CODES = new Set(["invalid_syntax", "invalid_recording", "invalid_sequence", "duplicate_event"]);

/** A larger file is read in pieces, which saves its text's room in the heap and has no greatest length. */
const MOST_BYTES_READ_WHOLE = 32 * MIB;
/** Enough for a first event that carries a very large Factory. */
const FIRST_LINE_LENGTH = 32 * MIB;

function startOf(path: string): string {
  let start = "";
  for (const piece of textPieces(path)) {
    start += piece;
    if (start.length >= FIRST_LINE_LENGTH || /[\r\n]/.test(piece.trim())) break;
  }
  return start;
}

/** `loadRecording`, for a regular file of any size. It takes strict JSON only. */
export function recordingInPieces(path: string, options: LoadRecordingOptions = {}): FactoryRecording {
  const warn = (issue: RecordingIssue): void => options.onWarning?.({ file: path, ...issue });
  try {
    const layout = lineByLineLayout(startOf(path), textPieces(path), warn);
    return recordingOf(layout ?? documentLayout(parseJsonPieces(textPieces(path))), warn);
  } catch (error) {
    if (!(error instanceof FactoryRecordingError)) throw error;
    throw new InputError(error.issues.map((issue) => ({ file: path, ...issue })));
  }
}

/**
 * Reads a recording in any format that `parseRecording` knows, whatever the file is called.
 * @throws InputError with its problems, each at its line.
 */
export async function loadRecording(path: string, options: LoadRecordingOptions = {}): Promise<FactoryRecording> {
  const { size } = await reading(path, () => stat(path));
  if (size > MOST_BYTES_READ_WHOLE) {
    try {
      return await reading(path, async () => recordingInPieces(path, options));
    } catch (error) {
      // Comments and trailing commas, and the line of a mistake, need the whole text.
      const isSyntax = error instanceof InputError && error.problems[0]?.code === "invalid_syntax";
      if (!isSyntax || size > MAX_RECORDING_LENGTH) throw error;
    }
  }
  return recordingIn(path, await readText(path, MAX_RECORDING_LENGTH), options);
}

/** `loadRecording`, for a file that has been read already. */
export async function recordingIn(
  path: string,
  text: string,
  options: LoadRecordingOptions = {},
): Promise<FactoryRecording> {
  const inFile = (issue: RecordingIssue): Problem => ({ file: path, ...issue });

  function attempt(input: string | object): FactoryRecording | FactoryRecordingError {
    try {
      return parseRecording(input, { onWarning: (warning) => options.onWarning?.(inFile(warning)) });
    } catch (error) {
      if (error instanceof FactoryRecordingError) return error;
      throw error;
    }
  }

  const strict = attempt(text);
  if (!(strict instanceof FactoryRecordingError)) return strict;
  if (!strict.issues.every(({ code, line }) => line === undefined && DOCUMENT_CODES.has(code))) {
    throw new InputError(strict.issues.map(inFile));
  }
  // The slower reader knows lines, and takes the comments and trailing commas that our other JSON files may have.
  const { value, locate } = await parseDocument(path, text, "json");
  const lenient = attempt(value as object);
  if (lenient instanceof FactoryRecordingError) throw new InputError(traceIssues(lenient.issues, locate));
  return lenient;
}
