import { at } from "../../common";
import type { Token } from "../../events";
import { type Constraint, type Kin, type Net, type Place, type Tally, tallyEntries, type WorkType } from "../../model";
import type { Family, RunState } from "../ledger/rows";

/** A parent's children: those that stay where they are, as far as is known, and those that may move. */
interface Brood {
  readonly staying: Map<Place, number>;
  readonly moving: Map<WorkType, number>;
  /** Those that are in a TERMINAL state, or may move to one. */
  hopeful: number;
}

function add<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export function watchesChildren({ stations }: Net): boolean {
  return stations.some(({ constraints }) => constraints.some(({ reads }) => reads === "children"));
}

/** Asks the guards themselves whether they could hold, were a parent's movable children to go wherever it suits. */
export class ChildProspects {
  private readonly broods = new Map<number, Brood>();
  private readonly families: ReadonlyMap<string, Family>;
  private readonly markers: ReadonlyMap<string, Tally>;

  constructor(
    private readonly net: Net,
    { works, facts }: RunState,
  ) {
    this.families = new Map(facts.families);
    this.markers = new Map(facts.markers);
    for (const { work, place: index } of watchesChildren(net) ? works : []) {
      if (!work.parent) continue;
      const place = at(net.places, index);
      const brood = this.broods.get(work.parent.slot) ?? { staying: new Map(), moving: new Map(), hopeful: 0 };
      this.broods.set(work.parent.slot, brood);
      add(brood.staying, place, 1);
      if (place.type === "TERMINAL") brood.hopeful++;
    }
  }

  /** Once for each Work. Gives whether a guard on its parent may care. */
  noteMovable({ work, place: index }: Token): boolean {
    const brood = work.parent && this.broods.get(work.parent.slot);
    if (!brood) return false;
    const place = at(this.net.places, index);
    add(brood.staying, place, -1);
    add(brood.moving, place.workType, 1);
    if (place.type !== "TERMINAL") brood.hopeful++;
    return true;
  }

  mayHold(guard: Extract<Constraint, { kind: "filter" }>, token: Token): boolean {
    // A count marker wants just so many children in the place, and any other guard as many as can be.
    const wanted = guard.marker ? this.markersOf(token.work.slot, guard.marker.station) : [];
    return [Infinity, ...wanted].some((count) => guard.holds(token, this.kinAiming(count)));
  }

  private markersOf(parent: number, station: number): number[] {
    return tallyEntries(this.markers.get(`${parent}:${station}`) ?? []).map(([emitted]) => emitted);
  }

  private kinAiming(count: number): Kin {
    const { broods, families, net } = this;
    return {
      childrenIn(parent, index) {
        const place = at(net.places, index);
        const least = broods.get(parent)?.staying.get(place) ?? 0;
        const most = least + (broods.get(parent)?.moving.get(place.workType) ?? 0);
        return Math.max(least, Math.min(most, count));
      },
      areAllChildrenTerminal: (parent) =>
        (broods.get(parent)?.hopeful ?? 0) >= (families.get(`${parent}`)?.admitted ?? 0),
      latestNamesake: (parent) => families.get(`${parent}`)?.latestNamesake,
      markers: (parent, station) => this.markersOf(parent, station),
    };
  }
}
