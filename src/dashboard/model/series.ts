/** The last index whose key is at most `limit`, among keys that ascend. -1 if there is none. */
export function lastAtMost(length: number, keyAt: (index: number) => number, limit: number): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

interface Point {
  readonly frame: number;
  readonly atMs: number;
  readonly value: number;
}

/** A count over a run. It starts at 0, and only its changes are kept. */
export class Series {
  readonly #points: Point[] = [];

  record(frame: number, atMs: number, value: number): void {
    if (value !== (this.#points.at(-1)?.value ?? 0)) this.#points.push({ frame, atMs, value });
  }

  at(frame: number): number {
    const points = this.#points;
    return points[lastAtMost(points.length, (index) => points[index]?.frame ?? 0, frame)]?.value ?? 0;
  }

  /** For each of the ascending `timesMs`, the highest value that lasted any time before the next of them. */
  peaks(timesMs: readonly number[]): number[] {
    const points = this.#points;
    let next = 0;
    let value = 0;
    return timesMs.map((fromMs, index) => {
      let peak = 0;
      let sinceMs = fromMs;
      const untilMs = timesMs[index + 1] ?? Infinity;
      for (let point = points[next]; point && point.atMs < untilMs; point = points[++next]) {
        if (point.atMs > sinceMs) peak = Math.max(peak, value);
        sinceMs = Math.max(sinceMs, point.atMs);
        value = point.value;
      }
      return Math.max(peak, value);
    });
  }
}
