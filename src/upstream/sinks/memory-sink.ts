import type { FactoryEvent, FactoryEventSink } from "../../events";
import { EventLog, type EventLogOptions } from "./event-log";

export type MemoryFactoryEventSinkOptions = EventLogOptions;

/** Keeps events in memory, up to `maxEvents`. */
export class MemoryFactoryEventSink implements FactoryEventSink {
  readonly #log: EventLog;

  constructor(options: MemoryFactoryEventSinkOptions) {
    this.#log = new EventLog(options);
  }

  /** Copies the batch now, and keeps all of it or none once the earlier writes have settled. */
  write(events: readonly FactoryEvent[]): Promise<void> {
    return this.#log.write(events);
  }

  /** Refuses new writes at once, and resolves when the queued ones have settled. */
  close(): Promise<void> {
    return this.#log.close();
  }

  /** A copy of the accepted events. */
  snapshot(): FactoryEvent[] {
    return this.#log.snapshot();
  }
}
