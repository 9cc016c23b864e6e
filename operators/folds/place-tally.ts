import { at, getOrAdd } from "../../src/common";
import { type Change, NO_PLACE, type Outline, type Token } from "../../src/events";
import { placeId } from "../../src/model";

export interface PlaceCount {
  /** `type:state` */
  readonly place: string;
  /** Waiting Work. What a dispatch holds is in no place. */
  readonly count: number;
}

type Counter = { readonly place: string; count: number };

/** Counts the waiting Work in each place. */
export class PlaceTally {
  /** Since `places` was last asked. */
  hasChanged = false;
  /** By type and then by state. */
  private readonly types = new Map<string, Map<string, Counter>>();
  private byIndex: Counter[] = [];
  /** By slot: where it waits, if it does. */
  private readonly waitsIn: (Counter | undefined)[] = [];

  constructor(private outline: Outline) {}

  /** Lists the Factory's places in their order, even while they are empty. */
  opened({ net }: Change<"opened">): void {
    this.outline = net;
    this.byIndex = [];
    this.hasChanged = true;
    for (const index of this.outline.places.keys()) this.counterAt(index);
  }

  entered({ token }: Change<"entered">): void {
    this.count(token, this.counterAt(token.place));
  }

  started({ dispatch }: Change<"started">): void {
    for (const token of dispatch.inputs) if (token.place !== NO_PLACE) this.count(token, undefined);
  }

  left({ token }: Change<"left">): void {
    this.count(token, undefined);
  }

  places(): PlaceCount[] {
    this.hasChanged = false;
    const rows: PlaceCount[] = [];
    for (const states of this.types.values())
      for (const { place, count } of states.values()) rows.push({ place, count });
    return rows;
  }

  private count({ work: { slot } }: Token, counter: Counter | undefined): void {
    const before = this.waitsIn[slot];
    if (before) before.count--;
    if (counter) counter.count++;
    this.waitsIn[slot] = counter;
    this.hasChanged = true;
  }

  /** Work whose state is unknown is in no place. */
  private counterAt(index: number): Counter | undefined {
    if (this.byIndex[index]) return this.byIndex[index];
    const { workType, state } = at(this.outline.places, index);
    if (state === undefined) return undefined;
    const states = getOrAdd(this.types, workType.name, () => new Map<string, Counter>());
    this.byIndex[index] = getOrAdd(states, state, () => ({ place: placeId(workType.name, state), count: 0 }));
    return this.byIndex[index];
  }
}
