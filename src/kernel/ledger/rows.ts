import type { DispatchStart, Firing, SessionStatus, Token } from "../../events";
import type { ScenarioOutcome, Tally } from "../../model";
import type { BlockedWork, RefusedSubmission } from "../board-views";
import type { CursorKey } from "../cursor-key";

// Rows are plain JSON and never change once made: the rules, the snapshots and the checkpoints share them.

/** A dispatch that takes time, with the outcome that the scenario drew for it. */
export interface Dispatch extends DispatchStart {
  readonly number: number;
  /** Undefined for an approval that waits for the host. */
  readonly dueMs: number | undefined;
  readonly rule: number;
  readonly outcome: number;
  readonly drawSeed: number;
  readonly isTimedOut: boolean;
  /** How many Work the count marker that it used stood for. */
  readonly marker: number | undefined;
  /** An outcome that is not the present scenario's. It stands in place of `rule` and `outcome`. */
  readonly own?: ScenarioOutcome | undefined;
}

/** What the board cannot show of a parent's children. */
export interface Family {
  readonly admitted: number;
  readonly latestNamesake: number | undefined;
}

/** A quota's present window. */
export interface QuotaUse {
  readonly endMs: number;
  readonly used: number;
  /** Whether a dispatch has found it used up. */
  readonly hasThrottled: boolean;
}

/** The next turn of an arrival stream, a schedule, or a controller's timer. */
export interface Source {
  readonly kind: "arrival" | "schedule" | "timer";
  /** Of the arrival, or of the station. */
  readonly index: number;
  readonly dueMs: number;
  /** How many turns it has had. */
  readonly count: number;
  readonly timer?: {
    readonly controller: number;
    /** The slot of its Work that is still unfinished. */
    readonly open: number | undefined;
    readonly failures: number;
  };
}

/** The run's clock and counters. */
export interface Counters {
  nowMs: number;
  /** Batches written. */
  ticks: number;
  events: number;
  slots: number;
  entries: number;
  requests: number;
  dispatches: number;
  completedDispatches: number;
  /** The last `{n}` of a template. */
  templateNumber: number;
  hostSubmissions: number;
  /** Work from the host and from arrivals and schedules that end. The stream's default limits grow with it. */
  submittedWork: number;
  /** Steps since the clock last moved or the host last acted. */
  stillSteps: number;
  isClosed: boolean;
  /** How many of the `events` are there only for `attempts`. */
  attemptEvents: number;
  /** How often the host has changed the Factory. */
  revision: number;
  /** As the host's last `control` left it. */
  status: SessionStatus;
}

/** Whether the host has ended the run, which then only has to close. */
export function isStopped({ status }: Counters): boolean {
  return status === "CANCELED" || status === "TERMINATED";
}

export const FIRST_COUNTERS: Readonly<Counters> = {
  nowMs: 0,
  ticks: 0,
  events: 0,
  slots: 0,
  entries: 0,
  requests: 0,
  dispatches: 0,
  completedDispatches: 0,
  templateNumber: 0,
  hostSubmissions: 0,
  submittedWork: 0,
  stillSteps: 0,
  isClosed: false,
  attemptEvents: 0,
  revision: 0,
  status: "RUNNING",
};

/** The value under each key of the keyed tables. */
export interface Facts {
  cursors: number;
  families: Family;
  /** By parent and station: pairs of how many Work were emitted, and how many unused markers say so. */
  markers: Tally;
  /** The slot of each Work whose id does not show it. */
  namedIds: number;
  requestIds: true;
  /** Of admitted Work that has left the board. */
  retiredNames: true;
  sources: Source;
  firings: Firing;
  /** By throttle: when its pause ends. */
  pauses: number;
  unroutable: BlockedWork;
  refusals: RefusedSubmission;
  /** By pool name: what the host has set. */
  capacities: number;
  quotas: QuotaUse;
}

export type FactKey<Name> = Name extends "cursors" ? CursorKey : string;

export const FACT_TABLES = [
  "cursors",
  "families",
  "markers",
  "namedIds",
  "requestIds",
  "retiredNames",
  "sources",
  "firings",
  "pauses",
  "unroutable",
  "refusals",
  "capacities",
  "quotas",
] as const satisfies readonly (keyof Facts)[];

/** The ledger's tables. By slot: the Work's token, and the dispatch that holds it. */
export const WORKS = 0;
export const HOLDS = 1;
/** By place: how many Work wait there. */
export const COUNTS = 2;
/** By pool: how many units are in use. */
export const POOLS = 3;

export function factTable(name: keyof Facts): number {
  return POOLS + 1 + FACT_TABLES.indexOf(name);
}

/** All that a run is opened from. */
export interface RunState {
  readonly counters: Readonly<Counters>;
  /** Of the policy that it goes on under, if that is not the scenario's. */
  readonly policyId?: string | undefined;
  readonly works: readonly Token[];
  readonly dispatches: readonly Dispatch[];
  readonly facts: { readonly [Name in keyof Facts]: readonly (readonly [key: FactKey<Name>, value: Facts[Name]])[] };
}
