import type { Place } from "../../../model";
import { isRequeue } from "../exits";
import type { Flow } from "../flow";
import type { Item, Turn } from "../search/trace";

/** Work that was on its way to a place, and will not get there. */
export interface Stray {
  readonly item: Item;
  /** What turned it aside. Undefined if it still waits on the way. */
  readonly turn: Turn | undefined;
}

/** The places through which a partner could come to Work that waits. */
export class Way {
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

  /** The likeliest reason why `owner` has no partner: kin that still waits, else of a wanted type, else the last. */
  lastStray(owner: Item, kin: readonly Item[]): Stray | undefined {
    const isWanted = ({ item }: Stray): boolean => this.wanted.some(({ workType }) => workType === item.place.workType);
    return kin
      .flatMap((item) => this.strayOf(item, owner) ?? [])
      .sort(
        (a, b) =>
          Number(!a.turn) - Number(!b.turn) ||
          Number(isWanted(a)) - Number(isWanted(b)) ||
          (a.turn?.endedAt ?? 0) - (b.turn?.endedAt ?? 0),
      )
      .at(-1);
  }

  private strayOf(item: Item, owner: Item): Stray | undefined {
    const stay = item.stays.findLast(({ place }) => this.places.has(place));
    if (!stay) return undefined;
    const { place, endedBy: turn } = stay;
    if (!turn) {
      if (this.wanted.includes(place) || place === this.waiting) return undefined;
      return { item, turn: place.isFinished ? item.lastTurn : undefined };
    }
    // Work that made the partner, or that was the owner's partner in an earlier round, has done its part.
    const handedOn = turn.outputs.some((output) => output.item !== owner && this.places.has(output.place));
    return handedOn || turn.inputs.includes(owner) ? undefined : { item, turn };
  }
}
