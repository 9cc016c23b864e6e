import type { Place } from "../../../model";
import { isRequeue } from "../exits";
import type { Flow } from "../flow";
import type { Action, TracedWork } from "../search/trace";

/** Work that was on its way to a place, and will not get there. */
export interface Stray {
  readonly item: TracedWork;
  /** What turned it aside. Undefined if it still waits on the way. */
  readonly action: Action | undefined;
}

/** The places through which a partner could come to Work that waits. */
export class Approach {
  private readonly places: Set<Place>;

  constructor(
    private readonly wanted: readonly Place[],
    private readonly waiting: Place,
    flow: Flow,
  ) {
    this.places = new Set(wanted);
    for (const place of this.places) {
      // A station that needs the waiting Work itself brings it nothing.
      for (const station of flow.producersOf(place).filter(({ inputs }) => !inputs.includes(waiting))) {
        const routes = flow.exitsOf(station).flatMap((exit) => (isRequeue(exit) ? [] : exit.routes));
        for (const { continues = 0 } of routes.filter((route) => route.place === place)) {
          const source = station.inputs[continues];
          if (source) this.places.add(source);
        }
      }
    }
  }

  /**
   * The likeliest reason why `owner` has no partner: kin that still waits, else of a wanted type, else any. The first
   * loss counts, as it may have brought about the others; but of one type the last, as earlier rounds are over.
   */
  lostPartner(owner: TracedWork, kin: readonly TracedWork[]): Stray | undefined {
    const isWanted = ({ item }: Stray): boolean => this.wanted.some(({ workType }) => workType === item.place.workType);
    const lostAt = ({ action }: Stray): number => action?.endedAt ?? Infinity;
    const strays = kin.flatMap((item) => this.strayOf(item, owner) ?? []).sort((a, b) => lostAt(a) - lostAt(b) || 0);
    const latest = new Map(strays.map((stray) => [stray.item.place.workType, stray]));
    return [...latest.values()].sort(
      (a, b) =>
        Number(!b.action) - Number(!a.action) || Number(isWanted(b)) - Number(isWanted(a)) || lostAt(a) - lostAt(b),
    )[0];
  }

  private strayOf(item: TracedWork, owner: TracedWork): Stray | undefined {
    const stay = item.stays.findLast(({ place }) => this.places.has(place));
    if (!stay) return undefined;
    const { place, endedBy: action } = stay;
    if (!action) {
      if (this.wanted.includes(place) || place === this.waiting) return undefined;
      return { item, action: place.isFinished ? item.lastAction : undefined };
    }
    // Work that made the partner, or that was the owner's partner in an earlier round, has done its part.
    const handedOn = action.outputs.some((output) => output.item !== owner && this.places.has(output.place));
    return handedOn || action.inputs.includes(owner) ? undefined : { item, action };
  }
}
