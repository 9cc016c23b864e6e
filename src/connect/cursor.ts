import type { FactoryEvent } from "../events";
import { ConnectionError } from "./endpoint";

export function wasReset(why = "The server has begun another run."): ConnectionError {
  return new ConnectionError("reset", `${why} Subscribe again to follow it from its start.`);
}

/** How far one run has been read. */
export class Cursor {
  generation: string | undefined;
  #first: FactoryEvent | undefined;
  #last: FactoryEvent | undefined;
  /** The `id:` line of the last event. Hosted writes none. */
  #lastId = "";
  /** From a reconnection to its first new event. Older hosted releases know no cursor, and send all again. */
  #mayRepeat = false;

  get isSet(): boolean {
    return this.#last !== undefined;
  }

  get query(): string {
    const { generation } = this;
    const after = this.#last && { after_event_id: this.#last.id, ...(generation && { generation }) };
    return after ? `?${new URLSearchParams(after)}` : "";
  }

  get headers(): Record<string, string> {
    return this.#lastId ? { "Last-Event-ID": this.#lastId } : {};
  }

  /** @throws ConnectionError if the stream that has opened is another run's. */
  reopen(generation: string | undefined): void {
    if (this.isSet && generation !== this.generation) throw wasReset();
    this.generation = generation;
    this.#mayRepeat = this.isSet;
  }

  /**
   * Moves on to an event, unless it has been read.
   * @throws ConnectionError if another event had its place.
   */
  take(event: FactoryEvent, id: string): boolean {
    const { sequence, eventTime } = event.context;
    if (this.#mayRepeat && this.#last && sequence <= this.#last.context.sequence) {
      const read = [this.#first, this.#last].find((one) => one?.context.sequence === sequence);
      if (read && (read.id !== event.id || read.context.eventTime !== eventTime)) throw wasReset();
      return false;
    }
    this.#mayRepeat = false;
    this.#first ??= event;
    this.#last = event;
    this.#lastId = id;
    return true;
  }
}
