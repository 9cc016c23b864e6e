import type { PatchOperation, Path } from "../../common";
import type { Net, ScenarioV2, Verdict } from "../../model";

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

/** The parts of the Factory that a finding is about. Places are `type:state`. */
export interface Concerns {
  /** The one that Work waits for, cannot leave or is mispaired at; in a loop, the one for a breaker to count. */
  readonly workstation?: string | undefined;
  /** The result that has no route. */
  readonly outcome?: Verdict["result"] | undefined;
  /** Where Work waits or a loop starts; of a mispaired or unroutable dispatch, an input. */
  readonly place?: string | undefined;
  /** The workstation's input that stranded Work lacks, or that brought the wrong partner. */
  readonly lacking?: string | undefined;
  /** Where the awaited Work ended instead, if it is still on the board. */
  readonly lostIn?: string | undefined;
}

/** One cause at one place. A waiver names it by `code`, `at` and `cause`. */
export interface Finding {
  readonly code: FindingCode;
  readonly severity: "error" | "warning";
  /** A place (`type:state`), or the name of a workstation, a worker or a field. */
  readonly at: string;
  readonly cause?: string;
  readonly message: string;
  /** What `patch` does; or without one, advice that says it is unverified. */
  readonly mend: string;
  /** Against the Factory's file, or the Factory as it was given. Only a verified mend has one. */
  readonly patch?: readonly PatchOperation[];
  /** Into the Factory: the field at fault, or else the state or workstation that `at` names. */
  readonly path?: Path;
  /** Where that was written, if the Factory came from files. */
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly concerns?: Concerns;
  /** What was assumed to find it. It makes the finding a warning, and the message ends with it. */
  readonly assumption?: string;
  /** A whole scenario under which `run` shows it, but for any sensitive arguments. */
  readonly scenario?: ScenarioV2;
}

export type Identity = Pick<Finding, "code" | "at"> & { readonly cause?: string | undefined };

/** A finding before it is graded. */
export interface Fault extends Identity, Pick<Finding, "message" | "mend" | "path" | "concerns"> {
  readonly assumption?: string | undefined;
  readonly scenario?: ScenarioV2 | undefined;
  /** It may only show a flaw in the Work that the check chose, so it is told only if nothing else refutes the Factory. */
  readonly isMarginal?: boolean | undefined;
}

export function keyOf({ code, at, cause }: Identity): string {
  return JSON.stringify([code, at, cause]);
}

/** Where the Factory declares what `at` names. */
export function pathOf({ code, at, cause }: Identity, { factory, places, stations }: Net): Path | undefined {
  const indexIn = (list: readonly { name: string }[] | undefined, wanted: string): number =>
    list?.findIndex(({ name }) => name === wanted) ?? -1;
  if (code === "stranded-work" || code === "no-consumer" || code === "unbounded-loop") {
    const place = places.find(({ id }) => id === at);
    const type = place ? indexIn(factory.workTypes, place.workType.name) : -1;
    return place && ["workTypes", type, "states", indexIn(factory.workTypes?.[type]?.states, place.state)];
  }
  const [key, list] = cause === "undeclared-pool" ? ["workers", factory.workers] : ["workstations", stations];
  return cause !== "legacy-spelling" && indexIn(list, at) >= 0 ? [key, indexIn(list, at)] : undefined;
}

export function grade({ code, at, cause, message, mend, path, concerns, assumption, scenario }: Fault): Finding {
  return {
    code,
    severity: assumption === undefined ? SEVERITIES[code] : "warning",
    at,
    ...(cause !== undefined && { cause }),
    message: assumption === undefined ? message : `${message} This rests on an assumption: ${assumption}.`,
    mend,
    ...(path && { path }),
    ...(concerns && { concerns }),
    ...(assumption !== undefined && { assumption }),
    ...(scenario && { scenario }),
  };
}

/** Errors first, then by code. Findings of one code keep their order. */
export function compareFindings(a: Finding, b: Finding): number {
  const rank = ({ severity }: Finding): number => Number(severity === "warning");
  return rank(a) - rank(b) || FINDING_CODES.indexOf(a.code) - FINDING_CODES.indexOf(b.code);
}
