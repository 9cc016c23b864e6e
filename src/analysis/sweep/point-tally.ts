import { at } from "../../common";
import type { Net } from "../../model";
import type { Ending } from "../summary/summary";
import { ContentionTally, type SweepResource } from "./contention-tally";
import { type Estimate, exactly, MeanTally, MeasureTally, shareOfRuns } from "./estimate";
import type { Plan } from "./plan";
import { keepsBudget, keepsDeadline, undecided } from "./run-row";
import {
  doneMsOf,
  elapsedOf,
  failedShareOf,
  finishedOf,
  leadTimeOf,
  type RunSample,
  sentLeadTimeOf,
  spentOf,
  typeLeadTimeOf,
  wholeCostOf,
} from "./run-sample";
import { type Tail, TailTally, UNKNOWN_TAIL } from "./tail";

export interface SweepWorkType {
  readonly name: string;
  readonly finished: Estimate | null;
  readonly unfinished: Estimate | null;
  /** Of each run's mean, over the runs that had any. */
  readonly leadTimeMs: Estimate | null;
  /** Of each run's 95th percentile. */
  readonly p95LeadTimeMs: Estimate | null;
}

type NullableFigure = "virtualElapsedMs" | "cost" | "leadTimeMs";

/** Many runs of one Factory and scenario. A figure stands for all of them, or is null. */
export interface Point {
  readonly runs: number;
  readonly endings: Readonly<Record<Ending, number>>;
  /** Those that finished or reached the horizon. */
  readonly averagedRuns: number;
  /** Those for which `run` would exit 1. */
  readonly problemRuns: number;
  /** The seed of the first of them. */
  readonly problemSeed?: string;
  /** The share of the Work sent in that failed or was unroutable. */
  readonly failedShare: Estimate;
  /** The share of the runs that got stuck. */
  readonly stuckShare: Estimate;
  readonly virtualElapsedMs: Estimate | null;
  /** What a run spends, whether or not it gets to its end. */
  readonly cost: Estimate | null;
  /** Of the time and the cost that it takes to get to the end. */
  readonly tails: { readonly virtualElapsedMs: Tail; readonly cost: Tail };
  /** The chance of having finished by the deadline, if one was given. `high` allows for the runs that `until` cut before it. */
  readonly withinDeadline?: Estimate;
  /** The chance of getting to the end within the budget, if one was given. Null if tokens have no price. */
  readonly withinBudget?: Estimate | null;
  /** Work of all types. */
  readonly finished: Estimate | null;
  readonly unfinished: Estimate | null;
  /** Unfinished Work counts with its age so far. */
  readonly leadTimeMs: Estimate | null;
  /** From sending Work in until all that came of it is at rest. */
  readonly sentLeadTimeMs: Estimate | null;
  /** For each of these figures that is null, the reason. */
  readonly whyNull: Readonly<Partial<Record<NullableFigure, string>>>;
  readonly workTypes: readonly SweepWorkType[];
  readonly resources: readonly SweepResource[];
}

class WorkTypeTally {
  private readonly finished = new MeanTally();
  private readonly unfinished = new MeanTally();
  private readonly leadTimeMs = new MeasureTally();
  private readonly p95LeadTimeMs = new MeasureTally();

  constructor(
    private readonly name: string,
    private readonly index: number,
  ) {}

