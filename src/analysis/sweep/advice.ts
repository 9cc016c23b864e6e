import { at } from "../../common";
import type { ContentionTally } from "./contention-tally";
import type { Axis, Design } from "./design";
import { type Estimate, PairedTally } from "./estimate";
import { finishedWork, isAveraged, type RunSample } from "./task";

/** More capacity helps if it improves some measure by more than this share. */
export const LEAST_GAIN = 0.05;

/** What the largest capacity tried gains over this one, as shares: 0.2 is 20% better. Null where no seed has both. */
export interface SweepGain {
  readonly capacity: number;
  readonly elapsedTime: Estimate | null;
  readonly leadTime: Estimate | null;
  readonly finishedWork: Estimate | null;
  /** Runs that are neither stuck nor stopped by a limit. */
  readonly averagedRuns: Estimate | null;
}

/** How much of one pool is enough, with every other varied pool at its largest. */
export interface SweepAdvice {
  readonly resource: string;
  /** The least capacity tried past which more stops helping. Null if even the largest may be too little. */
  readonly enough: number | null;
  /** False if other values within the intervals would give another answer, so that more runs are needed. */
  readonly isSettled: boolean;
  /** For each capacity but the largest. */
  readonly gains: readonly SweepGain[];
}

class GainTally {
  private readonly elapsedTime = new PairedTally();
  private readonly leadTime = new PairedTally();
  private readonly finishedWork = new PairedTally();
  private readonly averagedRuns = new PairedTally();

  constructor(
    private readonly capacity: number,
    readonly pointIndex: number,
  ) {}

  add(smaller: RunSample, largest: RunSample): void {
    this.averagedRuns.add(Number(isAveraged(largest)), Number(isAveraged(smaller)));
    if (!isAveraged(smaller) || !isAveraged(largest)) return;
    const [before, after] = [finishedWork(smaller), finishedWork(largest)];
    this.elapsedTime.add(smaller.virtualElapsedMs, largest.virtualElapsedMs);
    this.leadTime.add(before.leadTimeMs, after.leadTimeMs);
    this.finishedWork.add(after.count, before.count);
  }

  /** One pair gives a gain, but no interval to judge it by. */
  get restsOnOnePair(): boolean {
    return this.elapsedTime.count === 1 || this.averagedRuns.count === 1;
  }

  read(): SweepGain {
    return {
      capacity: this.capacity,
      elapsedTime: this.elapsedTime.estimate(),
      leadTime: this.leadTime.estimate(),
      finishedWork: this.finishedWork.estimate(),
      averagedRuns: this.averagedRuns.estimate(),
    };
  }
}

/** The index of the least capacity from which on no gain is worth having, judged at one end of the intervals. */
function firstEnough(gains: readonly SweepGain[], end: keyof Estimate): number {
  const helps = ({ capacity: _, ...measures }: SweepGain): boolean =>
    Object.values(measures).some((gain) => gain !== null && gain[end] > LEAST_GAIN);
  return gains.findLastIndex(helps) + 1;
}

/**
 * Compares each capacity of a pool with the largest, seed by seed. Neighbours would mislead: many small steps can add
 * up, and a claim of two units gains nothing from a third.
 */
export class AdviceTally {
  private readonly gains: readonly GainTally[];
  private readonly hasDraws: boolean;

  constructor(
    private readonly axis: Axis,
    { axes, points, hasDraws }: Design,
  ) {
    this.hasDraws = hasDraws;
    const isOnAxis = (index: number): boolean =>
      axes.every(({ pool, capacities }) => pool === axis.pool || at(points, index)[pool] === capacities.at(-1));
    const indexes = [...points.keys()].filter(isOnAxis).slice(0, -1);
    this.gains = indexes.map((pointIndex, step) => new GainTally(at(axis.capacities, step), pointIndex));
  }

  /** `samples` are one seed's, by point. */
  add(samples: readonly RunSample[]): void {
    for (const gain of this.gains) gain.add(at(samples, gain.pointIndex), at(samples, samples.length - 1));
  }

  /** `largest` is the use of the pools at the last point. */
  read(largest: ContentionTally): SweepAdvice {
    const { pool, capacities } = this.axis;
    const gains = this.gains.map((gain) => gain.read());
    const index = firstEnough(gains, "mean");
    const enough = at(capacities, index);
    // Capacities that lie close together differ little, however short the pool is.
    const isTooNarrow = largest.bottleneck()?.resource === pool && at(capacities, gains.length) < 2 * enough;
    const mayNeedMore = isTooNarrow || (index === gains.length && largest.hasQueue(pool));
    const lacksIntervals = this.hasDraws && this.gains.some(({ restsOnOnePair }) => restsOnOnePair);
    return {
      resource: pool,
      enough: mayNeedMore ? null : enough,
      isSettled: !lacksIntervals && firstEnough(gains, "low") === firstEnough(gains, "high"),
      gains,
    };
  }
}
