/** The mean, median and 95th percentile (nearest rank) of some durations. All 0 when there are none. */
export interface Spread {
  readonly mean: number;
  readonly p50: number;
  readonly p95: number;
}

/** Percentiles are exact up to this many distinct values, and within 0.5% past it. The mean is always exact. */
export const MAX_EXACT_VALUES = 10_000;

const NO_VALUES: Spread = Object.freeze({ mean: 0, p50: 0, p95: 0 });

interface Bucket {
  readonly value: number;
  count: number;
}

/** Three significant digits, so 900 buckets a decade. `Math.log` is avoided because engines disagree about it. */
function coarsen(value: number): number {
  let unit = 1;
  while (value >= 1000 * unit) unit *= 10;
  return Math.round(value / unit) * unit;
}

/** Counts durations in bounded memory. Unlike a streaming sketch, it can take a value back. */
export class SpreadTally {
  private readonly byValue = new Map<number, Bucket>();
  private buckets: Bucket[] = [];
  private isSorted = true;
  private isCoarse = false;
  private count = 0;
  private sum = 0;
  private spread: Spread | undefined;

  add(value: number): void {
    this.change(value, 1);
  }

  /** Takes back a value that was added. */
  remove(value: number): void {
    this.change(value, -1);
  }

  /** The same object until a value is added or removed. */
  read(): Spread {
    if (this.count === 0) return NO_VALUES;
    this.spread ??= Object.freeze({ mean: this.sum / this.count, p50: this.percentile(50), p95: this.percentile(95) });
    return this.spread;
  }

  private change(value: number, times: number): void {
    this.spread = undefined;
    this.count += times;
    this.sum += value * times;
    this.bucketOf(value).count += times;
    if (!this.isCoarse && this.buckets.length > MAX_EXACT_VALUES) this.mergeBuckets();
  }

  private bucketOf(exact: number): Bucket {
    const value = this.isCoarse ? coarsen(exact) : exact;
    let bucket = this.byValue.get(value);
    if (!bucket) {
      bucket = { value, count: 0 };
      this.byValue.set(value, bucket);
      this.buckets.push(bucket);
      this.isSorted = false;
    }
    return bucket;
  }

  private mergeBuckets(): void {
    const exact = this.buckets;
    this.isCoarse = true;
    this.buckets = [];
    this.byValue.clear();
    for (const { value, count } of exact) this.bucketOf(value).count += count;
  }

  private percentile(percent: number): number {
    if (!this.isSorted) this.buckets.sort((a, b) => a.value - b.value);
    this.isSorted = true;
    let rank = Math.ceil((this.count * percent) / 100);
    for (const { value, count } of this.buckets) {
      rank -= count;
      if (rank <= 0) return value;
    }
    return 0;
  }
}
