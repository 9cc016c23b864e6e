import { known, newList } from "../common";
import type { Net, Place } from "../model";
import type { PlacedOffer } from "./binding/matcher";
import type { Journal } from "./ledger/journal";
import type { Dispatch, Token } from "./ledger/rows";
import { COUNTS, HOLDS, WORKS } from "./ledger/tables";

/** The kernel's mutable record of one Work on the board. */
export class Cell {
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

/** Where each Work is. Every change goes to the journal, and marks its cell for the indexes to catch up with. */
export class Board {
  size = 0;
  /** The cells that changed in the batch in hand. */
  touched: Cell[] = newList();
  readonly #cells: (Cell | undefined)[] = newList();
  readonly #counts: number[];
  readonly #isRecounted: boolean[];
  #recounted: number[] = [];

  constructor(
    private readonly net: Net,
    private readonly journal: Journal,
  ) {
    this.#counts = net.places.map(() => 0);
    this.#isRecounted = net.places.map(() => false);
  }

  cell(slot: number): Cell | undefined {
    return slot < this.#cells.length ? this.#cells[slot] : undefined;
  }

  cellOf(token: Token): Cell {
    return known(this.#cells[token.work.slot]);
  }

  /** In order of creation. */
  cells(): Cell[] {
    return this.#cells.filter((cell) => cell !== undefined);
  }

  placeOf(token: Token): Place {
    return known(this.net.places[token.place]);
  }

  /** Puts new Work into its place. */
  add(token: Token): Cell {
    const cell = new Cell(token);
    while (this.#cells.length < token.work.slot) this.#cells.push(undefined);
    this.#cells[token.work.slot] = cell;
    this.size += 1;
    this.#enter(cell);
    return cell;
  }

  /** Puts waiting or held Work into the place of its new token. */
  put(cell: Cell, token: Token): void {
    this.#leave(cell);
    cell.token = token;
    this.#enter(cell);
  }

  hold(cell: Cell, dispatch: Dispatch): void {
    this.#leave(cell);
    cell.dispatch = dispatch;
    this.journal.write(HOLDS, cell.token.work.slot, dispatch);
  }

  remove(cell: Cell): void {
    const { slot, name, isAdmitted } = cell.token.work;
    this.#leave(cell);
    cell.isGone = true;
    this.#cells[slot] = undefined;
    this.size -= 1;
    this.journal.write(WORKS, slot, undefined);
    if (isAdmitted) this.journal.facts.retiredNames.set(name, true);
  }

  touch(cell: Cell): void {
    if (cell.isTouched) return;
    cell.isTouched = true;
    this.touched.push(cell);
  }

  /** Ends the batch in hand. */
  settle(): void {
    for (const cell of this.touched) cell.isTouched = false;
    this.touched = newList();
    for (const place of this.#recounted) {
      this.journal.write(COUNTS, place, this.#counts[place]);
      this.#isRecounted[place] = false;
    }
    this.#recounted = [];
  }

  #enter(cell: Cell): void {
    this.#count(cell.token.place, 1);
    this.journal.write(WORKS, cell.token.work.slot, cell.token);
    this.touch(cell);
  }

  #leave(cell: Cell): void {
    if (cell.dispatch) this.journal.write(HOLDS, cell.token.work.slot, undefined);
    else this.#count(cell.token.place, -1);
    cell.dispatch = undefined;
    this.touch(cell);
  }

  #count(place: number, amount: number): void {
    this.#counts[place] = (this.#counts[place] as number) + amount;
    if (this.#isRecounted[place]) return;
    this.#isRecounted[place] = true;
    this.#recounted.push(place);
  }
}
