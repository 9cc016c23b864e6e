import { type Change, eventCountOf } from "../events";
import type { Net } from "../model";
import type { Counters } from "./ledger/rows";

/** Collects the changes of the batch in hand, and counts the events that they will be if someone reads them. */
export class ChangeLog {
  #changes: Change[] = [];

  constructor(
    private readonly net: Net,
    private readonly counters: Counters,
  ) {}

  add(change: Change): void {
    this.#changes.push(change);
    this.counters.events += eventCountOf(change, this.net);
  }

  take(): readonly Change[] {
    const changes = this.#changes;
    this.#changes = [];
    return changes;
  }
}
