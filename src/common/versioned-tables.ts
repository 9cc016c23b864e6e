import { current, Immer } from "immer";
import { known } from "./collections";

// A table is pages of rows, so that a version copies the pages that changed and the list of pages, not every row.
const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;
/** Unread writes are boiled down once there are this many, so that replaced rows do not pile up in an unread run. */
const MOST_LOOSE = 16_384;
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
    const added = new Map<number, unknown[]>();
    const thinned = new Set<number>();
    for (const [index, row] of rows) {
      if (row === rowAt(table, index)) continue;
      const number = index >>> PAGE_BITS;
      if (!table[number] && !added.has(number)) added.set(number, []);
      known(added.get(number) ?? pages[number])[index % PAGE_SIZE] = row;
      if (row === undefined) thinned.add(number);
    }
    // Frozen, or Immer would look inside every row.
    for (const [number, page] of added) pages[number] = Object.freeze(page) as unknown[];
    for (const number of thinned) {
      if (current(known(pages[number])).every((row) => row === undefined)) pages[number] = undefined;
    }
  });
}

/**
 * One version of some sparse tables, made by Immer when it is first read. It points only backwards, and only until
 * then: it stays as it was however late it is read, and keeps no later version alive.
 */
export class VersionedTables {
  #previous: VersionedTables | undefined;
  #writes: RowWrites;
  #tables: readonly Table[] | undefined;
  #isSuperseded = false;
  /** Of the writes since the last version with tables: those not yet boiled down, and those that are. */
  #loose: number;
  #boiled: number;
  /** How many were left when all were last boiled down together. */
  #distinct: number;

  constructor(writes: RowWrites, previous: VersionedTables | undefined) {
    this.#previous = previous;
    this.#writes = writes;
    this.#loose = (previous ? previous.#loose : 0) + writes.length / 3 + 1;
    this.#boiled = previous ? previous.#boiled : 0;
    this.#distinct = previous ? previous.#distinct : 0;
    if (previous) previous.#isSuperseded = true;
    if (this.#loose > MOST_LOOSE) this.#boilDown();
  }

  /** It keeps its identity from version to version until one of its rows changes. */
  table(index: number): Table {
    return (this.#tables ?? this.#settle(this.#isSuperseded))[index] ?? emptyTable(index);
  }

  /** This version and those before it, oldest first, back to one that has tables or passes `isFarEnough`. */
  #chain(isFarEnough?: (version: VersionedTables) => boolean): {
    chain: VersionedTables[];
    base: VersionedTables | undefined;
  } {
    const chain: VersionedTables[] = [];
    let base: VersionedTables | undefined = this;
    for (; base && !base.#tables && !isFarEnough?.(base); base = base.#previous) chain.push(base);
    return { chain: chain.reverse(), base };
  }

  /** Keeps only the last write of each row: among the loose ones, or among all once those have doubled. */
  #boilDown(): void {
    const takesAll = this.#boiled > 2 * this.#distinct;
    const { chain, base } = this.#chain(takesAll ? undefined : (version) => version.#loose === 0);
    const tables = base ? base.#tables : [];
    const writes: RowWrites = [];
    changedRows(chain.map((version) => version.#writes)).forEach((rows, table) => {
      const before = tables && (tables[table] ?? emptyTable(table));
      for (const [index, row] of rows) if (!before || row !== rowAt(before, index)) writes.push(table, index, row);
    });
    this.#previous = base;
    this.#writes = writes;
    this.#loose = 0;
    this.#boiled = (tables ? 0 : this.#boiled) + writes.length / 3;
    if (tables) this.#distinct = this.#boiled;
  }

  /** Whoever reads an old version may read its neighbours next, in any order, so a long way back is halved first. */
  #settle(mayHalve: boolean): readonly Table[] {
    const { chain, base } = this.#chain();
    if (mayHalve && chain.length > LONG_WALK) {
      known(chain[chain.length >> 1]).#settle(false);
      return this.#settle(true);
    }
    const tables = base ? [...known(base.#tables)] : [];
    changedRows(chain.map((version) => version.#writes)).forEach((rows, index) => {
      tables[index] = withRows(tables[index] ?? emptyTable(index), rows);
    });
    this.#tables = tables;
    this.#previous = undefined;
    this.#writes = [];
    this.#loose = 0;
    this.#boiled = 0;
    this.#distinct = 0;
    return tables;
  }
}
