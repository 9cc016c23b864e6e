import { known, oncePer } from "../common";
import type { Token, Work } from "../events";
import {
  countOf,
  EMPTY_TALLY,
  type Kin,
  type MarkerUse,
  type Net,
  type Station,
  tallyEntries,
  withCount,
} from "../model";
import type { Board, TrackedWork } from "./board";
import type { RowLog } from "./ledger/row-log";

/** Where a parent's children wait. */
interface Census {
  readonly byPlace: Map<number, number>;
  terminal: number;
}

/** Two guards may name one station; a firing still uses just one marker. */
function markerNeed({ constraints }: Station): { slot: number; marker: MarkerUse } | undefined {
  for (const constraint of constraints) {
    if (constraint.kind === "filter" && constraint.marker) return { slot: constraint.slot, marker: constraint.marker };
  }
  return undefined;
}

export function countsChildren({ stations }: Net): boolean {
  return stations.some(({ constraints }) => constraints.some(({ reads }) => reads === "children"));
}

/** Those that some guard names in `spawnedBy`. */
export const markingStations = oncePer(({ stations }: Net): ReadonlySet<number> => {
  const constraints = stations.flatMap((station) => station.constraints);
  return new Set(constraints.flatMap((one) => (one.kind === "filter" && one.marker ? [one.marker.station] : [])));
});

/** Counters per parent, so that no guard has to look at the children themselves. */
export class Families implements Kin {
  readonly #censuses = new Map<number, Census>();
  /** Without a guard that looks at children, nothing is counted. */
  readonly #isCounting: boolean;
  readonly #markingStations: ReadonlySet<number>;

  constructor(
    net: Net,
    private readonly board: Board,
    private readonly facts: RowLog["facts"],
  ) {
    this.#isCounting = countsChildren(net);
    this.#markingStations = markingStations(net);
  }

  childrenIn(parent: number, place: number): number {
    return this.#censuses.get(parent)?.byPlace.get(place) ?? 0;
  }

  areAllChildrenTerminal(parent: number): boolean {
    return (this.#censuses.get(parent)?.terminal ?? 0) === (this.facts.families.get(`${parent}`)?.admitted ?? 0);
  }

  latestNamesake(parent: number): number | undefined {
    return this.facts.families.get(`${parent}`)?.latestNamesake;
  }

  markers(parent: number, station: number): readonly number[] {
    return tallyEntries(this.facts.markers.get(`${parent}:${station}`) ?? EMPTY_TALLY).map(([emitted]) => emitted);
  }

  /** Leaves a count marker, if some guard names the station in `spawnedBy`. */
  leaveMarker(parent: number, station: number, emitted: number): void {
    if (this.#markingStations.has(station)) this.#countMarker(parent, station, emitted, 1);
  }

  /** Uses up the marker that a station needs to start, if it needs one, and gives its count of emitted Work. */
  spendMarker(station: Station, inputs: readonly Token[]): number | undefined {
    const need = markerNeed(station);
    if (!need) return undefined;
    const parent = known(inputs[need.slot]);
    const emitted = need.marker.pick(parent, this);
    this.#countMarker(parent.work.slot, need.marker.station, emitted, -1);
    return emitted;
  }

  /** Where the count is not known, the children that are there now stand for it. */
  returnMarker(station: Station, inputs: readonly Token[], emitted: number | undefined): void {
    const need = markerNeed(station);
    if (!need) return;
    const parent = known(inputs[need.slot]).work.slot;
    this.#countMarker(parent, need.marker.station, emitted ?? this.childrenIn(parent, need.marker.place), 1);
  }

  /** Records a new child. Its parent may come later in the same batch, so call this once all are on the board. */
  adopt({ parent, slot, name, isAdmitted }: Work): void {
    const trackedParent = parent && this.board.workAt(parent.slot);
    if (!parent || !trackedParent) return;
    const isNamesake = isAdmitted && name === trackedParent.token.work.name;
    if (!this.#isCounting && !isNamesake) return;
    const family = this.facts.families.get(`${parent.slot}`);
    const latestNamesake = isNamesake ? slot : family?.latestNamesake;
    this.facts.families.set(`${parent.slot}`, { admitted: (family?.admitted ?? 0) + 1, latestNamesake });
    this.board.touch(trackedParent);
  }

  /** Catches up with a touched Work, and touches its parent if that changes the count. */
  recount(tracked: TrackedWork): void {
    if (!this.#isCounting && !tracked.isGone) return;
    const { parent, slot } = tracked.token.work;
    if (tracked.isGone) {
      this.#censuses.delete(slot);
      if (this.facts.families.size > 0) this.facts.families.delete(`${slot}`);
    }
    const trackedParent = this.#isCounting && parent ? this.board.workAt(parent.slot) : undefined;
    if (!parent || !trackedParent) return;
    const place = tracked.isWaiting ? this.board.placeOf(tracked.token) : undefined;
    if (place === tracked.countedIn) return;
    const census = this.#censuses.get(parent.slot) ?? { byPlace: new Map(), terminal: 0 };
    this.#censuses.set(parent.slot, census);
    for (const [counted, amount] of [
      [tracked.countedIn, -1],
      [place, 1],
    ] as const) {
      if (!counted) continue;
      census.byPlace.set(counted.index, (census.byPlace.get(counted.index) ?? 0) + amount);
      if (counted.type === "TERMINAL") census.terminal += amount;
    }
    tracked.countedIn = place;
    this.board.touch(trackedParent);
  }

  #countMarker(parent: number, station: number, emitted: number, amount: number): void {
    const key = `${parent}:${station}`;
    const before = this.facts.markers.get(key) ?? EMPTY_TALLY;
    const after = withCount(before, emitted, countOf(before, emitted) + amount);
    if (after.length > 0) this.facts.markers.set(key, after);
    else this.facts.markers.delete(key);
  }
}
