import { at, known } from "../../common";
import { type Dispatch, FACT_TABLES, type Head, type StoredState, type Token } from "./rows";
import {
  applyChanges,
  type Changes,
  EMPTY_TABLES,
  factTable,
  HOLDS,
  rowsOf,
  type Table,
  type Tables,
  WORKS,
} from "./tables";

/** Unread commits are folded once they hold this many values: soon enough that replaced rows die young. */
const MOST_UNFOLDED = 16_384;
/** A read that reaches further back also settles its halfway point, so that reading in any order stays cheap. */
const LONG_WALK = 64;

/**
 * The ledger after one accepted batch. A commit points only backwards, and only until its tables are made: it stays
 * pinned to its step however late it is read, and keeps no later one alive.
 */
export class Commit {
  #previous: Commit | undefined;
  #changes: Changes | undefined;
  #tables: Tables | undefined;
  /** How many values stand between here and the last commit that has tables. */
  #unfolded: number;

  constructor(
    readonly head: Readonly<Head>,
    changes: Changes,
    previous: Commit | undefined,
  ) {
    this.#previous = previous;
    this.#changes = changes;
    this.#unfolded = (previous ? previous.#unfolded : 0) + changes.length + 3;
    if (this.#unfolded > MOST_UNFOLDED) this.#fold(false);
  }

  table(index: number): Table {
    return at(this.#tables ?? this.#fold(true), index);
  }

  /** In order of start. */
  dispatches(): Dispatch[] {
    return [...new Set(rowsOf<Dispatch>(this.table(HOLDS)))].sort((a, b) => a.number - b.number);
  }

  state(): StoredState {
    const facts = Object.fromEntries(FACT_TABLES.map((name) => [name, rowsOf(this.table(factTable(name)))]));
    return {
      head: this.head,
      works: rowsOf<Token>(this.table(WORKS)),
      dispatches: this.dispatches(),
      facts: facts as unknown as StoredState["facts"],
    };
  }

  #fold(isRead: boolean): Tables {
    const unsettled: Commit[] = [];
    let base: Commit | undefined = this;
    for (; base && !base.#tables; base = base.#previous) unsettled.push(base);
    if (isRead && unsettled.length > LONG_WALK) {
      at(unsettled, unsettled.length >> 1).#fold(false);
      return this.#fold(true);
    }
    const batches = unsettled.reverse().map((commit) => commit.#changes ?? []);
    this.#tables = applyChanges(base ? known(base.#tables) : EMPTY_TABLES, batches);
    this.#previous = undefined;
    this.#changes = undefined;
    this.#unfolded = 0;
    return this.#tables;
  }
}
