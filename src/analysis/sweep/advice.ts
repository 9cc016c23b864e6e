import { at } from "../../common";
import type { ContentionTally } from "./contention-tally";
import type { Axis, Design } from "./design";
import { type Estimate, PairedTally } from "./estimate";
import { finishedOf, isAveraged, leadTimeOf, type RunSample } from "./run-sample";
import type { Settings } from "./runs-task";

/** A change helps if it improves some measure by more than this share. */
export const LEAST_GAIN = 0.05;

/** A capacity starves a work type if the largest gains this share of that type's lead time or finished Work. */
const STARVING_GAIN = 0.5;

/** What the largest capacity tried gains over this one, as shares: 0.2 is 20% better. */
export interface SweepGain {
  readonly capacity: number;
  /** These two are null if any run with this capacity got stuck or met a limit. */
  readonly elapsedTime: Estimate | null;
  readonly leadTime: Estimate | null;
  readonly finishedWork: Estimate | null;
  /** Runs that are neither stuck nor stopped by a limit. */
  readonly averagedRuns: Estimate | null;
  /** Those that take over twice as long with this capacity, or of which under half as much finishes. */
  readonly starvedWorkTypes: readonly string[];
}

/** How much of one pool is enough, with every other varied pool at its largest, and the other settings as given. */
export interface SweepAdvice extends Omit<Settings, "capacities"> {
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
  private readonly types: readonly { name: string; leadTime: PairedTally; finished: PairedTally }[];

  constructor(
    private readonly capacity: number,
    readonly pointIndex: number,
    typeNames: readonly string[],
  ) {
    this.types = typeNames.map((name) => ({ name, leadTime: new PairedTally(), finished: new PairedTally() }));
  }

  add(smaller: RunSample, largest: RunSample): void {
    const elapsedMs = (sample: RunSample): number | null => (isAveraged(sample) ? sample.virtualElapsedMs : null);
    this.averagedRuns.add(Number(isAveraged(largest)), Number(isAveraged(smaller)));
    this.elapsedTime.add(elapsedMs(smaller), elapsedMs(largest));
    this.leadTime.add(leadTimeOf(smaller), leadTimeOf(largest));
    this.finishedWork.add(finishedOf(largest), finishedOf(smaller));
    for (const [index, { leadTime, finished }] of this.types.entries()) {
      const [before, after] = [at(smaller.workTypes, index), at(largest.workTypes, index)];
      leadTime.add(before.leadTimeMs.mean, after.leadTimeMs.mean);
      finished.add(after.finished, before.finished);
    }
  }

  read(): SweepGain {
    const isStarving = (gain: PairedTally): boolean => (gain.estimate()?.mean ?? 0) > STARVING_GAIN;
    const starved = this.types.filter(({ leadTime, finished }) => isStarving(leadTime) || isStarving(finished));
    return {
      capacity: this.capacity,
      elapsedTime: this.elapsedTime.estimate(),
      leadTime: this.leadTime.estimate(),
      finishedWork: this.finishedWork.estimate(),
      averagedRuns: this.averagedRuns.estimate(),
      starvedWorkTypes: starved.map(({ name }) => name),
    };
  }
}

/** The index of the least capacity from which on no gain is worth having, judged at one end of the intervals. */
function firstEnough(gains: readonly SweepGain[], end: keyof Estimate): number {
  const fallsShort = ({ elapsedTime, leadTime, finishedWork, averagedRuns, starvedWorkTypes }: SweepGain): boolean =>
    starvedWorkTypes.length > 0 ||
    (averagedRuns?.mean ?? 0) > 0 ||
    [elapsedTime, leadTime, finishedWork].some((gain) => gain !== null && gain[end] > LEAST_GAIN);
  return gains.findLastIndex(fallsShort) + 1;
}

/**
 * Compares each capacity of a pool with the largest, seed by seed. Neighbours would mislead: many small steps can add
 * up, and a claim of two units gains nothing from a third.
 */
export class AdviceTally {
  private readonly gains: readonly GainTally[];
  private readonly settings: Settings;

  /** `strideOfAxis` points lie between two capacities of the pool, and the largest is at `largestIndex`. */
  private constructor(
    private readonly axis: Axis,
    readonly largestIndex: number,
    strideOfAxis: number,
    { points, models }: Design,
  ) {
    const typeNames = [...at(models, largestIndex).net.workTypes.keys()];
    const smaller = axis.values.slice(0, -1);
    this.settings = at(points, largestIndex);
    this.gains = smaller.map(
      (capacity, step) => new GainTally(capacity, largestIndex - (smaller.length - step) * strideOfAxis, typeNames),
    );
  }

  /** One for each pool with two capacities or more, at each combination of the other settings. */
  static allOf(design: Design): AdviceTally[] {
    const { pools, points } = design;
    const sizeOf = (axes: readonly Axis[]): number => axes.reduce((size, { values }) => size * values.length, 1);
    return [...points.keys()]
      .filter((index) => (index + 1) % sizeOf(pools) === 0)
      .flatMap((largest) =>
        pools.flatMap((axis, index) =>
          axis.values.length > 1 ? new AdviceTally(axis, largest, sizeOf(pools.slice(index + 1)), design) : [],
        ),
      );
  }

  /** `samples` are one seed's, by point. */
  add(samples: readonly RunSample[]): void {
    for (const gain of this.gains) gain.add(at(samples, gain.pointIndex), at(samples, this.largestIndex));
  }

  /** `largest` is the use of the pools at the largest point, and `bottleneck` what holds it back. */
  read(
    largest: ContentionTally,
    bottleneck: { resource: string | null; quota?: string; calendar?: string; schedule?: string } | null,
    hasIntervals: boolean,
  ): SweepAdvice {
    const { name: pool, values: capacities } = this.axis;
    const { capacities: _, ...others } = this.settings;
    const gains = this.gains.map((gain) => gain.read());
    const index = firstEnough(gains, "mean");
    const enough = at(capacities, index);
    // Capacities that lie close together differ little, however short the pool is.
    const isTooNarrow = bottleneck?.resource === pool && at(capacities, gains.length) < 2 * enough;
    const stillQueues = index === gains.length && largest.queuedPools().includes(pool);
    // Work that a quota, a calendar or a schedule holds back goes unserved with any capacity.
    const starves =
      (bottleneck?.quota ?? bottleneck?.calendar ?? bottleneck?.schedule) === undefined && largest.starvesAny(pool);
    return {
      resource: pool,
      ...others,
      enough: isTooNarrow || stillQueues || starves ? null : enough,
      isSettled: hasIntervals && firstEnough(gains, "low") === firstEnough(gains, "high"),
      gains,
    };
  }
}
