import type { RowWrites } from "../../common";
import { FACT_TABLES, type FactKey, type Facts, factTable, type RunState } from "./rows";

/** A mutable map whose every change also is logged. */
export class FactTable<Value, Key = string> {
  readonly #entries = new Map<Key, { readonly index: number; value: Value }>();
  #nextIndex = 0;

  constructor(
    private readonly rows: RowLog,
    private readonly table: number,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { index: this.#nextIndex++, value };
      this.#entries.set(key, entry);
    }
    entry.value = value;
    if (this.rows.isKept) this.rows.write(this.table, entry.index, [key, value]);
  }

  delete(key: Key): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    this.rows.write(this.table, entry.index, undefined);
  }

  /** In order of first insertion. */
  entries(): [Key, Value][] {
    return [...this.#entries].map(([key, { value }]) => [key, value]);
  }

  /** In order of first insertion. */
  keys(): IterableIterator<Key> {
    return this.#entries.keys();
  }
}

/** Collects the changed rows of the batch in hand, for the ledger to take once the sink has accepted it. */
export class RowLog {
  readonly facts: { readonly [Name in keyof Facts]: FactTable<Facts[Name], FactKey<Name>> };
  #writes: RowWrites = [];

  constructor(
    stored: RunState["facts"] | undefined,
    /** False if nobody will read a snapshot. */
    readonly isKept: boolean,
  ) {
    const tables = FACT_TABLES.map((name) => {
      const table = new FactTable<unknown, unknown>(this, factTable(name));
      for (const [key, value] of stored?.[name] ?? []) table.set(key, value);
      return [name, table];
    });
    this.facts = Object.fromEntries(tables);
  }

  write(table: number, index: number, row: unknown): void {
    if (this.isKept) this.#writes.push(table, index, row);
  }

  take(): RowWrites | undefined {
    if (!this.isKept) return undefined;
    const writes = this.#writes;
    this.#writes = [];
    return writes;
  }
}
