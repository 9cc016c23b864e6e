import { type Estimate, PairedShareTally, PairedTally } from "../sweep/estimate";
import type { Plan } from "../sweep/plan";
import { keepsBudget, keepsDeadline, undecided } from "../sweep/run-row";
import {
  elapsedOf,
  failedShareOf,
  finishedOf,
  leadTimeOf,
  type RunSample,
  sentLeadTimeOf,
  spentOf,
} from "../sweep/run-sample";

/** Other less base, over pairs of runs with one seed. A figure is null if it is on either side. */
export interface Difference {
  readonly virtualElapsedMs: Estimate | null;
  readonly cost: Estimate | null;
  readonly leadTimeMs: Estimate | null;
  readonly sentLeadTimeMs: Estimate | null;
  readonly finished: Estimate | null;
  readonly failedShare: Estimate | null;
  readonly stuckShare: Estimate;
  readonly withinDeadline?: Estimate | null;
  readonly withinBudget?: Estimate | null;
}

export class DifferenceTally {
  private readonly virtualElapsedMs = new PairedTally();
  private readonly cost = new PairedTally();
  private readonly leadTimeMs = new PairedTally();
  private readonly sentLeadTimeMs = new PairedTally();
  private readonly finished = new PairedTally();
  private readonly failedShare = new PairedTally();
  private readonly stuckShare = new PairedShareTally();
  private readonly withinDeadline = new PairedShareTally();
  private readonly withinBudget = new PairedShareTally();
  private readonly isKnown = { deadline: true, budget: true };

  constructor(private readonly plan: Plan) {}

  add(base: RunSample, other: RunSample): void {
    const { plan } = this;
    // The length of a period, less the time to an end, would say nothing.
    this.virtualElapsedMs.add(elapsedOf(other), base.status === other.status ? elapsedOf(base) : null);
    for (const sample of [base, other]) {
      const open = undecided(sample, plan);
      this.isKnown.deadline &&= !open.deadline;
      this.isKnown.budget &&= sample.isPriced && !open.budget;
    }
    this.cost.add(spentOf(other), spentOf(base));
    this.leadTimeMs.add(leadTimeOf(other), leadTimeOf(base));
    this.sentLeadTimeMs.add(sentLeadTimeOf(other), sentLeadTimeOf(base));
    this.finished.add(finishedOf(other), finishedOf(base));
    this.failedShare.add(failedShareOf(other) ?? 0, failedShareOf(base) ?? 0);
    this.stuckShare.add(other.status === "stuck", base.status === "stuck");
    this.withinDeadline.add(keepsDeadline(other, plan), keepsDeadline(base, plan));
    this.withinBudget.add(keepsBudget(other, plan), keepsBudget(base, plan));
  }

  read(): Difference {
    const { hasDraws, deadlineMs, budget } = this.plan;
    return {
      virtualElapsedMs: this.virtualElapsedMs.difference(),
      cost: this.cost.difference(),
      leadTimeMs: this.leadTimeMs.difference(),
      sentLeadTimeMs: this.sentLeadTimeMs.difference(),
      finished: this.finished.difference(),
      failedShare: this.failedShare.difference(),
      stuckShare: this.stuckShare.difference(hasDraws),
      ...(deadlineMs !== undefined && {
        withinDeadline: this.isKnown.deadline ? this.withinDeadline.difference(hasDraws) : null,
      }),
      ...(budget !== undefined && {
        withinBudget: this.isKnown.budget ? this.withinBudget.difference(hasDraws) : null,
      }),
    };
  }
}
