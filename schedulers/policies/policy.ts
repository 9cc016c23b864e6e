/** What a policy sees of a Work that waits. */
export interface WaitingWork {
  readonly workId: string;
  readonly name: string;
  readonly workType: string;
  readonly state: string;
  readonly tags: Readonly<Record<string, string>> | undefined;
  readonly payload: unknown;
  /** Its number in the order in which Work first came on the board. */
  readonly birthOrder: number;
  /** When it entered its place. */
  readonly queuedElapsedMs: number;
  /** When its lineage first finished a dispatch, if it has. */
  readonly firstDoneElapsedMs: number | undefined;
  /** A hash of where its lineage came from, which neither capacities nor timing change. */
  readonly origin: number;
}

/** What a policy sees of a workstation. */
export interface PolicyStation {
  readonly name: string;
  readonly kind: "logical" | "approval" | "worker";
  readonly isScheduled: boolean;
  /** How many of its consumed inputs are in PROCESSING states. */
  readonly processingInputs: number;
}

/**
 * Which Work goes first: a rank for each Work at each workstation that could take it, the lowest first. A join has the
 * lowest rank of its inputs. Equal ranks go by the time queued. It is asked as the Work enters its place, and perhaps
 * again, and must always give the same answer.
 */
export interface Policy {
  (work: WaitingWork, workstation: string): number;
  /** Counts before any rank, the lowest first. Default: logical moves first, so that loop breakers hold. */
  readonly priority?: (station: PolicyStation) => number;
  /** Orders Work that was queued at one instant, the lowest first. Default: first in, first out. */
  readonly tieBreak?: (work: WaitingWork) => number;
  /** What a checkpoint stores of a built-in policy: its name, and after a colon its seed. */
  readonly id?: string;
}
