import type { Issue } from "../common";
import type { Names, WorkStateType } from "../model";

export type BlockedReason =
  | "no-consumer"
  | "dependency"
  | "partner"
  | "guard"
  | "no-rule"
  | "rule-exhausted"
  | "capacity"
  | "quota"
  | "calendar"
  | "approval"
  | "unroutable";

export interface BlockedWork {
  readonly workId: string;
  readonly name: string;
  readonly workType: string;
  readonly state: string;
  readonly reason: BlockedReason;
  /** Each station that could take the Work, and what stops it. */
  readonly detail: string;
}

/** A Work on the board: waiting in its place, or held by a dispatch that took it from there. */
export interface BoardWork<N extends Names = Names> {
  readonly workId: string;
  readonly name: string;
  readonly workType: N["workType"];
  readonly state: N["state"];
  readonly stateType: WorkStateType;
  /** Set while a dispatch holds it. */
  readonly dispatchId?: string;
  readonly requestId: string;
  readonly traceId: string;
  readonly rootWorkId: string;
  readonly parentWorkId?: string;
  readonly dependsOn?: readonly { readonly workId: string; readonly name: string; readonly requiredState: string }[];
  readonly payload?: unknown;
  readonly tags?: Readonly<Record<string, string>>;
  readonly visits: Readonly<Record<string, number>>;
  /** When it entered its place. A move by the cascade or the breaker leaves this as it was. */
  readonly queuedElapsedMs: number;
}

export interface RunningDispatch<N extends Names = Names> {
  readonly dispatchId: string;
  readonly workstation: N["workstation"];
  readonly worker?: N["worker"];
  /** The consumed Work, without a schedule's time Work. */
  readonly workIds: readonly string[];
  readonly startedElapsedMs: number;
  /** Absent while an approval waits for the host. */
  readonly dueElapsedMs?: number;
  readonly activityLabel?: string;
  /** What it will have cost when it ends, if its outcome or a price says. */
  readonly cost?: number;
  readonly approvalId?: string;
}

/** A batch that the scenario sent during the run (an arrival, or an outcome's `submit`) and the board refused. */
export interface RefusedSubmission {
  readonly atMs: number;
  /** Paths start at the scenario's root. */
  readonly issues: readonly Issue[];
}

/** The board at one Step, however late it is read. What did not change keeps its identity from Step to Step. */
export interface Snapshot<N extends Names = Names> {
  readonly virtualElapsedMs: number;
  /** Waiting Work in every place (`type:state`). Work that a dispatch holds is in none. */
  readonly counts: Readonly<Record<N["place"], number>>;
  readonly pools: Readonly<Record<N["pool"], { readonly capacity: number; readonly used: number }>>;
  work(workId: string): BoardWork<N> | undefined;
  /** In order of creation. */
  works(): readonly BoardWork<N>[];
  /** In order of start. */
  dispatches(): readonly RunningDispatch<N>[];
  /** All Work that cannot start now, and why; the unroutable Work last. */
  blocked(): readonly BlockedWork[];
  /** Work that left the board because an unsuccessful outcome had no route for it. */
  unroutable(): readonly BlockedWork[];
  /** Every refusal, oldest first. After the first 100, each keeps only its first issue. */
  refusals(): readonly RefusedSubmission[];
}
