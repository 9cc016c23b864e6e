import { differingRows } from "../../common";
import type { Token } from "../../events";
import type { Commit } from "../ledger/commit";
import { type Dispatch, FACT_TABLES, factTable, HOLDS, type RunState, WORKS } from "../ledger/rows";
import { encodeState } from "./codec";
import type { StateV1 } from "./v1";

type Key = string | number;
type ListName = {
  [Name in keyof StateV1]-?: NonNullable<StateV1[Name]> extends readonly unknown[] ? Name : never;
}[keyof StateV1];

/** What tells the rows of a list apart. A list that is not named here may only grow at its end. */
const KEYS: { readonly [Name in ListName]?: (row: NonNullable<StateV1[Name]>[number]) => Key } = {
  works: ({ slot }) => slot,
  dispatches: ({ number }) => number,
  cursors: ([rule, scope, slots]) => `${rule}${scope}${slots}`,
  families: ({ parent }) => parent,
  markers: ([parent, station]) => `${parent}:${station}`,
  namedIds: ([workId]) => workId,
  requestIds: (requestId) => requestId,
  retiredNames: (name) => name,
  sources: ({ kind, index, timer }) => `${kind} ${index} ${timer?.controller ?? ""}`,
  firings: ([, , , { entry }]) => entry,
  pauses: ([throttle]) => throttle,
  unroutable: ([slot]) => slot,
  capacities: ([pool]) => pool,
  quotas: ([quota]) => quota,
};
const KEY_READERS = new Map(Object.entries(KEYS) as [string, (row: unknown) => Key][]);

/** From one checkpoint's state to a later one's. Its size is that of the change, not of the board. */
export interface Patch {
  readonly virtualElapsedMs: number;
  /** By list: the keys of the rows that went. */
  readonly drop: Readonly<Record<string, readonly Key[]>>;
  /** By list: the rows that came or changed. Any other part is given whole. */
  readonly put: Partial<StateV1>;
}

const isRow = <Row>(row: Row | undefined): row is Row => row !== undefined;

// A change of the Factory writes every fact again, and closes the gaps between them.
const isOtherFact = (old: unknown, row: unknown): boolean =>
  Array.isArray(old) && Array.isArray(row) && old[0] !== row[0];
const isSameFact = (old: unknown, row: unknown): boolean =>
  Array.isArray(old) && Array.isArray(row) && old[0] === row[0] && old[1] === row[1];

/** Without `before`'s rows that `after` replaced, so that those keep their turn in the list. */
function differences(before: Commit, after: Commit): [gone: RunState, come: RunState] {
  const pairs = <Row>(table: number) =>
    differingRows<Row>(before.table(table), after.table(table)).filter(([old, row]) => !isSameFact(old, row));
  const sideOf = (pick: <Row>(pair: readonly [Row | undefined, Row | undefined]) => Row | undefined): RunState => {
    const rows = <Row>(table: number): Row[] => pairs<Row>(table).map(pick).filter(isRow);
    return {
      counters: after.counters,
      works: rows<Token>(WORKS),
      dispatches: [],
      facts: Object.fromEntries(FACT_TABLES.map((name) => [name, rows(factTable(name))])) as never,
    };
  };
  const holds = pairs<Dispatch>(HOLDS);
  const dispatches = (side: 0 | 1): Dispatch[] =>
    [...new Set(holds.map((pair) => pair[side]).filter(isRow))].sort((a, b) => a.number - b.number);
  return [
    {
      ...sideOf(([old, row]) => (row === undefined || isOtherFact(old, row) ? old : undefined)),
      dispatches: dispatches(0),
    },
    { ...sideOf(([, row]) => row), dispatches: dispatches(1) },
  ];
}

/** Both commits must be of one kernel. */
export function patchBetween(before: Commit, after: Commit): Patch {
  const [gone, come] = differences(before, after);
  const drop = Object.entries(encodeState(gone)).flatMap(([name, rows]) => {
    const keyOf = KEY_READERS.get(name);
    return keyOf && rows?.length > 0 ? [[name, rows.map(keyOf)]] : [];
  });
  const { status } = after.counters;
  const parts = { ...encodeState(come), ...(status !== before.counters.status && { status }) };
  const put = Object.entries(parts).filter(([, part]) => (Array.isArray(part) ? part.length > 0 : part !== undefined));
  return { virtualElapsedMs: after.counters.nowMs, drop: Object.fromEntries(drop), put: Object.fromEntries(put) };
}

/** The result is as unchecked as what was given. Malformed lists throw a `TypeError`. */
export function applyPatches(state: StateV1, patches: Iterable<Patch>): StateV1 {
  const parts = new Map<string, unknown>();
  const lists = new Map<string, Map<Key, unknown>>();
  const put = (name: string, part: unknown): void => {
    if (!Array.isArray(part)) return void parts.set(name, part);
    const rows = lists.get(name) ?? new Map<Key, unknown>();
    for (const row of part) rows.set(KEY_READERS.get(name)?.(row) ?? rows.size, row);
    lists.set(name, rows);
  };
  for (const [name, part] of Object.entries(state)) put(name, part);
  for (const patch of patches) {
    for (const [name, keys] of Object.entries(patch.drop)) for (const key of keys) lists.get(name)?.delete(key);
    for (const [name, part] of Object.entries(patch.put)) put(name, part);
  }
  for (const [name, rows] of lists) parts.set(name, [...rows.values()]);
  return Object.fromEntries(parts) as unknown as StateV1;
}
