import { at } from "../common";
import type { ServerLimits } from "./options";

/** `RUN_REQUEST`, `INITIAL_STRUCTURE_REQUEST` and `SESSION_STARTED`: without them a reader knows no Factory. */
export const OPENING_EVENTS = 3;

/**
 * A run's events as JSON text, by sequence number. All readers share it and hold only a position, so a slow one costs
 * no memory. Past its limits the oldest events go, but for the opening ones.
 */
export class EventLog {
  readonly opening: string[] = [];
  #texts: string[] = [];
  /** The sequence number of `#texts[0]`. */
  #offset = 0;
  #start = 0;
  #released = 0;
  #bytes = 0;
  /** The Factory that each `FACTORY_CHANGE` brings, by its sequence number. */
  readonly #factories = new Map<number, object>();

  constructor(private readonly limits: Pick<ServerLimits, "maxHistoryEvents" | "maxHistoryBytes">) {}

  /** From here on no event is missing. */
  get start(): number {
    return this.#start <= OPENING_EVENTS ? 0 : this.#start;
  }

  /** The events before this are stored, and may be shown. */
  get released(): number {
    return this.#released;
  }

  get end(): number {
    return this.#offset + this.#texts.length;
  }

  /** How many released events a reader gets who has those up to `cursor`, or none. */
  countAfter(cursor: number | undefined): number {
    if (cursor !== undefined) return this.#released - cursor - 1;
    return this.start === 0 ? this.#released : OPENING_EVENTS + this.#released - this.start;
  }

  text(sequence: number): string | undefined {
    return sequence < Math.max(this.#start, OPENING_EVENTS)
      ? this.opening[sequence]
      : this.#texts[sequence - this.#offset];
  }

  /** The events that are held, of those from `from` up to `to`. */
  slice(from: number, to: number): string[] {
    const rest = this.#texts.slice(Math.max(from, this.#start) - this.#offset, Math.max(0, to - this.#offset));
    return this.opening.slice(from, Math.min(to, this.#start)).concat(rest);
  }

  add(text: string, newFactory?: object): void {
    if (newFactory) this.#factories.set(this.end, newFactory);
    if (this.end < OPENING_EVENTS) this.opening.push(text);
    this.#texts.push(text);
    this.#bytes += Buffer.byteLength(text);
  }

  /** For a run that goes on from a later point than its events reach. */
  skipTo(sequence: number): void {
    this.#texts = [];
    this.#bytes = 0;
    this.#offset = sequence;
    this.#start = sequence;
  }

  /** A reader who misses the changes of the Factory must start from the one that they left. */
  openWith(factory: object): void {
    for (const [index, text] of this.opening.entries()) {
      const event = JSON.parse(text);
      if (event.payload.factory)
        this.opening[index] = JSON.stringify({ ...event, payload: { ...event.payload, factory } });
    }
  }

  release(end: number): void {
    this.#released = end;
  }

  /** Drops the oldest of the events before `before`, until the limits are met. */
  trim(before: number): void {
    const { maxHistoryEvents, maxHistoryBytes } = this.limits;
    while (this.#start < before && (this.end - this.#start > maxHistoryEvents || this.#bytes > maxHistoryBytes)) {
      const factory = this.#factories.get(this.#start);
      if (factory) this.openWith(factory);
      this.#factories.delete(this.#start);
      const index = this.#start++ - this.#offset;
      this.#bytes -= Buffer.byteLength(at(this.#texts, index));
      this.#texts[index] = "";
    }
    if (2 * (this.#start - this.#offset) <= this.#texts.length) return;
    this.#texts = this.#texts.slice(this.#start - this.#offset);
    this.#offset = this.#start;
  }
}
