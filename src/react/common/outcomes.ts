import type { Span } from "../../entries/state";

export interface Outcome {
  readonly name: string;
  /** A CSS variable. */
  readonly colour: string;
}

const UNFINISHED: Outcome = { name: "unfinished", colour: "--edge" };
const BY_OUTCOME = new Map<Span["outcome"], Outcome>([
  ["ACCEPTED", { name: "accepted", colour: "--series-2" }],
  ["CONTINUE", { name: "continued", colour: "--series-4" }],
  ["REJECTED", { name: "rejected", colour: "--series-1" }],
  ["FAILED", { name: "failed", colour: "--bad" }],
]);

export const OUTCOMES: readonly Outcome[] = [...BY_OUTCOME.values(), UNFINISHED];

export function outcomeOf({ outcome }: Span): Outcome {
  return BY_OUTCOME.get(outcome) ?? UNFINISHED;
}

export function outcomeText(span: Span): string {
  return span.outcome === "CANCELED" ? "canceled" : outcomeOf(span).name;
}

/** Its label and its feedback. */
export function remarkOf({ response, error }: Span): string {
  const { selectedClassificationLabel, feedback } = response ?? {};
  return [selectedClassificationLabel, feedback].filter((text) => text && text !== error).join(" · ");
}
