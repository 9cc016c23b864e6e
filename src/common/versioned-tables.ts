import { current, Immer } from "immer";
import { known } from "./collections";

// A table is pages of rows, so that a version copies the pages that changed and the list of pages, not every row.
const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;
/** Unread versions are settled once they hold this many writes, so that memory stays flat in a run that nobody reads. */
const MOST_UNSETTLED = 16_384;
/** A read that reaches further back also settles its halfway point, so that reading in any order stays cheap. */
const LONG_WALK = 64;

type Page = readonly unknown[];
export type Table = readonly (Page | undefined)[];

/** Flat triples: table, index, row. An undefined row deletes. Rows never change once written. */
export type RowWrites = unknown[];

/** One for each index, since readers tell tables apart by identity. */
const EMPTY_TABLES: Table[] = [];
// Our own instance, so that an application's Immer settings change nothing here. Nobody outside sees a table.
const immer = /* @__PURE__ */ new Immer({ autoFreeze: false });

function emptyTable(index: number): Table {
  EMPTY_TABLES[index] ??= [];
  return EMPTY_TABLES[index];
}

export function rowAt<Row>(table: Table, index: number): Row | undefined {
  return table[index >>> PAGE_BITS]?.[index % PAGE_SIZE] as Row | undefined;
}

/** In index order. */
export function rowsOf<Row>(table: Table): Row[] {
  const rows: Row[] = [];
  for (const page of table) for (const row of page ?? []) if (row !== undefined) rows.push(row as Row);
  return rows;
}

/** The rows of two tables at each index where they differ. Pages that they share are not looked into. */
export function differingRows<Row>(before: Table, after: Table): [Row | undefined, Row | undefined][] {
  const differing = ([a, b]: unknown[]): unknown[][] => {
    const [left = [], right = []] = [a, b] as (Page | undefined)[];
    const pairs: unknown[][] = [];
    for (let index = 0; a !== b && index < Math.max(left.length, right.length); index++) {
      if (left[index] !== right[index]) pairs.push([left[index], right[index]]);
    }
    return pairs;
  };
  return differing([before, after]).flatMap(differing) as [Row | undefined, Row | undefined][];
}

/** By table: the last row written at each index. */
function changedRows(batches: readonly RowWrites[]): Map<number, unknown>[] {
  const changed: Map<number, unknown>[] = [];
  for (const writes of batches) {
    for (let at = 0; at < writes.length; at += 3) {
      const table = writes[at] as number;
      changed[table] ??= new Map();
      changed[table].set(writes[at + 1] as number, writes[at + 2]);
    }
  }
  return changed;
}

function withRows(table: Table, rows: ReadonlyMap<number, unknown>): Table {
  return immer.produce(table, (pages) => {
    const thinned = new Set<number>();
    for (const [index, row] of rows) {
      if (row === rowAt(table, index)) continue;
      const number = index >>> PAGE_BITS;
      pages[number] ??= [];
      // Immer looks inside whatever is not frozen.
      pages[number][index % PAGE_SIZE] = Object.freeze(row);
      if (row === undefined) thinned.add(number);
    }
    for (const number of thinned) {
      if (current(pages[number] as unknown[]).every((row) => row === undefined)) pages[number] = undefined;
    }
  });
}

/**
 * One version of some sparse tables, made by Immer when it is first read. It points only backwards, and only until
 * then: it stays as it was however late it is read, and keeps no later version alive.
 */
export class VersionedTables {
  #previous: VersionedTables | undefined;
  #writes: RowWrites | undefined;
  #tables: readonly Table[] | undefined;
  /** How many writes stand between here and the last version that has tables. */
  #unsettled: number;
  #isSuperseded = false;

  constructor(writes: RowWrites, previous: VersionedTables | undefined) {
    this.#previous = previous;
    this.#writes = writes;
    if (previous) previous.#isSuperseded = true;
    this.#unsettled = (previous ? previous.#unsettled : 0) + writes.length / 3 + 1;
    if (this.#unsettled > MOST_UNSETTLED) this.#settle(false);
  }

  /** It keeps its identity from version to version until one of its rows changes. */
  table(index: number): Table {
    return (this.#tables ?? this.#settle(true))[index] ?? emptyTable(index);
  }

  #settle(isRead: boolean): readonly Table[] {
    const unsettled: VersionedTables[] = [];
    let base: VersionedTables | undefined = this;
    for (; base && !base.#tables; base = base.#previous) unsettled.push(base);
    // The newest version is what a run's summary reads, once.
    if (isRead && this.#isSuperseded && unsettled.length > LONG_WALK) {
      (unsettled[unsettled.length >> 1] as VersionedTables).#settle(false);
      return this.#settle(true);
    }
    const tables = base ? [...known(base.#tables)] : [];
    changedRows(unsettled.reverse().map((version) => version.#writes ?? [])).forEach((rows, index) => {
      tables[index] = withRows(tables[index] ?? emptyTable(index), rows);
    });
    this.#tables = tables;
    this.#previous = undefined;
    this.#writes = undefined;
    this.#unsettled = 0;
    return tables;
  }
}
