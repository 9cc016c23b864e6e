import { known } from "../common";
import type { Token } from "../events";
import type { Net, Place } from "../model";
import type { PlacedOffer } from "./binding/matcher";
import type { ChangeLog } from "./change-log";
import type { RowLog } from "./ledger/row-log";
import { COUNTS, type Dispatch, HOLDS, WORKS } from "./ledger/rows";

/** The kernel's mutable record of one Work on the board. */
export class TrackedWork {
  dispatch: Dispatch | undefined = undefined;
  isGone = false;
  /** As `dependencyEligibility` last judged. */
  isEligible: boolean;
  /** Whether it has a dependency, or is the target of one. */
  isLinked: boolean;
  isTouched = false;
  /** Its offers to stations, as a linked list. */
  offers: PlacedOffer | undefined = undefined;
  /** The place in which its parent's family counts it. */
  countedIn: Place | undefined = undefined;

  constructor(public token: Token) {
    this.isLinked = token.work.dependsOn !== undefined;
    this.isEligible = !this.isLinked;
  }

  get isWaiting(): boolean {
    return this.dispatch === undefined && !this.isGone;
  }
}

/** Where each Work is. Every change is logged, and marks its Work for the indexes to catch up with. */
export class Board {
  size = 0;
  /** The Work that changed in the batch in hand. */
  touched: TrackedWork[] = [];
  readonly #works: (TrackedWork | undefined)[] = [];
  readonly #counts: number[];
  readonly #isRecounted: boolean[];
  #recounted: number[] = [];

  constructor(
    private readonly net: Net,
    private readonly rows: RowLog,
    private readonly changes: ChangeLog,
  ) {
    this.#counts = net.places.map(() => 0);
    this.#isRecounted = net.places.map(() => false);
  }

  workAt(slot: number): TrackedWork | undefined {
    return slot < this.#works.length ? this.#works[slot] : undefined;
  }

  workOf(token: Token): TrackedWork {
    return known(this.#works[token.work.slot]);
  }

  /** In order of creation. */
  works(): TrackedWork[] {
    return this.#works.filter((tracked) => tracked !== undefined);
  }

  countIn(place: Place): number {
    return known(this.#counts[place.index]);
  }

  placeOf(token: Token): Place {
    return known(this.net.places[token.place]);
  }

  /** Puts new Work into its place. */
  add(token: Token): TrackedWork {
    const tracked = new TrackedWork(token);
    while (this.#works.length < token.work.slot) this.#works.push(undefined);
    this.#works[token.work.slot] = tracked;
    this.size += 1;
    this.#enter(tracked, undefined);
    return tracked;
  }

  /** Puts waiting or held Work into the place of its new token. */
  put(tracked: TrackedWork, token: Token): void {
    this.#leave(tracked);
    const from = tracked.token;
    tracked.token = token;
    this.#enter(tracked, from);
  }

  hold(tracked: TrackedWork, dispatch: Dispatch): void {
    this.#leave(tracked);
    tracked.dispatch = dispatch;
    this.rows.write(HOLDS, tracked.token.work.slot, dispatch);
  }

  remove(tracked: TrackedWork): void {
    const { slot, name, isAdmitted } = tracked.token.work;
    this.#leave(tracked);
    tracked.isGone = true;
    this.#works[slot] = undefined;
    this.size -= 1;
    this.rows.write(WORKS, slot, undefined);
    this.changes.add({ type: "left", token: tracked.token });
    if (isAdmitted) this.rows.facts.retiredNames.set(name, true);
  }

  touch(tracked: TrackedWork): void {
    if (tracked.isTouched) return;
    tracked.isTouched = true;
    this.touched.push(tracked);
  }

  /** Ends the batch in hand. */
  settle(): void {
    for (const tracked of this.touched) tracked.isTouched = false;
    this.touched = [];
    if (this.#recounted.length === 0) return;
    for (const place of this.#recounted) {
      this.rows.write(COUNTS, place, this.#counts[place]);
      this.#isRecounted[place] = false;
    }
    this.#recounted = [];
  }

  #enter(tracked: TrackedWork, from: Token | undefined): void {
    this.changes.add({ type: "entered", token: tracked.token, from });
    this.#count(tracked.token.place, 1);
    this.rows.write(WORKS, tracked.token.work.slot, tracked.token);
    this.touch(tracked);
  }

  #leave(tracked: TrackedWork): void {
    if (tracked.dispatch) this.rows.write(HOLDS, tracked.token.work.slot, undefined);
    else this.#count(tracked.token.place, -1);
    tracked.dispatch = undefined;
    this.touch(tracked);
  }

  #count(place: number, amount: number): void {
    this.#counts[place] = (this.#counts[place] as number) + amount;
    if (this.#isRecounted[place] || !this.rows.isKept) return;
    this.#isRecounted[place] = true;
    this.#recounted.push(place);
  }
}
