import { copyJson, quote } from "../../common";
import type { FactoryEvent } from "../../events";
import { FactoryEventSinkError } from "./sink-error";

export interface EventLogOptions {
  /** The most events that the sink keeps. A batch that would pass it is refused whole. */
  readonly maxEvents: number;
  /** Awaited with a copy of each batch before it is kept; its rejection is the write's. */
  readonly beforeWrite?: (events: readonly FactoryEvent[]) => void | Promise<void>;
}

export function checkCapacity(maxEvents: number): void {
  if (Number.isSafeInteger(maxEvents) && maxEvents >= 1) return;
  const given = typeof maxEvents === "string" ? quote(maxEvents) : String(maxEvents);
  throw new FactoryEventSinkError("invalid_capacity", `maxEvents must be a whole number from 1 up, not ${given}.`);
}

export function checkRoom(total: number, maxEvents: number): void {
  if (total <= maxEvents) return;
  const message = `This batch would bring the sink to ${total} events, above its ${maxEvents}. Raise maxEvents.`;
  throw new FactoryEventSinkError("capacity_exceeded", message);
}

/** What both sinks share: a bounded list that takes whole batches, one at a time, in call order. */
export class EventLog {
  readonly #options: EventLogOptions;
  readonly #admit: ((batch: readonly FactoryEvent[]) => void) | undefined;
  readonly #events: FactoryEvent[] = [];
  #settled: Promise<void> = Promise.resolve();
  #isClosed = false;

  /** `admit` has the last word on a batch: it throws, or the batch is kept. */
  constructor(options: EventLogOptions, admit?: (batch: readonly FactoryEvent[]) => void) {
    const maxEvents = options?.maxEvents;
    checkCapacity(maxEvents);
    this.#options = { maxEvents, beforeWrite: options.beforeWrite };
    this.#admit = admit;
  }

  async write(events: readonly FactoryEvent[]): Promise<void> {
    if (this.#isClosed) throw new FactoryEventSinkError("closed", "The sink is closed. Write to a new one.");
    if (!Array.isArray(events) || events.length === 0) {
      throw new FactoryEventSinkError("empty_batch", "A batch must be a list of at least one event.");
    }
    const batch = copyJson(events);
    const written = this.#settled.then(() => this.#append(batch));
    // The failure belongs to this write's caller, not to the writes queued behind it.
    this.#settled = written.catch(() => undefined);
    return written;
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#settled;
  }

  snapshot(): FactoryEvent[] {
    return copyJson(this.#events);
  }

  async #append(batch: readonly FactoryEvent[]): Promise<void> {
    const { maxEvents, beforeWrite } = this.#options;
    await beforeWrite?.(copyJson(batch));
    checkRoom(this.#events.length + batch.length, maxEvents);
    this.#admit?.(batch);
    // Spreading a large batch into push() would overflow the stack.
    for (const event of batch) this.#events.push(event);
  }
}
