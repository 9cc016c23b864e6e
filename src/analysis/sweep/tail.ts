/** What half, 9 in 10 and 19 in 20 of the runs stay within (nearest rank). Null where too few runs ended to know. */
export interface Tail {
  readonly p50: number | null;
  readonly p90: number | null;
  readonly p95: number | null;
}

export const UNKNOWN_TAIL: Tail = Object.freeze({ p50: null, p90: null, p95: null });

/** Keeps one number a run. */
export class TailTally {
  readonly #values: number[] = [];

  /** Infinity stands for a run that never got there. */
  add(value: number): void {
    this.#values.push(value);
  }

  read(): Tail {
    const sorted = Float64Array.from(this.#values).sort();
    const percentile = (percent: number): number | null => {
      const value = sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? Infinity;
      return value === Infinity ? null : value;
    };
    return { p50: percentile(50), p90: percentile(90), p95: percentile(95) };
  }
}
