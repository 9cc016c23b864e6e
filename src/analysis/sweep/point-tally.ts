import { at } from "../../common";
import type { Net } from "../../model";
import type { Ending } from "../summary/summary";
import { ContentionTally, type SweepBottleneck, type SweepResource } from "./contention-tally";
import { type Estimate, exactly, MeanTally, wilson } from "./estimate";
import { type Capacities, finishedWork, isAveraged, type RunSample } from "./task";

export interface SweepWorkType {
  readonly name: string;
  readonly finished: Estimate | null;
  readonly unfinished: Estimate | null;
  /** Of each run's mean, over the runs that finished any. */
  readonly leadTimeMs: Estimate | null;
  /** Of each run's 95th percentile. */
  readonly p95LeadTimeMs: Estimate | null;
}

/** One combination of capacities. The shares are over all its runs; the rest over `averagedRuns`, or null if none. */
export interface SweepPoint {
  /** Of the varied pools. */
  readonly capacities: Capacities;
  readonly runs: number;
  readonly endings: Readonly<Record<Ending, number>>;
  /** Those that finished or reached the horizon. */
  readonly averagedRuns: number;
  /** Those for which `run` would exit 1. */
  readonly problemRuns: number;
  /** The seed of the first of them. */
  readonly problemSeed?: string;
  /** The share of a run's Work that failed or was unroutable. */
  readonly failedShare: Estimate;
  /** The share of the runs that got stuck. */
  readonly stuckShare: Estimate;
  readonly virtualElapsedMs: Estimate | null;
  readonly cost: Estimate | null;
  /** Work of all types. */
  readonly finished: Estimate | null;
  readonly unfinished: Estimate | null;
  readonly leadTimeMs: Estimate | null;
  readonly workTypes: readonly SweepWorkType[];
  readonly resources: readonly SweepResource[];
  readonly bottleneck: SweepBottleneck | null;
}

class WorkTypeTally {
  private readonly finished = new MeanTally();
  private readonly unfinished = new MeanTally();
  private readonly leadTimeMs = new MeanTally();
  private readonly p95LeadTimeMs = new MeanTally();

  constructor(private readonly name: string) {}

  add({ finished, unfinished, leadTimeMs }: RunSample["workTypes"][number]): void {
    this.finished.add(finished);
    this.unfinished.add(unfinished);
    if (finished === 0) return;
    this.leadTimeMs.add(leadTimeMs.mean);
    this.p95LeadTimeMs.add(leadTimeMs.p95);
  }

  read(): SweepWorkType {
    return {
      name: this.name,
      finished: this.finished.estimate(),
      unfinished: this.unfinished.estimate(),
      leadTimeMs: this.leadTimeMs.estimate(),
      p95LeadTimeMs: this.p95LeadTimeMs.estimate(),
    };
  }
}

/** Folds the runs of one point, and keeps none of them. */
export class PointTally {
  readonly pools: ContentionTally;
  private readonly endings: Record<Ending, number> = { finished: 0, horizon: 0, stuck: 0, limit: 0 };
  private readonly failedShare = new MeanTally();
  private readonly virtualElapsedMs = new MeanTally();
  private readonly cost = new MeanTally();
  private readonly finished = new MeanTally();
  private readonly unfinished = new MeanTally();
  private readonly leadTimeMs = new MeanTally();
  private readonly workTypes: readonly WorkTypeTally[];
  private runs = 0;
  private problemRuns = 0;
  private problemSeed: string | undefined;

  /** `net` has this point's capacities. */
  constructor(
    private readonly capacities: Capacities,
    net: Net,
  ) {
    this.pools = new ContentionTally(net);
    this.workTypes = [...net.workTypes.keys()].map((name) => new WorkTypeTally(name));
  }

  /** Whether any two runs differed in a total. */
  get varies(): boolean {
    const tallies = [this.failedShare, this.virtualElapsedMs, this.cost, this.finished, this.leadTimeMs];
    return tallies.some(({ varies }) => varies) || !Object.values(this.endings).includes(this.runs);
  }

  add(sample: RunSample): void {
    this.runs++;
    this.endings[sample.status]++;
    if (sample.hasProblem) {
      this.problemRuns++;
      this.problemSeed ??= sample.seed;
    }
    // Failures are what most often gets a run stuck, so leaving such runs out here would hide them.
    const { terminal, failed, parked, unfinished } = sample.work;
    const workCount = terminal + failed + parked + unfinished + sample.unroutable;
    if (workCount > 0) this.failedShare.add((failed + sample.unroutable) / workCount);
    if (isAveraged(sample)) this.average(sample);
  }

  /** Without draws there is no chance for an interval to allow for. */
  read(hasDraws: boolean): SweepPoint {
    const { runs, endings, problemSeed, failedShare } = this;
    return {
      capacities: this.capacities,
      runs,
      endings,
      averagedRuns: this.virtualElapsedMs.count,
      problemRuns: this.problemRuns,
      ...(problemSeed !== undefined && { problemSeed }),
      failedShare: hasDraws ? failedShare.shareEstimate() : exactly(failedShare.mean),
      stuckShare: hasDraws ? wilson(endings.stuck / runs, runs) : exactly(endings.stuck / runs),
      virtualElapsedMs: this.virtualElapsedMs.estimate(),
      cost: this.cost.estimate(),
      finished: this.finished.estimate(),
      unfinished: this.unfinished.estimate(),
      leadTimeMs: this.leadTimeMs.estimate(),
      workTypes: this.workTypes.map((type) => type.read()),
      resources: this.pools.resources(),
      bottleneck: this.pools.bottleneck(),
    };
  }

  private average(sample: RunSample): void {
    const { count, leadTimeMs } = finishedWork(sample);
    this.virtualElapsedMs.add(sample.virtualElapsedMs);
    this.cost.add(sample.cost);
    this.finished.add(count);
    this.unfinished.add(sample.work.unfinished);
    if (leadTimeMs !== undefined) this.leadTimeMs.add(leadTimeMs);
    for (const [index, type] of this.workTypes.entries()) type.add(at(sample.workTypes, index));
    this.pools.add(sample);
  }
}
