import type { Ending } from "../summary/summary";
import { doneMsOf, failedShareOf, finishedOf, isCutShort, leadTimeOf, type RunSample, wholeCostOf } from "./run-sample";
import type { Settings } from "./runs-task";

export interface Targets {
  readonly deadlineMs?: number | undefined;
  readonly budget?: number | undefined;
}

/** One of many runs, as `--runs-csv` writes it. In a sweep it has its point's settings. */
export interface RunRow extends Partial<Settings> {
  /** The index of its point. */
  readonly point: number;
  /** In a comparison. */
  readonly side?: "base" | "other";
  readonly seed: string;
  readonly status: Ending;
  /** With `cost`, it is up to where it stopped, whatever its status. */
  readonly virtualElapsedMs: number;
  /** Null if it used tokens that have no price. */
  readonly cost: number | null;
  /** It finished, or it reached `until` in a scenario that has no other end. */
  readonly isWhole: boolean;
  readonly finished: number;
  readonly unfinished: number;
  readonly leadTimeMs: number | null;
  readonly failedShare: number | null;
  readonly withinDeadline?: boolean;
  readonly withinBudget?: boolean;
}

export function keepsDeadline(sample: RunSample, { deadlineMs }: Targets): boolean | undefined {
  return deadlineMs === undefined ? undefined : doneMsOf(sample) <= deadlineMs;
}

export function keepsBudget(sample: RunSample, { budget }: Targets): boolean | undefined {
  return budget === undefined ? undefined : wholeCostOf(sample) <= budget;
}

/** The targets that a run had neither kept nor passed when `until` cut it. */
export function undecided(sample: RunSample, { deadlineMs = -1, budget = -1 }: Targets) {
  const isCut = isCutShort(sample);
  return { deadline: isCut && sample.virtualElapsedMs < deadlineMs, budget: isCut && sample.cost <= budget };
}

export function rowOf(sample: RunSample, targets: Targets, point = 0): RunRow {
  const { seed, status, virtualElapsedMs, cost, isWhole, work } = sample;
  const [withinDeadline, withinBudget] = [keepsDeadline(sample, targets), keepsBudget(sample, targets)];
  return {
    point,
    seed,
    status,
    virtualElapsedMs,
    cost: sample.isPriced ? cost : null,
    isWhole,
    finished: finishedOf(sample),
    unfinished: work.unfinished,
    leadTimeMs: leadTimeOf(sample) ?? null,
    failedShare: failedShareOf(sample) ?? null,
    ...(withinDeadline !== undefined && { withinDeadline }),
    ...(withinBudget !== undefined && { withinBudget }),
  };
}
