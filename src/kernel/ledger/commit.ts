import { type RowWrites, rowsOf, VersionedTables } from "../../common";
import type { Token } from "../../events";
import { type Counters, type Dispatch, FACT_TABLES, factTable, HOLDS, type RunState, WORKS } from "./rows";

/** The ledger after one batch: all that readers see of a run. */
export class Commit extends VersionedTables {
  constructor(
    readonly counters: Readonly<Counters>,
    readonly policyId: string | undefined,
    writes: RowWrites,
    previous: Commit | undefined,
  ) {
    super(writes, previous);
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
