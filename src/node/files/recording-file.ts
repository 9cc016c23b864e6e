import { MAX_RECORDING_LENGTH, parseRecording } from "../../events/parse-recording";
import type { FactoryRecording } from "../../events/recording";
import { FactoryRecordingError, type RecordingIssue } from "../../events/recording-error";
import { parseDocument } from "./document";
import { InputError, type Problem, traceIssues } from "./problem";
import { readText } from "./read-text";

export interface LoadRecordingOptions {
  onWarning?: (warning: Problem) => void;
}

/** The codes that come only of a text that opens as one JSON value, when they have no line. */
const DOCUMENT_CODES = new Set(["invalid_syntax", "invalid_recording", "invalid_sequence", "duplicate_event"]);

/**
 * Reads a recording in any format that `parseRecording` knows, whatever the file is called.
 * @throws InputError with its problems, each at its line.
 */
export async function loadRecording(path: string, options: LoadRecordingOptions = {}): Promise<FactoryRecording> {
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
