import { at } from "../../src/common";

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

/** Where a percentile was last found. It moves little from one read to the next, so the search starts there. */
interface Cursor {
  readonly percent: number;
  index: number;
  /** The count of the buckets before `index`. */
  below: number;
}

const cursorsAtStart = (): readonly [Cursor, Cursor] => [
  { percent: 50, index: 0, below: 0 },
  { percent: 95, index: 0, below: 0 },
];

/** Three significant digits, so 900 buckets a decade. `Math.log` is avoided because engines disagree about it. */
function coarsen(value: number): number {
  let unit = 1;
  while (value >= 1000 * unit) unit *= 10;
  return Math.round(value / unit) * unit;
}

/** Counts durations in bounded memory. Unlike a streaming sketch, it can take a value back. */
export class SpreadTally {
  private readonly byValue = new Map<number, Bucket>();
  /** In order of value. */
  private buckets: Bucket[] = [];
  private cursors = cursorsAtStart();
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
    const [median, high] = this.cursors;
    this.spread ??= Object.freeze({ mean: this.sum / this.count, p50: this.seek(median), p95: this.seek(high) });
    return this.spread;
  }

  private change(value: number, times: number): void {
    this.spread = undefined;
    this.count += times;
    this.sum += value * times;
    const bucket = this.bucketOf(value);
    bucket.count += times;
    for (const cursor of this.cursors) if (bucket.value < at(this.buckets, cursor.index).value) cursor.below += times;
    if (!this.isCoarse && this.buckets.length > MAX_EXACT_VALUES) this.mergeBuckets();
  }

  private bucketOf(exact: number): Bucket {
    const value = this.isCoarse ? coarsen(exact) : exact;
    let bucket = this.byValue.get(value);
    if (!bucket) {
      bucket = { value, count: 0 };
      this.byValue.set(value, bucket);
      this.insert(bucket);
    }
    return bucket;
  }

  private insert(bucket: Bucket): void {
    let low = 0;
    for (let high = this.buckets.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (at(this.buckets, middle).value < bucket.value) low = middle + 1;
      else high = middle;
    }
    for (const cursor of this.cursors) if (low < cursor.index) cursor.index++;
    this.buckets.splice(low, 0, bucket);
  }

  private mergeBuckets(): void {
    const exact = this.buckets;
    this.isCoarse = true;
    this.buckets = [];
    this.cursors = cursorsAtStart();
    this.byValue.clear();
    for (const { value, count } of exact) this.bucketOf(value).count += count;
  }

  private seek(cursor: Cursor): number {
    const rank = Math.ceil((this.count * cursor.percent) / 100);
    while (cursor.below >= rank) cursor.below -= at(this.buckets, --cursor.index).count;
    while (cursor.below + at(this.buckets, cursor.index).count < rank) {
      cursor.below += at(this.buckets, cursor.index++).count;
    }
    return at(this.buckets, cursor.index).value;
  }
}
