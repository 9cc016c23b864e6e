import type { Mutable } from "../../common";
import { EMPTY_TALLY, type Tally } from "../../model";
import type { BlockedWork, RefusedSubmission } from "../step";

// Rows are plain JSON and never change once made: the kernel, the snapshots and the checkpoints share them.
// They name places, stations and rules by index, and Work by slot, its number in order of creation.

export interface Dependency {
  /** The target's slot. */
  readonly id: number;
  readonly workId: string;
  readonly name: string;
  readonly requiredState: string;
}

/** What stays the same of a Work from route to route. */
export interface Work {
  readonly slot: number;
  readonly workId: string;
  readonly name: string;
  readonly traceId: string;
  /** The two ids as events list them, made once for all the events about this Work alone. */
  readonly workIds: readonly string[];
  readonly traceIds: readonly string[];
  readonly rootSlot: number;
  readonly rootWorkId: string;
  /** A hash of where its lineage came from, on which its luck depends. */
  readonly origin: number;
  /** False for Work that a route created. */
  readonly isAdmitted: boolean;
  readonly parent: { readonly slot: number; readonly workId: string } | undefined;
  readonly parentLabel: string | undefined;
  readonly dependsOn: readonly Dependency[] | undefined;
  readonly tags: Readonly<Record<string, string>> | undefined;
  /** The key of the controller's timer that submitted it. */
  readonly timer: string | undefined;
}

/** Admitted Work that is the root of its lineage and has nothing else, for its maker to fill in. */
export function newWork(slot: number, workId: string, name: string, traceId: string, origin: number): Mutable<Work> {
  return {
    slot,
    workId,
    name,
    traceId,
    workIds: Object.freeze([workId]),
    traceIds: Object.freeze([traceId]),
    rootSlot: slot,
    rootWorkId: workId,
    origin,
    isAdmitted: true,
    parent: undefined,
    parentLabel: undefined,
    dependsOn: undefined,
    tags: undefined,
    timer: undefined,
  };
}

/** The place of time Work, which is on no board. */
export const NO_PLACE = -1;

/** One stay of a Work in a place. */
export interface Token {
  readonly work: Work;
  /** Its number in order of arrival. A move into a failed state keeps it. */
  readonly entry: number;
  readonly place: number;
  readonly requestId: string;
  readonly payload: unknown;
  readonly content: readonly unknown[] | undefined;
  readonly runtimeTags: Readonly<Record<string, string>> | undefined;
  readonly visits: Tally;
  /** Failures in a row that count towards the breaker. */
  readonly failures: Tally;
  readonly queuedMs: number;
  /** When its lineage first finished a dispatch. */
  readonly firstDoneMs: number | undefined;
  /** The route that brought it: the first input's entry, the station, and the index in the route list. */
  readonly viaEntry: number | undefined;
  readonly viaStation: number | undefined;
  readonly viaRoute: number | undefined;
}

/** A stay with no payload and no history, for its maker to fill in. */
export function newToken(
  work: Work,
  entry: number,
  place: number,
  requestId: string,
  queuedMs: number,
): Mutable<Token> {
  return {
    work,
    entry,
    place,
    requestId,
    payload: undefined,
    content: undefined,
    runtimeTags: undefined,
    visits: EMPTY_TALLY,
    failures: EMPTY_TALLY,
    queuedMs,
    firstDoneMs: undefined,
    viaEntry: undefined,
    viaStation: undefined,
    viaRoute: undefined,
  };
}

/** A token holds these apart, since an array in each would be a third of its size. */
export function viaOf({
  viaEntry,
  viaStation = 0,
  viaRoute = 0,
}: Token): [entry: number, station: number, route: number] | undefined {
  return viaEntry === undefined ? undefined : [viaEntry, viaStation, viaRoute];
}

export interface Dispatch {
  readonly number: number;
  readonly station: number;
  /** In slot order, with a schedule's time Work last. */
  readonly inputs: readonly Token[];
  readonly startedMs: number;
  /** Undefined for an approval that waits for the host. */
  readonly dueMs: number | undefined;
  readonly rule: number;
  readonly outcome: number;
  readonly luck: number;
  readonly isTimedOut: boolean;
  /** How many Work the count marker that it used stood for. */
  readonly marker: number | undefined;
}

/** What the board cannot show of a parent's children. */
export interface Family {
  readonly admitted: number;
  readonly latestNamesake: number | undefined;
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

/** Time Work that waits for its station. */
export interface Firing {
  readonly station: number;
  readonly token: Token;
  readonly dueMs: number;
  readonly expiresMs: number;
}

/** The run's clock and counters. */
export interface Head {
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
}

/** Field by field: spreading gives copies of varying hidden classes, which slows all the code that reads them. */
export function copyHead(head: Readonly<Head>): Head {
  return {
    nowMs: head.nowMs,
    ticks: head.ticks,
    events: head.events,
    slots: head.slots,
    entries: head.entries,
    requests: head.requests,
    dispatches: head.dispatches,
    completedDispatches: head.completedDispatches,
    templateNumber: head.templateNumber,
    hostSubmissions: head.hostSubmissions,
    submittedWork: head.submittedWork,
    stillSteps: head.stillSteps,
    isClosed: head.isClosed,
  };
}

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
  /** By lane: when its pause ends. */
  pauses: number;
  unroutable: BlockedWork;
  refusals: RefusedSubmission;
}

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
] as const satisfies readonly (keyof Facts)[];

/** All that a kernel is rebuilt from. */
export interface StoredState {
  readonly head: Readonly<Head>;
  readonly works: readonly Token[];
  readonly dispatches: readonly Dispatch[];
  readonly facts: { readonly [Name in keyof Facts]: readonly (readonly [key: string, value: Facts[Name]])[] };
}
