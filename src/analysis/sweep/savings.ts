import { getOwn } from "../../common";
import type { Net } from "../../model";
import type { Allowance } from "./allowances";
import { type Estimate, PairedTally } from "./estimate";
import { finishedOf, type RunSample } from "./run-sample";
import type { Settings, Trial } from "./runs-task";
import type { Quickening } from "./schedules";

/** A workstation twice as fast, a pool twice as large, a schedule twice as often, or no quota or calendar for some. */
export type Relief = { readonly name: string } & ({ readonly kind: "workstation" | "pool" } | Allowance | Quickening);

/** What a relief saves, on the same seeds. A share is null if a run stops short in a way that its twin does not. */
export interface Saving {
  readonly kind: Relief["kind"];
  /** With a quota or a calendar, whose it is. It lists them where all were lifted at once. */
  readonly name: string;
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

export function relieved(settings: Settings, { pools }: Net, relief: Relief): Trial {
  if ("owners" in relief) return { ...settings, lifted: relief };
  if (relief.kind === "schedule") return { ...settings, quickening: relief };
  const { kind, name } = relief;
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

  constructor(private readonly relief: Relief) {}

  add(before: Timing, after: Timing): void {
    const isFair = areComparable(before, after);
    this.metHorizon ||= before.status === "horizon" || after.status === "horizon";
    this.elapsedTime.add(before.virtualElapsedMs, isFair ? after.virtualElapsedMs : null);
    this.leadTime.add(before.leadTimeMs, isFair ? after.leadTimeMs : null);
  }

  read(): Saving {
    const leadTimeShare = this.leadTime.estimate();
    return {
      kind: this.relief.kind,
      name: this.relief.name,
      savedShare: this.metHorizon ? leadTimeShare : this.elapsedTime.estimate(),
      leadTimeShare,
    };
  }
}

/** The largest saving first, and those that are unknown last. */
export function ranked<One extends Saving>(savings: readonly One[]): One[] {
  const size = (share: Estimate | null): number => share?.mean ?? -Number.MAX_VALUE;
  return [...savings].sort(
    (a, b) => size(b.savedShare) - size(a.savedShare) || size(b.leadTimeShare) - size(a.leadTimeShare),
  );
}
