import { describeIssues, type Issue } from "../common";

/** A problem with a recording, or something that was done to make it readable. */
export interface RecordingIssue extends Issue {
  /** From 1, in the formats that hold a record a line. `path` then starts at the event on that line. */
  readonly line?: number;
}

export type OnRecordingIssue = (issue: RecordingIssue) => void;

/** Why a text is not a recording that can be read. */
export class FactoryRecordingError extends Error {
  override readonly name = "FactoryRecordingError";
  readonly code = "invalid_recording";

  constructor(readonly issues: readonly RecordingIssue[]) {
    const placed = issues.map((issue) =>
      issue.line === undefined ? issue : { ...issue, message: `Line ${issue.line}: ${issue.message}` },
    );
    super(describeIssues("The recording cannot be read:", placed));
  }
}

/** The error for one problem with the whole text, or with one line of it. */
export function refusal(code: string, message: string, line?: number): FactoryRecordingError {
  return new FactoryRecordingError([{ code, path: [], message, ...(line !== undefined && { line }) }]);
}
