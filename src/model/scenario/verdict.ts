import { isObject, type JsonObject, quote } from "../../common";
import type { Station } from "../factory/net";
import { resultOf, type ScenarioOutcome } from "./scenario";

/** What an outcome means at one station, once labels, envelopes and emitted batches are read from its output. */
export interface Verdict {
  readonly result: "accepted" | "continued" | "rejected" | "failed";
  readonly output?: string | undefined;
  readonly feedback?: string | undefined;
  readonly error?: string | undefined;
  /** The classification route to take. */
  readonly label?: string | undefined;
  readonly failure?: { readonly family: "retryable" | "throttle" | "terminal"; readonly type: string } | undefined;
  /** It fails although the worker reported success, so the breaker does not count it. */
  readonly isOverruled?: boolean;
  /** A batch found in the output, still unchecked. */
  readonly request?: unknown;
}

const FAILURE_TYPES = { retryable: "internal_server_error", throttle: "throttled", terminal: "unknown" } as const;
const DECISIONS = new Map<unknown, Verdict["result"]>([
  ["ACCEPTED", "accepted"],
  ["CONTINUE", "continued"],
  ["REJECTED", "rejected"],
  ["FAILED", "failed"],
]);

export const TIMED_OUT: Verdict = {
  result: "failed",
  error: "execution timeout",
  failure: Object.freeze({ family: "retryable", type: "timeout" }),
};

/** Whether an error says that a worker succeeded, but its batch was refused. */
export function isUnadmitted(error: string | undefined): boolean {
  return error?.startsWith("the emitted batch ") === true;
}

/** Whether an error is that of a verdict which `isOverruled`. Events say so in no other way. */
export function overrules(error = ""): boolean {
  return isUnadmitted(error) || (error.startsWith("the label ") && error.endsWith(" has no classification route"));
}

function jsonObjectIn(text: string | undefined): JsonObject | undefined {
  if (!text?.trimStart().startsWith("{")) return undefined;
  try {
    const value: unknown = JSON.parse(text.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function textOr(value: unknown, fallback?: string): string | undefined {
  return typeof value === "string" ? value : fallback;
}

function classify(verdict: Verdict, given: string | undefined, { routes, definition }: Station): Verdict {
  const [first = ""] = routes.labels.keys();
  const typed = given ?? first;
  const isEnvelope = definition.outcomeFormat === "decision-envelope";
  const label = isEnvelope && !routes.labels.has(typed) ? typed.trim().toLowerCase().replaceAll("-", "_") : typed;
  const output = verdict.output ?? label;
  if (routes.labels.has(label)) return { ...verdict, output, label };
  const error = `the label ${quote(label)} has no classification route`;
  return { ...verdict, output, result: "failed", error, isOverruled: true };
}

/** An envelope is read only where the scenario does not itself say how the dispatch ends. */
function openEnvelope(verdict: Verdict, outcome: ScenarioOutcome, station: Station): Verdict | undefined {
  const isLabelled = station.routes.labels.size > 0;
  if (station.definition.outcomeFormat !== "decision-envelope" || verdict.result !== "accepted") return undefined;
  if (isLabelled ? outcome.label !== undefined : outcome.result !== undefined) return undefined;
  const envelope = jsonObjectIn(outcome.output);
  if (envelope?.decision === undefined) return undefined;
  const opened = { ...verdict, output: textOr(envelope.output), feedback: textOr(envelope.feedback, outcome.feedback) };
  if (isLabelled) return classify(opened, textOr(envelope.decision, ""), station);
  const result = DECISIONS.get(envelope.decision);
  return result
    ? { ...opened, result }
    : { ...verdict, result: "failed", error: `the decision ${quote(envelope.decision)} is unknown` };
}

export function verdictOf(outcome: ScenarioOutcome, station: Station): Verdict {
  const { output, feedback, error, label, failure } = outcome;
  const result = resultOf(outcome);
  const plain: Verdict = {
    result: result === "pending" ? "accepted" : result,
    output: output ?? label,
    feedback,
    error,
    failure: failure && Object.freeze({ family: failure, type: FAILURE_TYPES[failure] }),
  };
  const isClassified = result === "accepted" && station.routes.labels.size > 0;
  const verdict =
    openEnvelope(plain, outcome, station) ?? (isClassified ? classify(plain, label ?? output?.trim(), station) : plain);
  const request = verdict.result === "accepted" ? jsonObjectIn(verdict.output)?.request : undefined;
  return isObject(request) ? { ...verdict, request } : verdict;
}
