import type { EndedDispatch } from "../model/history";

export interface Outcome {
  readonly name: string;
  /** A CSS variable. */
  readonly colour: string;
}

const RUNNING: Outcome = { name: "unfinished", colour: "--edge" };
const BY_OUTCOME = new Map<EndedDispatch["outcome"], Outcome>([
  ["ACCEPTED", { name: "accepted", colour: "--series-2" }],
  ["CONTINUE", { name: "continued", colour: "--series-4" }],
  ["REJECTED", { name: "rejected", colour: "--series-1" }],
  ["FAILED", { name: "failed", colour: "--bad" }],
]);

export const OUTCOMES: readonly Outcome[] = [...BY_OUTCOME.values(), RUNNING];

export function outcomeOf({ outcome }: EndedDispatch): Outcome {
  return BY_OUTCOME.get(outcome) ?? RUNNING;
}
