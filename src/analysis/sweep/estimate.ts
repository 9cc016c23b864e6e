import jStat from "jstat";

/** A mean over runs, and its 95% confidence interval. */
export interface Estimate {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
}

/** One run's value of a figure. Null if the run does not tell it; undefined if the run had nothing to measure. */
export type Measure = number | null | undefined;

/** What lies outside a 95% interval, and what lies below its upper end. */
const ALPHA = 0.05;
const UPPER_END = 1 - ALPHA / 2;

function normalCritical(): number {
  return jStat.normal.inv(UPPER_END, 0, 1);
}

function studentCritical(count: number): number {
  return jStat.studentt.inv(UPPER_END, count - 1);
}

export function exactly(mean: number): Estimate {
  return { mean, low: mean, high: mean };
}

function student(mean: number, varianceOfMean: number, count: number): Estimate {
  if (!(varianceOfMean > 0)) return exactly(mean);
  const [low, high] = jStat.tci(mean, ALPHA, Math.sqrt(varianceOfMean * count), count);
  return { mean, low, high };
}

/** Wilson's interval, which stays within 0 and 1 and keeps a width when nothing was seen. */
export function wilson(share: number, trials: number, critical = normalCritical()): Estimate {
  const weight = (critical * critical) / trials;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * share * (1 - share) + (weight * weight) / 4) / (1 + weight);
  return { mean: share, low: share === 0 ? 0 : centre - margin, high: share === 1 ? 1 : centre + margin };
}

/** The share of the runs of which something holds. Without draws there is no chance to allow for. */
export function shareOfRuns(count: number, runs: number, hasDraws: boolean): Estimate {
  return hasDraws ? wilson(count / runs, runs) : exactly(count / runs);
}

/** A running mean and variance (Welford), in constant memory. The order of the values decides the last bits. */
export class MeanTally {
  count = 0;
  mean = 0;
  private squares = 0;

  add(value: number): void {
    const gap = value - this.mean;
    this.count++;
    this.mean += gap / this.count;
    this.squares += gap * (value - this.mean);
  }

  get varies(): boolean {
    return this.squares > 0;
  }

  get varianceOfMean(): number {
    return this.varies ? this.squares / (this.count - 1) / this.count : 0;
  }

  /** Student's interval, cut to the values that are possible. Null if there were no values. */
  estimate(least = 0, most = Infinity): Estimate | null {
    if (this.count === 0) return null;
    const { mean, low, high } = student(this.mean, this.varianceOfMean, this.count);
    return { mean, low: Math.max(least, low), high: Math.min(Math.max(most, mean), high) };
  }

  /**
   * For values that are each a share of one run's items. Items of a run may fail together, so Wilson's interval gets
   * the number of independent trials that the spread between runs is worth (Kish), and not the number of items.
   */
  shareEstimate(): Estimate {
    const { count, mean } = this;
    if (this.varies) return wilson(mean, (mean * (1 - mean)) / this.varianceOfMean, studentCritical(count));
    return count > 0 && (mean === 0 || mean === 1) ? wilson(mean, count) : exactly(mean);
  }
}

/** A mean that stands for all the runs, or else is null. */
export class MeasureTally {
  readonly known = new MeanTally();
  unknownCount = 0;

  add(value: Measure): void {
    if (value === null) this.unknownCount++;
    else if (value !== undefined) this.known.add(value);
  }

  estimate(): Estimate | null {
    return this.unknownCount > 0 ? null : this.known.estimate();
  }
}

/** How far one mean lies below another, from pairs of values. The luck that a pair shares drops out. */
export class PairedTally {
  private readonly greater = new MeanTally();
  private readonly lesser = new MeanTally();
  private readonly differences = new MeanTally();
  private isKnown = true;

  /** A pair in which neither has anything to measure is left out. One unknown value leaves the whole unknown. */
  add(greater: Measure, lesser: Measure): void {
    if (greater === undefined && lesser === undefined) return;
    if (typeof greater !== "number" || typeof lesser !== "number") {
      this.isKnown = false;
      return;
    }
    this.greater.add(greater);
    this.lesser.add(lesser);
    this.differences.add(greater - lesser);
  }

  get count(): number {
    return this.differences.count;
  }

  /** The first less the second. */
  difference(): Estimate | null {
    return this.isKnown ? this.differences.estimate(-Infinity) : null;
  }

  /** As a share of the first mean, with the delta method's interval for a ratio. Null if there is no such share. */
  estimate(): Estimate | null {
    const { greater, lesser, differences, count } = this;
    if (!this.isKnown) return null;
    if (greater.mean === 0) return count > 0 && lesser.mean === 0 ? exactly(0) : null;
    const share = differences.mean / greater.mean;
    // The variance of `difference - share * greater`, with the covariance written in terms of the three variances.
    const variance =
      (1 - share) * (differences.varianceOfMean - share * greater.varianceOfMean) + share * lesser.varianceOfMean;
    return student(share, variance / (greater.mean * greater.mean), count);
  }
}

/** How much more often something holds of the first run of a pair than of the second. */
export class PairedShareTally {
  private pairs = 0;
  private onlyFirst = 0;
  private onlySecond = 0;

  add(first = false, second = false): void {
    this.pairs++;
    if (first && !second) this.onlyFirst++;
    if (second && !first) this.onlySecond++;
  }

  /** Bonett and Price's interval, which adds one pair of each kind, and so keeps a width when no pair differed. */
  difference(hasDraws: boolean): Estimate {
    const mean = (this.onlyFirst - this.onlySecond) / this.pairs;
    if (!hasDraws) return exactly(mean);
    const count = this.pairs + 2;
    const [first, second] = [(this.onlyFirst + 1) / count, (this.onlySecond + 1) / count];
    const margin = normalCritical() * Math.sqrt((first + second - (first - second) ** 2) / count);
    return { mean, low: Math.max(-1, first - second - margin), high: Math.min(1, first - second + margin) };
  }
}
