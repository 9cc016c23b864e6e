import type { ScenarioV2 } from "../../model";

/** In the order of a report. */
const SEVERITIES = {
  "hosted-refusal": "error",
  "impossible-claim": "error",
  unroutable: "error",
  "stranded-work": "error",
  "no-consumer": "warning",
  "unbounded-loop": "warning",
  "cross-matched-join": "warning",
  "unreachable-workstation": "warning",
  "unused-waiver": "warning",
} as const;

export type FindingCode = keyof typeof SEVERITIES;

export const FINDING_CODES = Object.keys(SEVERITIES) as readonly FindingCode[];

/** One cause at one place. A waiver names it by `code`, `at` and `cause`. */
export interface Finding {
  readonly code: FindingCode;
  readonly severity: "error" | "warning";
  /** A place (`type:state`), or the name of a workstation, a worker or a field. */
  readonly at: string;
  readonly cause?: string;
  readonly message: string;
  readonly mend: string;
  /** What was assumed to find it. It makes the finding a warning, and the message ends with it. */
  readonly assumption?: string;
  /** A whole scenario under which `run` shows it, but for any sensitive arguments. */
  readonly scenario?: ScenarioV2;
}

export type Identity = Pick<Finding, "code" | "at"> & { readonly cause?: string | undefined };

/** A finding before it is graded. */
export interface Fault extends Identity, Pick<Finding, "message" | "mend"> {
  readonly assumption?: string | undefined;
  readonly scenario?: ScenarioV2 | undefined;
}

export function keyOf({ code, at, cause }: Identity): string {
  return JSON.stringify([code, at, cause]);
}

export function grade({ code, at, cause, message, mend, assumption, scenario }: Fault): Finding {
  return {
    code,
    severity: assumption === undefined ? SEVERITIES[code] : "warning",
    at,
    ...(cause !== undefined && { cause }),
    message: assumption === undefined ? message : `${message} This rests on an assumption: ${assumption}.`,
    mend,
    ...(assumption !== undefined && { assumption }),
    ...(scenario && { scenario }),
  };
}

/** Errors first, then by code. Findings of one code keep their order. */
export function compareFindings(a: Finding, b: Finding): number {
  const rank = ({ severity }: Finding): number => Number(severity === "warning");
  return rank(a) - rank(b) || FINDING_CODES.indexOf(a.code) - FINDING_CODES.indexOf(b.code);
}
