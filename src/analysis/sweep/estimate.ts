/** A mean over runs, and its 95% confidence interval. */
export interface Estimate {
  readonly mean: number;
  readonly low: number;
  readonly high: number;
}

const Z_975 = 1.959963984540054;

/** For 1 to 7 degrees of freedom, where the series below is too coarse. */
const T_975 = [12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624];

/** The 97.5th percentile of Student's t, to four decimals (Abramowitz and Stegun, 26.7.5). */
export function studentT975(degreesOfFreedom: number): number {
  const square = Z_975 * Z_975;
  const terms = [
    (square + 1) / 4,
    ((5 * square + 16) * square + 3) / 96,
    (((3 * square + 19) * square + 17) * square - 15) / 384,
    ((((79 * square + 776) * square + 1482) * square - 1920) * square - 945) / 92_160,
  ];
  const series = terms.reduceRight((rest, term) => (rest + term) / degreesOfFreedom, 0);
  return T_975[degreesOfFreedom - 1] ?? Z_975 * (1 + series);
}

export function exactly(mean: number): Estimate {
  return { mean, low: mean, high: mean };
}

function student(mean: number, varianceOfMean: number, count: number): Estimate {
  const margin = varianceOfMean > 0 ? studentT975(count - 1) * Math.sqrt(varianceOfMean) : 0;
  return { mean, low: mean - margin, high: mean + margin };
}

/** Wilson's interval, which stays within 0 and 1 and keeps a width when nothing was seen. */
export function wilson(share: number, trials: number, critical = Z_975): Estimate {
  const weight = (critical * critical) / trials;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * share * (1 - share) + (weight * weight) / 4) / (1 + weight);
  return { mean: share, low: share === 0 ? 0 : centre - margin, high: share === 1 ? 1 : centre + margin };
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
  estimate(most = Infinity): Estimate | null {
    if (this.count === 0) return null;
    const { mean, low, high } = student(this.mean, this.varianceOfMean, this.count);
    return { mean, low: Math.max(0, low), high: Math.min(Math.max(most, mean), high) };
  }

  /**
   * For values that are each a share of one run's items. Items of a run may fail together, so Wilson's interval gets
   * the number of independent trials that the spread between runs is worth (Kish), and not the number of items.
   */
  shareEstimate(): Estimate {
    const { count, mean } = this;
    if (this.varies) return wilson(mean, (mean * (1 - mean)) / this.varianceOfMean, studentT975(count - 1));
    return count > 0 && (mean === 0 || mean === 1) ? wilson(mean, count) : exactly(mean);
  }
}

/** How far one mean lies below another, from pairs of values. The luck that a pair shares drops out. */
export class PairedTally {
  private readonly greater = new MeanTally();
  private readonly lesser = new MeanTally();
  private readonly differences = new MeanTally();

  /** A pair that lacks a value is left out. */
  add(greater: number | undefined, lesser: number | undefined): void {
    if (greater === undefined || lesser === undefined) return;
    this.greater.add(greater);
    this.lesser.add(lesser);
    this.differences.add(greater - lesser);
  }

  get count(): number {
    return this.differences.count;
  }

  /** As a share of the first mean, with the delta method's interval for a ratio. Null if there is no such share. */
  estimate(): Estimate | null {
    const { greater, lesser, differences, count } = this;
    if (greater.mean === 0) return count > 0 && lesser.mean === 0 ? exactly(0) : null;
    const share = differences.mean / greater.mean;
    // The variance of `difference - share * greater`, with the covariance written in terms of the three variances.
    const variance =
      (1 - share) * (differences.varianceOfMean - share * greater.varianceOfMean) + share * lesser.varianceOfMean;
    return student(share, variance / (greater.mean * greater.mean), count);
  }
}
