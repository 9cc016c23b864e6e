import { type RowWrites, rowsOf, type Table, VersionedTables } from "../../common";
import type { Token } from "../../events";
import { type Counters, type Dispatch, FACT_TABLES, factTable, HOLDS, type RunState, WORKS } from "./rows";

/** The ledger after one batch: all that readers see of a run. */
export class Commit {
  readonly #tables: VersionedTables | undefined;

  constructor(
    readonly counters: Readonly<Counters>,
    readonly policyId: string | undefined,
    writes: RowWrites | undefined,
    previous: Commit | undefined,
  ) {
    this.#tables = writes && new VersionedTables(writes, previous ? previous.#tables : undefined);
  }

  table(index: number): Table {
    if (!this.#tables) throw new RangeError("This run keeps no rows, so it has no snapshots. Read its state().");
    return this.#tables.table(index);
  }

  /** In order of start. */
  dispatches(): Dispatch[] {
    return [...new Set(rowsOf<Dispatch>(this.table(HOLDS)))].sort((a, b) => a.number - b.number);
  }

  state(): RunState {
    const facts = Object.fromEntries(FACT_TABLES.map((name) => [name, rowsOf(this.table(factTable(name)))]));
    return {
      counters: this.counters,
      policyId: this.policyId,
      works: rowsOf<Token>(this.table(WORKS)),
      dispatches: this.dispatches(),
      facts: facts as unknown as RunState["facts"],
    };
  }
}
