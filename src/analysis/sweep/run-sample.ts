import type { Model } from "../../model";
import { leavesOutTokens } from "../summary/assumptions";
import type { RunFigures } from "../summary/run-fold";
import { hasProblem } from "../summary/summary";
import type { Measure } from "./estimate";

/** What is kept of one of many runs. Its size follows the Factory, not the run. */
export interface RunSample
  extends Pick<
    RunFigures,
    | "status"
    | "virtualElapsedMs"
    | "events"
    | "cost"
    | "work"
    | "workTypes"
    | "workstations"
    | "resources"
    | "sent"
    | "timedCounts"
    | "servedMs"
    | "unservedMs"
  > {
  readonly seed: string;
  /** It finished, or it reached `until` in a scenario that has no other end. */
  readonly isWhole: boolean;
  /** False if `cost` leaves out tokens that have no price. */
  readonly isPriced: boolean;
  readonly hasProblem: boolean;
  readonly missesExpectation: boolean;
  readonly hasRefusals: boolean;
  readonly unroutable: number;
}

/** Whether `until` is the period asked about, and not a cut through Work that would come to an end. */
function isOpenEnded({ net, script, scenario }: Model): boolean {
  if (scenario.endWhen) return false;
  return script.arrivals.some(({ count }) => count === Infinity) || net.stations.some(({ schedule }) => schedule);
}

export function sampleOf(model: Model, seed: string, figures: RunFigures): RunSample {
  const { status, virtualElapsedMs, events, cost, work, workTypes, workstations, resources } = figures;
  return {
    seed,
    status,
    virtualElapsedMs,
    events,
    cost,
    work,
    workTypes,
    workstations,
    resources,
    sent: figures.sent,
    timedCounts: figures.timedCounts,
    servedMs: figures.servedMs,
    unservedMs: figures.unservedMs,
    isWhole: status === "finished" || (status === "horizon" && isOpenEnded(model)),
    isPriced: !leavesOutTokens(model, figures),
    hasProblem: hasProblem(figures),
    missesExpectation: figures.expect?.some(({ met }) => !met) ?? false,
    hasRefusals: figures.refused.length > 0,
    unroutable: figures.unroutable.length,
  };
}

/** Neither stuck nor stopped by a limit. */
export function isAveraged({ status }: Pick<RunSample, "status">): boolean {
  return status === "finished" || status === "horizon";
}

export function elapsedOf({ isWhole, virtualElapsedMs }: RunSample): Measure {
  return isWhole ? virtualElapsedMs : null;
}

/** `until` cut it while it could still have got to its end. */
export function isCutShort({ status, isWhole, work, unroutable }: RunSample): boolean {
  return status === "horizon" && !isWhole && work.stranded + unroutable === 0;
}

/** When all was done. Infinity if that never came. */
export function doneMsOf({ status, virtualElapsedMs }: RunSample): number {
  return status === "finished" ? virtualElapsedMs : Infinity;
}

/** What it spent. A run that a limit stopped would have spent more. */
export function spentOf({ status, cost, isPriced }: RunSample): Measure {
  return status === "limit" || !isPriced ? null : cost;
}

/** What it cost to get to its end. Infinity if it never did, or if there is no knowing. */
export function wholeCostOf({ isWhole, isPriced, cost }: RunSample): number {
  return isWhole && isPriced ? cost : Infinity;
}

export function finishedOf({ workTypes }: RunSample): number {
  return workTypes.reduce((sum, { finished }) => sum + finished, 0);
}

/** Of one work type. The clock of a stuck run stops while its Work goes on waiting, so their ages say nothing. */
export function typeLeadTimeOf(sample: RunSample, index: number, key: "mean" | "p95" = "mean"): Measure {
  const type = sample.workTypes[index];
  if (!type) return undefined;
  if (!isAveraged(sample) && type.unfinished > 0) return null;
  return sample.timedCounts[index] ? type.leadTimeMs[key] : undefined;
}

/** The mean over Work of all types. */
export function leadTimeOf(sample: RunSample): Measure {
  if (!isAveraged(sample)) return null;
  let count = 0;
  let totalMs = 0;
  for (const [index, { leadTimeMs }] of sample.workTypes.entries()) {
    const timed = sample.timedCounts[index] ?? 0;
    count += timed;
    totalMs += timed * leadTimeMs.mean;
  }
  return count > 0 ? totalMs / count : undefined;
}

/** From sending Work in until all that came of it is at rest. Quick helpers cannot flatter it. */
export function sentLeadTimeOf(sample: RunSample): Measure {
  if (!isAveraged(sample)) return null;
  return sample.sent.count > 0 ? sample.sent.leadTimeMs : undefined;
}

/** Of the Work that the user sent in. */
export function failedShareOf({ sent }: RunSample): number | undefined {
  return sent.count > 0 ? sent.failed / sent.count : undefined;
}
