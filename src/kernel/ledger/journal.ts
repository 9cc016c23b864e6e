import { newList } from "../../common";
import { FACT_TABLES, type Facts, type StoredState } from "./rows";
import { type Changes, factTable } from "./tables";

/** A mutable map whose every change also goes to the journal. */
export class FactTable<Value> {
  readonly #entries = new Map<string, { readonly index: number; value: Value }>();
  #nextIndex = 0;

  constructor(
    private readonly journal: Journal,
    private readonly table: number,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  set(key: string, value: Value): void {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { index: this.#nextIndex++, value };
      this.#entries.set(key, entry);
    }
    entry.value = value;
    this.journal.write(this.table, entry.index, [key, value]);
  }

  delete(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    this.journal.write(this.table, entry.index, undefined);
  }

  /** In order of first insertion. */
  keys(): IterableIterator<string> {
    return this.#entries.keys();
  }
}

/** Collects the changes of the batch in hand, for the ledger to take once the sink has accepted it. */
export class Journal {
  readonly facts: { readonly [Name in keyof Facts]: FactTable<Facts[Name]> };
  #changes: Changes = newList();

  constructor(stored: StoredState["facts"] | undefined) {
    const tables = FACT_TABLES.map((name) => {
      const table = new FactTable<unknown>(this, factTable(name));
      for (const [key, value] of stored?.[name] ?? []) table.set(key, value);
      return [name, table];
    });
    this.facts = Object.fromEntries(tables);
  }

  write(table: number, index: number, row: unknown): void {
    this.#changes.push(table, index, row);
  }

  take(): Changes {
    const changes = this.#changes;
    this.#changes = newList();
    return changes;
  }
}
