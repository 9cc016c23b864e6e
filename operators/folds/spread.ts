import { at } from "../../src/common";

/** The mean, median and 95th percentile (nearest rank) of some durations. All 0 when there are none. */
export interface Spread {
  readonly mean: number;
  readonly p50: number;
  readonly p95: number;
}

/** Percentiles are exact up to this many distinct values, and within 0.5% past it. The mean is always exact. */
export const MAX_EXACT_VALUES = 10_000;

export const NO_VALUES: Spread = Object.freeze({ mean: 0, p50: 0, p95: 0 });

/** The nearest rank, from 1, of the median (0) or the 95th percentile (1). */
export function rankOf(percentile: 0 | 1, count: number): number {
  return Math.ceil((count * (percentile === 0 ? 50 : 95)) / 100);
}

/** Where a percentile was last found. It moves little from one read to the next, so the search starts there. */
interface Cursor {
  index: number;
  /** The count of the values before `index`. */
  below: number;
}

const cursorsAtStart = (): readonly [Cursor, Cursor] => [
  { index: 0, below: 0 },
  { index: 0, below: 0 },
];

/** Three significant digits, so 900 buckets a decade. `Math.log` is avoided because engines disagree about it. */
function coarsen(value: number): number {
  let unit = 1;
  while (value >= 1000 * unit) unit *= 10;
  return Math.round(value / unit) * unit;
}

/** Counts durations in bounded memory. Unlike a streaming sketch, it can take a value back. */
export class SpreadTally {
  /** The distinct values in order, and how many there are of each. */
  private values: number[] = [];
  private counts: number[] = [];
  /** Added, but not among those yet: sorting many at once is cheaper than placing each. */
  private unsorted: number[] = [];
  private cursors = cursorsAtStart();
  private isCoarse = false;
  private spread: Spread | undefined;
  count = 0;
  sum = 0;

  add(value: number): void {
    this.total(value, 1);
    if (this.unsorted.push(value) >= MAX_EXACT_VALUES) this.sort();
  }

  /** Takes back a value that was added. */
  remove(value: number): void {
    this.total(value, -1);
    this.place(value, -1);
  }

  /** The same object until a value is added or removed. */
  read(): Spread {
    if (this.count === 0) return NO_VALUES;
    this.spread ??= Object.freeze({
      mean: this.sum / this.count,
      p50: this.valueAt(rankOf(0, this.count), 0),
      p95: this.valueAt(rankOf(1, this.count), 1),
    });
    return this.spread;
  }

  /** By rank, from 1. It is quick near the rank that was last asked for with the same `percentile`. */
  valueAt(rank: number, percentile: 0 | 1): number {
    if (this.unsorted.length > 0) this.sort();
    const cursor = this.cursors[percentile];
    while (cursor.below >= rank) cursor.below -= at(this.counts, --cursor.index);
    while (cursor.below + at(this.counts, cursor.index) < rank) cursor.below += at(this.counts, cursor.index++);
    return at(this.values, cursor.index);
  }

  private total(value: number, times: number): void {
    this.spread = undefined;
    this.count += times;
    this.sum += value * times;
  }

  private sort(): void {
    const { unsorted } = this;
    this.unsorted = [];
    for (const value of unsorted.length > 1 ? new Float64Array(unsorted).sort() : unsorted) this.place(value, 1);
  }

  private place(exact: number, times: number): void {
    const { values, counts } = this;
    const value = this.isCoarse ? coarsen(exact) : exact;
    let low = value > (values.at(-1) ?? Infinity) ? values.length : 0;
    for (let high = values.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((values[middle] as number) < value) low = middle + 1;
      else high = middle;
    }
    if (low === values.length) {
      values.push(value);
      counts.push(0);
    } else if (values[low] !== value) {
      values.splice(low, 0, value);
      counts.splice(low, 0, 0);
      for (const cursor of this.cursors) if (low < cursor.index) cursor.index++;
    }
    counts[low] = (counts[low] as number) + times;
    for (const cursor of this.cursors) if (low < cursor.index) cursor.below += times;
    if (!this.isCoarse && values.length > MAX_EXACT_VALUES) this.coarsenAll();
  }

  private coarsenAll(): void {
    const { values, counts } = this;
    this.isCoarse = true;
    this.values = [];
    this.counts = [];
    this.cursors = cursorsAtStart();
    for (const [index, value] of values.entries()) this.place(value, at(counts, index));
  }
}
