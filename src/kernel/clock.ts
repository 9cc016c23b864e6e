import { LATEST_TIME_MS } from "../common/duration";
import type { Script } from "../scenario/script";

export class FactoryEmulatorDurationError extends Error {
  override readonly name = "FactoryEmulatorDurationError";
  readonly code = "invalid_duration";

  constructor(readonly durationMs: number) {
    super(
      `A duration must be whole milliseconds, at least 0, and end before the year 10000. Found: ${String(durationMs)}.`,
    );
  }
}

export function isOnCalendar({ startEpochMs }: Script, elapsedMs: number): boolean {
  return startEpochMs + elapsedMs <= LATEST_TIME_MS;
}

/** The RFC 3339 text of an elapsed time. */
export function timeText({ startEpochMs }: Script, elapsedMs: number): string {
  return new Date(startEpochMs + elapsedMs).toISOString();
}
