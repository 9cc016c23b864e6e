import { countAtMost } from "../../common";
import type { Series } from "./types";

interface Point {
  /** The number of the Step that made it. */
  readonly index: number;
  readonly atMs: number;
  value: number;
}

/** A count that keeps the value that each Step left it at. */
export class StepSeries implements Series {
  readonly #points: Point[] = [];
  /** Of all points but the last, which may still change. */
  #highest = 0;

  get highest(): number {
    return Math.max(this.#highest, this.#points.at(-1)?.value ?? 0);
  }

  add(amount: number, index: number, atMs: number): void {
    const last = this.#points.at(-1);
    if (last?.index === index) last.value += amount;
    else {
      this.#highest = this.highest;
      this.#points.push({ index, atMs, value: (last?.value ?? 0) + amount });
    }
  }

  afterStep(index: number): number {
    return this.#points[countAtMost(this.#points, (point) => point.index, index) - 1]?.value ?? 0;
  }

  at(atMs: number): number {
    return this.#points[countAtMost(this.#points, (point) => point.atMs, atMs) - 1]?.value ?? 0;
  }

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
