import { getOwn } from "../../common";
import type { Net } from "../../model";
import { type Estimate, PairedTally } from "./estimate";
import { finishedOf, type RunSample } from "./run-sample";
import type { Settings } from "./runs-task";

/** A workstation twice as fast, or a pool twice as large. */
export interface Doubling {
  readonly kind: "workstation" | "pool";
  readonly name: string;
}

/** What a doubling saves, on the same seeds. A share is null if a run stops short in a way that its twin does not. */
export interface Saving extends Doubling {
  /** The share of total time or, where runs go on until `until`, `leadTimeShare`. */
  readonly savedShare: Estimate | null;
  /** The share of the lead time of the Work sent in, which lasts until all that came of it is at rest. */
  readonly leadTimeShare: Estimate | null;
}

/** The few numbers of a run that a saving is worked out from. */
export interface Timing extends Pick<RunSample, "status" | "virtualElapsedMs"> {
  readonly finished: number;
  readonly leadTimeMs: number;
}

export function timingOf(sample: RunSample): Timing {
  const { status, virtualElapsedMs, sent } = sample;
  return { status, virtualElapsedMs, finished: finishedOf(sample), leadTimeMs: sent.leadTimeMs };
}

export function doubled(settings: Settings, { pools }: Net, { kind, name }: Doubling): Settings {
  const { capacities, speeds = {} } = settings;
  if (kind === "workstation") return { ...settings, speeds: { ...speeds, [name]: 2 * (getOwn(speeds, name) ?? 1) } };
  const capacity = pools.find((pool) => pool.name === name)?.capacity ?? 0;
  return { ...settings, capacities: { ...capacities, [name]: 2 * capacity } };
}

/** Two stuck runs that got as much done can be told apart by how soon they did. */
function areComparable(before: Timing, after: Timing): boolean {
  if (before.status === "limit" || after.status === "limit") return false;
  if (before.status !== "stuck" && after.status !== "stuck") return true;
  return before.status === after.status && before.finished === after.finished;
}

export class SavingTally {
  private readonly elapsedTime = new PairedTally();
  private readonly leadTime = new PairedTally();
  private metHorizon = false;

  constructor(private readonly doubling: Doubling) {}

  add(before: Timing, after: Timing): void {
    const isFair = areComparable(before, after);
    this.metHorizon ||= before.status === "horizon" || after.status === "horizon";
    this.elapsedTime.add(before.virtualElapsedMs, isFair ? after.virtualElapsedMs : null);
    this.leadTime.add(before.leadTimeMs, isFair ? after.leadTimeMs : null);
  }

  read(): Saving {
    const leadTimeShare = this.leadTime.estimate();
    return {
      ...this.doubling,
      savedShare: this.metHorizon ? leadTimeShare : this.elapsedTime.estimate(),
      leadTimeShare,
    };
  }
}

/** The largest saving first, and those that are unknown last. */
export function ranked(savings: readonly Saving[]): Saving[] {
  const size = (share: Estimate | null): number => share?.mean ?? -Number.MAX_VALUE;
  return [...savings].sort(
    (a, b) => size(b.savedShare) - size(a.savedShare) || size(b.leadTimeShare) - size(a.leadTimeShare),
  );
}
