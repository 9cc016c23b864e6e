import type { Change, EventWriter, FactoryEvent } from "../events";
import type { Commit } from "./ledger/commit";
import type { RequestResult } from "./request";
import type { Order } from "./stages/turn";

const NO_EVENTS: readonly FactoryEvent[] = Object.freeze([]);

/** What one order came to. It holds nothing of the running world, so it can be read at any time. */
export class Batch {
  #events: readonly FactoryEvent[] | undefined;

  constructor(
    readonly order: Order,
    /** Of a command. */
    readonly result: RequestResult | undefined,
    readonly changes: readonly Change[],
    readonly eventCount: number,
    readonly commit: Commit,
    private readonly writer: EventWriter,
  ) {}

  /** Written when they are first read. */
  get events(): readonly FactoryEvent[] {
    if (this.eventCount === 0) return NO_EVENTS;
    const { nowMs, ticks, events } = this.commit.counters;
    this.#events ??= this.writer.write(this.changes, { nowMs, tick: ticks - 1, sequence: events - this.eventCount });
    return this.#events;
  }
}