  add(sample: RunSample): void {
    const { finished, unfinished } = at(sample.workTypes, this.index);
    this.finished.add(finished);
    this.unfinished.add(unfinished);
    this.leadTimeMs.add(typeLeadTimeOf(sample, this.index));
    this.p95LeadTimeMs.add(typeLeadTimeOf(sample, this.index, "p95"));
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

/** Folds the runs of one point, and keeps two numbers of each. */
export class PointTally {
  readonly pools: ContentionTally;
  private readonly endings: Record<Ending, number> = { finished: 0, horizon: 0, stuck: 0, limit: 0 };
  private readonly failedShare = new MeanTally();
  private readonly virtualElapsedMs = new MeasureTally();
  private readonly cost = new MeasureTally();
  private readonly leadTimeMs = new MeasureTally();
  private readonly sentLeadTimeMs = new MeasureTally();
  private readonly finished = new MeanTally();
  private readonly unfinished = new MeanTally();
  /** Of time and cost together, known or not. It tells only whether they vary. */
  private readonly totals = new MeanTally();
  private readonly tails = { virtualElapsedMs: new TailTally(), cost: new TailTally() };
  private readonly counts = {
    runs: 0,
    problem: 0,
    inTime: 0,
    inBudget: 0,
    maybeInTime: 0,
    maybeInBudget: 0,
    unpriced: 0,
  };
  private readonly workTypes: readonly WorkTypeTally[];
  private problemSeed: string | undefined;

  /** `net` has this point's capacities. */
  constructor(
    net: Net,
    private readonly plan: Pick<Plan, "hasDraws" | "deadlineMs" | "budget" | "warmUpMs">,
  ) {
    this.pools = new ContentionTally(net, plan.warmUpMs);
    this.workTypes = [...net.workTypes.keys()].map((name, index) => new WorkTypeTally(name, index));
  }

  /** Whether any two runs differed in a total. */
  get varies(): boolean {
    const tallies = [this.totals, this.failedShare, this.finished, this.leadTimeMs.known];
    return tallies.some(({ varies }) => varies) || !Object.values(this.endings).includes(this.counts.runs);
  }

  add(sample: RunSample): void {
    const { counts, plan } = this;
    counts.runs++;
    this.endings[sample.status]++;
    if (sample.hasProblem) {
      counts.problem++;
      this.problemSeed ??= sample.seed;
    }
    if (!sample.isPriced) counts.unpriced++;
    if (keepsDeadline(sample, plan)) counts.inTime++;
    if (keepsBudget(sample, plan)) counts.inBudget++;
    const open = undecided(sample, plan);
    if (open.deadline) counts.maybeInTime++;
    if (open.budget) counts.maybeInBudget++;
    const failedShare = failedShareOf(sample);
    if (failedShare !== undefined) this.failedShare.add(failedShare);
    this.virtualElapsedMs.add(elapsedOf(sample));
    this.cost.add(spentOf(sample));
    this.leadTimeMs.add(leadTimeOf(sample));
    this.sentLeadTimeMs.add(sentLeadTimeOf(sample));
    this.tails.virtualElapsedMs.add(doneMsOf(sample));
    this.tails.cost.add(wholeCostOf(sample));
    this.totals.add(sample.virtualElapsedMs + sample.cost);
    this.finished.add(finishedOf(sample));
    this.unfinished.add(sample.work.unfinished);
    for (const type of this.workTypes) type.add(sample);
    this.pools.add(sample);
  }

  read(): Point {
    const { counts, endings, problemSeed, failedShare, tails } = this;
    const { hasDraws, deadlineMs, budget } = this.plan;
    const share = (count: number): Estimate => shareOfRuns(count, counts.runs, hasDraws);
    const odds = (kept: number, maybe: number): Estimate => ({ ...share(kept), high: share(kept + maybe).high });
    return {
      runs: counts.runs,
      endings,
      averagedRuns: endings.finished + endings.horizon,
      problemRuns: counts.problem,
      ...(problemSeed !== undefined && { problemSeed }),
      failedShare: hasDraws ? failedShare.shareEstimate() : exactly(failedShare.mean),
      stuckShare: share(endings.stuck),
      virtualElapsedMs: this.virtualElapsedMs.estimate(),
      cost: this.cost.estimate(),
      tails: {
        virtualElapsedMs: tails.virtualElapsedMs.read(),
        cost: counts.unpriced > 0 ? UNKNOWN_TAIL : tails.cost.read(),
      },
      ...(deadlineMs !== undefined && { withinDeadline: odds(counts.inTime, counts.maybeInTime) }),
      ...(budget !== undefined && {
        withinBudget: counts.unpriced > 0 ? null : odds(counts.inBudget, counts.maybeInBudget),
      }),
      finished: this.finished.estimate(),
      unfinished: this.unfinished.estimate(),
      leadTimeMs: this.leadTimeMs.estimate(),
      sentLeadTimeMs: this.sentLeadTimeMs.estimate(),
      whyNull: this.whyNull(),
      workTypes: this.workTypes.map((type) => type.read()),
      resources: this.pools.resources(),
    };
  }

  private whyNull(): Point["whyNull"] {
    const { stuck, limit } = this.endings;
    const cutShort = this.virtualElapsedMs.unknownCount - stuck - limit;
    const some = (count: number, what: string): string[] =>
      count > 0 ? [`${count} of ${this.counts.runs} runs ${what}`] : [];
    const stopped = some(limit, "met a limit");
    const broken = [...some(stuck, "got stuck"), ...stopped];
    const causes: Record<NullableFigure, string[]> = {
      virtualElapsedMs: [...broken, ...some(cutShort, "reached until before their end")],
      cost: [...stopped, ...some(this.counts.unpriced, "used tokens that have no price")],
      leadTimeMs: broken.length > 0 || this.leadTimeMs.known.count > 0 ? broken : ["No run had Work to time"],
    };
    const given = Object.entries(causes).filter(([, reasons]) => reasons.length > 0);
    return Object.fromEntries(given.map(([figure, reasons]) => [figure, `${reasons.join(", and ")}.`]));
  }
}
