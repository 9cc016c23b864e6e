import type { BlockedWork } from "../..";
import type { Summary } from "../../entries/analysis";
import type { Metrics } from "../../entries/operators";
import type { RunHistory } from "./history";

/** What events alone can tell, and the rest of `run --json` where it is known. */
export type Totals = Metrics & Partial<Omit<Summary, "work">> & { readonly work: Partial<Summary["work"]> };

/** Why Work waits at one frame. */
export interface Reasons {
  readonly byWorkId: ReadonlyMap<string, BlockedWork>;
  /** Set if some or all of them are not known, and says why. */
  readonly caveat: string | undefined;
}

/** All that the page shows. Its source gives a new one whenever the history has grown. */
export interface Run {
  readonly title: string;
  /** Where it comes from, in a few words. */
  readonly origin: string;
  readonly history: RunHistory;
  readonly lastFrame: number;
  readonly endMs: number;
  readonly totals: Totals;
  readonly notices: readonly string[];
  /** The places where Work is meant to rest. */
  readonly parked: readonly string[];
  reasonsAt(frame: number): Reasons;
}

export function reasonsOf(blocked: readonly BlockedWork[], caveat?: string): Reasons {
  return { byWorkId: new Map(blocked.map((work) => [work.workId, work])), caveat };
}

const REASON_TEXTS: Readonly<Record<BlockedWork["reason"], string>> = {
  "no-consumer": "nothing takes it",
  dependency: "waits for a dependency",
  partner: "waits for a partner",
  guard: "held by a guard",
  "no-rule": "no rule covers it",
  "rule-exhausted": "its rule ran out",
  capacity: "waits for a pool",
  quota: "waits for a quota",
  calendar: "waits for working hours",
  approval: "waits for approval",
  unroutable: "had no route",
};

/** A recording from a later release may hold reasons that are new to us. */
export function reasonText({ reason }: BlockedWork): string {
  return Object.hasOwn(REASON_TEXTS, reason) ? REASON_TEXTS[reason] : reason;
}
