import type { Mutable } from "../common";
import { EMPTY_TALLY, type OwnArguments, type Tally } from "../model";

// These are plain JSON and never change once made: changes, snapshots and checkpoints share them.
// They name places and stations by index, and Work by slot, its number in order of creation.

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
  /** Those of the submission that it comes of, if that had any which act. */
  readonly args: OwnArguments | undefined;
  /** Whether it came of schedules alone, and of nothing that was submitted. */
  readonly isScheduled: boolean;
}

/** Admitted Work that is the root of its lineage and has nothing else, for its maker to fill in. */
export function newWork(slot: number, workId: string, name: string, traceId: string, origin: number): Mutable<Work> {
  return {
    slot,
    workId,
    name,
    traceId,
    rootSlot: slot,
    rootWorkId: workId,
    origin,
    isAdmitted: true,
    parent: undefined,
    parentLabel: undefined,
    dependsOn: undefined,
    tags: undefined,
    timer: undefined,
    args: undefined,
    isScheduled: false,
  };
}

/** Whether what a dispatch of these makes is the schedules' Work. */
export function areScheduled(inputs: readonly Token[]): boolean {
  return inputs.every(({ work }) => work.isScheduled);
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

/** What every dispatch has, a logical move too. */
export interface DispatchStart {
  /** Undefined for a logical move that is written as a lone response. */
  readonly number: number | undefined;
  readonly station: number;
  /** In slot order, with a schedule's time Work last. */
  readonly inputs: readonly Token[];
  readonly startedMs: number;
}

/** Time Work that waits for its station. */
export interface Firing {
  readonly station: number;
  readonly token: Token;
  readonly dueMs: number;
  readonly expiresMs: number;
}
