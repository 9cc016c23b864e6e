import type { FactoryEvent } from "./event";

/** The time since a stream's first event. It never runs backwards, though hosted timestamps may. */
export class EventClock {
  elapsedMs = 0;
  private startEpochMs: number | undefined;
  private lastTime = "";

  advance({ context: { eventTime } }: FactoryEvent): void {
    // Most events share their time with the one before, and parsing costs more than the rest of a fold.
    if (eventTime === this.lastTime) return;
    this.lastTime = eventTime;
    const epochMs = Date.parse(eventTime);
    if (Number.isNaN(epochMs)) return;
    this.startEpochMs ??= epochMs;
    this.elapsedMs = Math.max(this.elapsedMs, epochMs - this.startEpochMs);
  }
}
