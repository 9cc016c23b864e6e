import type { SessionStatus } from "../../events";
import type { ScenarioOutcome } from "../../model";

// Version 1 of a checkpoint's `state`. Released checkpoints must go on opening, so these types only gain optional
// fields, which are left out where they say nothing. The kernel's rows may change, and `codec.ts` follows them. Places, stations, rules, outcomes, arrivals and Factory guards (throttles)
// are named by their index in the inputs; Work by its slot, its number in order of creation. Times count from the start.

export type CountsV1 = readonly (readonly [key: number, count: number])[];
export type RelativeV1 = readonly [slot: number, workId: string];

/** A Work and its present stay in a place. */
export interface WorkV1 {
  readonly slot: number;
  readonly workId: string;
  readonly name: string;
  readonly traceId: string;
  readonly requestId: string;
  /** Absent for time Work. */
  readonly place?: number | undefined;
  /** Its number in order of arrival. */
  readonly entry: number;
  readonly queuedMs: number;
  readonly origin: number;
  /** Only for Work that a route created. Admitted Work is its own root. */
  readonly root?: RelativeV1 | undefined;
  readonly parent?: RelativeV1 | undefined;
  readonly parentLabel?: string | undefined;
  /** Whether it came of schedules alone, where its trace and `timer` do not tell. */
  readonly isScheduled?: boolean | undefined;
  readonly dependsOn?: readonly (readonly [...RelativeV1, name: string, requiredState: string])[] | undefined;
  /** The timer that submitted it. */
  readonly timer?: readonly [station: number, controller: number] | undefined;
  /** Its own arguments, without the sensitive ones. */
  readonly args?: Readonly<Record<string, string>> | undefined;
  /** The names of those. */
  readonly secretArgs?: readonly string[] | undefined;
  readonly payload?: unknown;
  readonly content?: readonly unknown[] | undefined;
  readonly tags?: Readonly<Record<string, string>> | undefined;
  readonly runtimeTags?: Readonly<Record<string, string>> | undefined;
  /** By station. */
  readonly visits?: CountsV1 | undefined;
  readonly failures?: CountsV1 | undefined;
  readonly firstDoneMs?: number | undefined;
  readonly via?: readonly [entry: number, station: number, route: number] | undefined;
}

export interface DispatchV1 {
  readonly number: number;
  readonly station: number;
  /** The slots of the Work that it holds. */
  readonly inputs: readonly number[];
  /** A schedule's time Work, which is on no board. */
  readonly time?: WorkV1 | undefined;
  readonly startedMs: number;
  /** Absent for an approval that waits for the host. */
  readonly dueMs?: number | undefined;
  readonly rule: number;
  readonly outcome: number;
  readonly luck: number;
  readonly isTimedOut: boolean;
  /** The count of the marker that it used, where that is known. */
  readonly marker?: number | undefined;
  /** An outcome that is not the scenario's, in place of `rule` and `outcome`. */
  readonly own?: ScenarioOutcome | undefined;
}

export interface SourceV1 {
  readonly kind: "arrival" | "schedule" | "timer";
  /** Of the arrival, or of the station. */
  readonly index: number;
  readonly dueMs: number;
  readonly count: number;
  readonly timer?:
    | { readonly controller: number; readonly open?: number | undefined; readonly failures: number }
    | undefined;
}

export const COUNTERS_V1 = [
  "ticks",
  "events",
  "slots",
  "entries",
  "requests",
  "dispatches",
  "completedDispatches",
  "templateNumber",
  "hostSubmissions",
  "submittedWork",
  "stillSteps",
] as const;

export type CountersV1 = Readonly<Record<(typeof COUNTERS_V1)[number], number>>;

export interface StateV1 {
  readonly counters: CountersV1;
  readonly isClosed: boolean;
  readonly attemptEvents?: number | undefined;
  readonly revision?: number | undefined;
  /** Default: RUNNING. */
  readonly status?: SessionStatus | undefined;
  /** Quotas are numbered with one for each measure. */
  readonly quotas?:
    | readonly (readonly [quota: number, endMs: number, used: number, hasThrottled: boolean])[]
    | undefined;
  readonly capacities?: readonly (readonly [pool: string, capacity: number])[] | undefined;
  readonly works: readonly WorkV1[];
  readonly dispatches: readonly DispatchV1[];
  /** The scope is the rule as a whole, a parent, or the lineages with these roots. */
  readonly cursors: readonly (readonly [
    rule: number,
    scope: "r" | "p" | "l",
    slots: readonly number[],
    uses: number,
  ])[];
  readonly families: readonly {
    readonly parent: number;
    readonly admitted: number;
    readonly latestNamesake?: number | undefined;
  }[];
  /** Unused count markers, by how many Work were emitted. */
  readonly markers: readonly (readonly [parent: number, station: number, unused: CountsV1])[];
  readonly namedIds: readonly (readonly [workId: string, slot: number])[];
  readonly requestIds: readonly string[];
  readonly retiredNames: readonly string[];
  readonly sources: readonly SourceV1[];
  readonly firings: readonly (readonly [station: number, dueMs: number, expiresMs: number, time: WorkV1])[];
  readonly pauses: readonly (readonly [throttle: number, untilMs: number])[];
  readonly unroutable: readonly (readonly [
    ...RelativeV1,
    name: string,
    workType: string,
    state: string,
    detail: string,
  ])[];
  readonly refusals: readonly (readonly [
    atMs: number,
    issues: readonly (readonly [code: string, path: readonly (string | number)[], message: string, category: string])[],
  ])[];
}
