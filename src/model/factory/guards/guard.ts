import { quote, suggestion } from "../../../common";
import type { Arguments } from "../arguments";
import type { FactoryGuard, FactoryWorkstation, WorkStateType } from "../definition";
import type { OwnArguments } from "../own-arguments";
import type { Tally } from "../tally";

/** What a guard may read of a Work. */
export interface GuardedWork {
  readonly work: {
    readonly slot: number;
    readonly workId: string;
    readonly name: string;
    readonly traceId: string;
    /** False for Work that a route created. */
    readonly isAdmitted: boolean;
    readonly parent?: { readonly slot: number; readonly workId: string } | undefined;
    readonly tags?: Readonly<Record<string, string>> | undefined;
    readonly args?: OwnArguments | undefined;
  };
  readonly requestId: string;
  readonly payload?: unknown;
  readonly visits: Tally;
  readonly runtimeTags?: Readonly<Record<string, string>> | undefined;
}

/** A payload as text: JSON unless it is text already, and empty if there is none. */
export function payloadText({ payload = "" }: GuardedWork): string {
  return typeof payload === "string" ? payload : JSON.stringify(payload);
}

/** What a guard may read of a parent's children. Parents are named by slot, places and stations by index. */
export interface Kin {
  childrenIn(parent: number, place: number): number;
  areAllChildrenTerminal(parent: number): boolean;
  /** The slot of the most recently admitted child that has its parent's name. */
  latestNamesake(parent: number): number | undefined;
  /** How many Work each accepted dispatch of a station emitted for this parent, for markers not yet used. */
  markers(parent: number, station: number): readonly number[];
}

/** The station whose markers a guard reads, the place whose children it counts, and which marker fits. */
export interface MarkerUse {
  readonly station: number;
  readonly place: number;
  pick(work: GuardedWork, kin: Kin): number;
}

/**
 * What a guard asks of a binding, in a form that the kernel can index. `slot` counts consumed inputs only.
 * A `filter` is asked again whenever its Work moves or that Work's children change.
 */
export type Constraint = { readonly describe: string; readonly reads?: "children" | "runtime-tags" } & (
  | {
      readonly kind: "filter";
      readonly slot: number;
      holds(work: GuardedWork, kin: Kin): boolean;
      /** Whether Work that only this keeps from the station holds up the younger Work there. */
      readonly holdsUpYounger?: boolean;
      /** The count marker that starting uses up. */
      readonly marker?: MarkerUse;
    }
  | {
      readonly kind: "equal";
      readonly field: string;
      readonly slots: readonly number[];
      /** Undefined never matches. */
      keyOf(work: GuardedWork, slot: number): string | undefined;
    }
  | {
      readonly kind: "pair";
      readonly slots: readonly [number, number];
      holds(a: GuardedWork, b: GuardedWork, kin: Kin): boolean;
      /** True only of Work with which it holds whatever the other is. It shortens a search. */
      alwaysHoldsFor?(work: GuardedWork, kin: Kin): boolean;
    }
);

/** Where a guard stands. `input` is the authored index of its input, if it sits on one. */
export interface GuardSite {
  readonly station: FactoryWorkstation;
  readonly input: number | undefined;
  readonly stationIndexes: ReadonlyMap<string, number>;
}

export interface CompileSite extends GuardSite {
  readonly args: Arguments;
  /** The slot of a consumed input, by its authored index. */
  slotOf(input: number): number;
  placeOf(input: number): { readonly index: number; readonly id: string; readonly type: WorkStateType };
}

export interface GuardType {
  readonly level: "station" | "input";
  /** True if the guarded input is only looked at, and stays in its place. */
  readonly observes?: boolean;
  /** True of a station's guard that stands on all its inputs, and not only on the first. */
  readonly coversEveryInput?: boolean;
  /** What is wrong with the guard, if anything. */
  check(guard: FactoryGuard, site: GuardSite): string | undefined;
  compile(guard: FactoryGuard, site: CompileSite): Constraint[];
}

/** The first other input of a work type; -1 if there is none. */
export function peerInput(workType: string | undefined, { station, input }: GuardSite): number {
  return (station.inputs ?? []).findIndex((route, index) => index !== input && route.workType === workType);
}

/** An input's own guard replaces the station's guards on that input. */
export function hasOwnGuard({ station }: GuardSite, input: number): boolean {
  return (station.inputs?.[input]?.guards?.length ?? 0) > 0;
}

export function checkPeer(key: "matchInput" | "parentInput", guard: FactoryGuard, site: GuardSite): string | undefined {
  if (peerInput(guard[key], site) >= 0) return undefined;
  const others = (site.station.inputs ?? []).filter((_, index) => index !== site.input).map(({ workType }) => workType);
  return `${key} must name the work type of another input of this workstation.${suggestion(guard[key], others)}`;
}

export function checkStation(key: string, name: string | undefined, site: GuardSite): string | undefined {
  if (name !== undefined && site.stationIndexes.has(name)) return undefined;
  const found = name === undefined ? "is missing" : `${quote(name)} is not declared`;
  return `${key} must name a workstation, but ${found}.${suggestion(name, site.stationIndexes.keys())}`;
}
