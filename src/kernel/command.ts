import type { Issue } from "../common";
import type { Submission } from "../model";

export interface MoveRequest {
  workId: string;
  state: string;
}

export interface Decision {
  approvalId: string;
  result: "accepted" | "rejected";
  feedback?: string;
}

/** What a host asks of a run. Without `atMs` it lands at the playback position. */
export type Command = { id?: string; atMs?: number } & (
  | { type: "submit"; submission: Submission }
  | ({ type: "move" } & MoveRequest)
  | ({ type: "decide" } & Decision)
);

export interface CommandResult {
  readonly id?: string;
  /** When it applied. The same command with this `atMs` gives the same bytes. */
  readonly atMs: number;
  readonly workIds?: readonly string[];
  readonly refused?: readonly Issue[];
}
