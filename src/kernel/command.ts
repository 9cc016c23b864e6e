import type { Issue } from "../common";
import type { FactoryInput, Scenario, Submission } from "../model";

export interface MoveRequest {
  workId: string;
  state: string;
}

export interface Decision {
  approvalId: string;
  result: "accepted" | "rejected";
  feedback?: string;
}

export interface Replacement {
  factory: FactoryInput;
  /** Default: the present one, which must then fit the new Factory. */
  scenario?: Scenario | undefined;
}

export interface Resize {
  /** Its name or id. */
  pool: string;
  capacity: number;
  /** Refuses the command unless the Factory has been replaced or resized just this often. */
  expectedRevision?: number | undefined;
  /** These two are only written into the events. */
  changeId?: string | undefined;
  reason?: string | undefined;
}

/** `pause` and `resume` only write their events, since the clock is the scheduler's. The others end the run. */
export interface Control {
  operation: "pause" | "resume" | "cancel" | "terminate";
  /** For a host whose clock also stops and starts without this command. Default: as the last one left it. */
  from?: "RUNNING" | "PAUSED" | undefined;
  reason?: string | undefined;
}

/** What a host asks of a run. Without `atMs` it lands at the playback position. */
export type Command = { id?: string; atMs?: number } & (
  | {
      type: "submit";
      submission: Submission;
      /** For this Work and what comes of it, over the scenario's. */
      args?: Readonly<Record<string, string | number | boolean>> | undefined;
    }
  | ({ type: "move" } & MoveRequest)
  | ({ type: "decide" } & Decision)
  | ({ type: "replace" } & Replacement)
  | ({ type: "resize" } & Resize)
  | ({ type: "control" } & Control)
);

export interface CommandResult {
  readonly id?: string;
  /** When it applied. The same command with this `atMs` gives the same bytes. */
  readonly atMs: number;
  readonly workIds?: readonly string[];
  readonly refused?: readonly Issue[];
}
