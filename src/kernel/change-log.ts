import { attemptCountOf, type Change, eventCountOf } from "../events";
import type { Model } from "../model";
import type { Counters } from "./ledger/rows";

/** Collects the changes of the batch in hand, and counts the events that they will be if someone reads them. */
export class ChangeLog {
  #changes: Change[] = [];

  constructor(
    private readonly model: Model,
    private readonly counters: Counters,
  ) {}

  add(change: Change): void {
    this.#changes.push(change);
    const { model, counters } = this;
    counters.events += eventCountOf(change, model.net);
    if (model.script.writesAttempts) this.#countAttempts(change);
  }

  #countAttempts(change: Change): void {
    const count = attemptCountOf(change, this.model);
    this.counters.events += count;
    this.counters.attemptEvents += count;
  }

  take(): readonly Change[] {
    const changes = this.#changes;
    this.#changes = [];
    return changes;
  }
}
