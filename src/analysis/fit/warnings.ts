import { quote } from "../../common";
import { listNames } from "../summary/list-names";
import type { FittedWorkstation } from "./rules";

/** Something to know before trusting a fitted scenario. */
export interface FitWarning {
  readonly code:
    | "thin-samples"
    | "no-samples"
    | "left-out-dispatches"
    | "unknown-workstation"
    | "repeated-run"
    | "no-factory"
    | "no-submissions"
    | "left-out-submission"
    | "left-out-relations"
    | "over-capacity"
    | "endless-loop"
    | "sensitive-arguments"
    | "schedules-off";
  readonly message: string;
}

/** From here up, a share is within 18 points of the truth 95 times in 100. */
export const ENOUGH_SAMPLES = 30;

export function namesOf(names: readonly string[]): string {
  return listNames(names.map(quote));
}

export function sampleWarnings(workstations: readonly FittedWorkstation[]): FitWarning[] {
  const warnings: FitWarning[] = [];
  for (const { name, dispatches, leftOut } of workstations) {
    if (dispatches > 0 && dispatches < ENOUGH_SAMPLES) {
      const sample = dispatches === 1 ? "1 dispatch" : `${dispatches} dispatches`;
      const message = `The sample for ${quote(name)} is thin: ${sample}. Under ${ENOUGH_SAMPLES}, shares are rough and rare outcomes are missed.`;
      warnings.push({ code: "thin-samples", message });
    }
    if (leftOut > 0) {
      const message = `${quote(name)}: ${leftOut} of ${dispatches + leftOut} dispatches had no usable answer, and are not counted. Long ones are the likeliest to be cut off, so durations may read low.`;
      warnings.push({ code: "left-out-dispatches", message });
    }
  }
  const unseen = workstations.filter(({ dispatches }) => dispatches === 0).map(({ name }) => name);
  if (unseen.length > 0) {
    const message = `There are no samples for ${namesOf(unseen)}, so a run assumes "accepted after 1 minute" there.`;
    warnings.push({ code: "no-samples", message });
  }
  return warnings;
}
