import type { RunRow } from "../../analysis";

/** For each point, the share of its runs that had got there by each `x`. */
export interface Distribution {
  readonly x: readonly number[];
  readonly shares: readonly (readonly number[])[];
}

const STEPS = 200;

function distributionOf(byPoint: readonly (readonly number[])[], target = 0): Distribution | undefined {
  const sorted = byPoint.map((values) => Float64Array.from(values).sort());
  const most = Math.max(...sorted.map((values) => values.findLast(Number.isFinite) ?? 0));
  if (most <= 0) return undefined;
  // A target far beyond every run would squeeze them into a corner.
  const end = 1.05 * (target <= 2 * most ? Math.max(most, target) : most);
  const x = Array.from({ length: STEPS + 1 }, (_, step) => (end * step) / STEPS);
  const sharesOf = (values: Float64Array): number[] => {
    let within = 0;
    return x.map((bound) => {
      while ((values[within] ?? Infinity) <= bound) within++;
      return Number((within / values.length).toPrecision(4));
    });
  };
  return { x, shares: sorted.map(sharesOf) };
}

/** Keeps two numbers of each run, for the report to draw. */
export class Distributions {
  readonly #timesMs: number[][] = [];
  readonly #costs: number[][] = [];

  add({ point, status, isWhole, virtualElapsedMs, cost }: RunRow): void {
    this.#timesMs[point] ??= [];
    this.#costs[point] ??= [];
    this.#timesMs[point].push(status === "finished" ? virtualElapsedMs : Infinity);
    this.#costs[point].push(isWhole && cost !== null ? cost : Infinity);
  }

  read(deadlineMs: number | undefined, budget: number | undefined) {
    return {
      time: distributionOf(this.#timesMs, deadlineMs),
      cost: distributionOf(this.#costs, budget),
      deadlineMs,
      budget,
    };
  }
}
