import { addTo, at, getOrAdd } from "../../src/common";
import { type Change, NO_PLACE, type Outline, type Token } from "../../src/events";
import { placeId } from "../../src/model";
import { LeadTimes } from "./lead-times";
import type { Spread } from "./spread";
import type { Scope } from "./work-tally";

/** Where one Work's age is counted, with its position there. */
type Counted = readonly (readonly [waits: LeadTimes, position: number])[];

/** By place id: the stations for which Work there waits. A logical move, often a loop breaker, only if no other would. */
function takersOf({ stations }: Outline): Map<string, string[]> {
  const [working, moving] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const { name, kind, inputs = [], schedule } of stations) {
    if (schedule?.kind === "controller") continue;
    for (const id of new Set(inputs.map(({ id }) => id))) addTo(kind === "logical" ? moving : working, id, name);
  }
  return new Map([...moving, ...working]);
}

/** How long Work waits for each workstation. What still waits counts with its wait so far. */
export class WaitTally {
  readonly #byStation = new Map<string, LeadTimes>();
  #takers: ReadonlyMap<string, readonly string[]> | undefined;
  /** These are by slot. A token's own `queuedMs` stays as it was when the Work is failed. */
  readonly #enteredMs: number[] = [];
  readonly #places: number[] = [];
  readonly #isMoved: boolean[] = [];
  /** The slots that changed since the last read. Ages are indexed only then, so a run that is read once pays once. */
  #moved: number[] = [];
  readonly #counted = new Map<number, Counted>();

  constructor(
    private outline: Outline,
    private readonly scope: Scope = {},
  ) {}

  /** Other stations may take the Work now, so all ages are indexed afresh. */
  opened({ net }: Change<"opened">): void {
    const before = this.outline.places;
    this.outline = net;
    this.#takers = undefined;
    const idOf = ({ workType, state = "" }: Outline["places"][number]): string => placeId(workType.name, state);
    const indexes = new Map(net.places.map((place, index) => [idOf(place), index]));
    this.#places.forEach((place, slot) => {
      if (place === NO_PLACE) return;
      this.#put(slot, before === net.places ? place : (indexes.get(idOf(at(before, place))) ?? NO_PLACE));
    });
    this.#counted.clear();
    for (const waits of this.#byStation.values()) waits.forgetUnfinished();
  }

  entered({ token }: Change<"entered">, nowMs: number): void {
    this.#enteredMs[token.work.slot] = nowMs;
    this.#put(token.work.slot, token.place);
  }

  /** `waits` are those of the station that takes it. */
  taken({ place, work: { slot } }: Token, waits: LeadTimes, startedMs: number): void {
    if (place === NO_PLACE) return;
    this.#put(slot, NO_PLACE);
    if (startedMs >= (this.scope.warmUpMs ?? 0))
      waits.finishedMs.add(Math.max(0, startedMs - at(this.#enteredMs, slot)));
  }

  left({ token }: Change<"left">): void {
    this.#put(token.work.slot, NO_PLACE);
  }

  of(station: string): LeadTimes {
    return getOrAdd(this.#byStation, station, () => new LeadTimes());
  }

  read(station: string, nowMs: number): Spread {
    if (this.#moved.length > 0) this.#indexAges();
    return this.of(station).read(nowMs);
  }

  #put(slot: number, place: number): void {
    this.#places[slot] = place;
    if (!this.#isMoved[slot]) this.#moved.push(slot);
    this.#isMoved[slot] = true;
  }

  #indexAges(): void {
    this.#takers ??= takersOf(this.outline);
    const takers = this.#takers;
    const byPlace = new Map<number, readonly string[]>();
    const waiting: [slot: number, stations: readonly string[]][] = [];
    for (const slot of this.#moved) {
      this.#isMoved[slot] = false;
      for (const [waits, position] of this.#counted.get(slot) ?? []) waits.unfinished.change(position, -1);
      this.#counted.delete(slot);
      const place = at(this.#places, slot);
      const stations = getOrAdd(byPlace, place, () => takers.get(this.#queueAt(place) ?? "") ?? []);
      if (stations.length > 0) waiting.push([slot, stations]);
    }
    this.#moved = [];
    for (const [slot, stations] of waiting.sort(([a], [b]) => at(this.#enteredMs, a) - at(this.#enteredMs, b))) {
      const counted = stations.map((station) => {
        const waits = this.of(station);
        const position = waits.unfinished.append(at(this.#enteredMs, slot));
        waits.unfinished.change(position, 1);
        return [waits, position] as const;
      });
      this.#counted.set(slot, counted);
    }
  }

  /** The place's id, unless Work there is finished or parked. */
  #queueAt(place: number): string | undefined {
    if (place === NO_PLACE) return undefined;
    const { workType, state = "", type } = at(this.outline.places, place);
    const id = placeId(workType.name, state);
    return type === "TERMINAL" || type === "FAILED" || this.scope.parked?.has(id) ? undefined : id;
  }
}
