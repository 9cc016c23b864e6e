import { Immer } from "immer";
import { FACT_TABLES, type Facts } from "./rows";

/** By slot: the Work's token. */
export const WORKS = 0;
/** By slot: the dispatch that holds the Work. */
export const HOLDS = 1;
/** By place: how many Work wait there. */
export const COUNTS = 2;
/** By pool: how many units are in use. */
export const POOLS = 3;

export function factTable(name: keyof Facts): number {
  return POOLS + 1 + FACT_TABLES.indexOf(name);
}

/** A batch's changes, as flat triples: table, index, row. An undefined row deletes. */
export type Changes = unknown[];

// A table is books of 64 pages of 64 rows. A change copies one page and one book, whatever the table's size.
const BITS = 6;
const MASK = (1 << BITS) - 1;

type Page = readonly unknown[];
type Book = readonly (Page | undefined)[];
export type Table = readonly (Book | undefined)[];
export type Tables = readonly Table[];

const EMPTY_PAGE: Page = new Array(MASK + 1).fill(undefined);
export const EMPTY_TABLES: Tables = Object.freeze(
  Array.from({ length: POOLS + 1 + FACT_TABLES.length }, () => Object.freeze([])),
);

// Our own instance, so that an application's global Immer settings change nothing here.
const immer = new Immer();

function pageOf(table: Table | undefined, page: number): Page | undefined {
  return table?.[page >>> BITS]?.[page & MASK];
}

export function rowAt<Row>(table: Table, index: number): Row | undefined {
  return pageOf(table, index >>> BITS)?.[index & MASK] as Row | undefined;
}

/** In index order. */
export function rowsOf<Row>(table: Table): Row[] {
  const rows: Row[] = [];
  for (const book of table) {
    for (const page of book ?? []) for (const row of page ?? []) if (row !== undefined) rows.push(row as Row);
  }
  return rows;
}

/** The rows of two tables at each index where they differ. What the tables share is not looked into. */
export function differingRows<Row>(before: Table, after: Table): [Row | undefined, Row | undefined][] {
  type Part = readonly unknown[] | undefined;
  const differing = ([a, b]: [unknown, unknown]): [unknown, unknown][] => {
    const [left = [], right = []] = [a as Part, b as Part];
    const pairs: [unknown, unknown][] = [];
    for (let index = 0; a !== b && index < Math.max(left.length, right.length); index++) {
      if (left[index] !== right[index]) pairs.push([left[index], right[index]]);
    }
    return pairs;
  };
  return differing([before, after]).flatMap(differing).flatMap(differing) as [Row | undefined, Row | undefined][];
}

/** The pages that `batches` touch, rewritten, by table and page number. */
function rewritePages(tables: Tables, batches: readonly Changes[]): (Map<number, unknown[]> | undefined)[] {
  const rewritten: (Map<number, unknown[]> | undefined)[] = [];
  for (const changes of batches) {
    for (let at = 0; at < changes.length; at += 3) {
      const table = changes[at] as number;
      const index = changes[at + 1] as number;
      rewritten[table] ??= new Map();
      let page = rewritten[table].get(index >>> BITS);
      if (!page) {
        page = (pageOf(tables[table], index >>> BITS) ?? EMPTY_PAGE).slice();
        rewritten[table].set(index >>> BITS, page);
      }
      page[index & MASK] = changes[at + 2];
    }
  }
  return rewritten;
}

function isRow(row: unknown): boolean {
  return row !== undefined;
}

/** Copies of the books that `pages` belong in, with those pages, by book number. */
function rewriteBooks(table: Table | undefined, pages: ReadonlyMap<number, Page> = new Map()): Map<number, Book> {
  const books = new Map<number, (Page | undefined)[]>();
  for (const [number, page] of pages) {
    const book = books.get(number >>> BITS) ?? [...(table?.[number >>> BITS] ?? [])];
    book[number & MASK] = page.some(isRow) ? page : undefined;
    books.set(number >>> BITS, book);
  }
  return books;
}

/** New, frozen tables that share with the old ones all that `batches` leave alone. */
export function applyChanges(tables: Tables, batches: readonly Changes[]): Tables {
  const rewritten = rewritePages(tables, batches);
  return immer.produce(tables, (draft) => {
    rewritten.forEach((pages, tableIndex) => {
      const table = draft[tableIndex] as (Book | undefined)[];
      // Frozen here, so that Immer does not walk every row to do it.
      for (const [number, book] of rewriteBooks(tables[tableIndex], pages)) table[number] = Object.freeze(book);
    });
  });
}
