import { LATEST_TIME_MS } from "../common";
import type { Script } from "./scenario/script";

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

const DAY_MS = 86_400_000;
const TWO_DIGITS = Array.from({ length: 100 }, (_, value) => `${value}`.padStart(2, "0"));
let latestDay = { number: Number.NaN, text: "" };

/** The RFC 3339 text of an elapsed time. `toISOString` costs as much as a whole event, so it gives only the day. */
export function timeText({ startEpochMs }: Script, elapsedMs: number): string {
  const epochMs = startEpochMs + elapsedMs;
  const number = Math.floor(epochMs / DAY_MS);
  if (number !== latestDay.number) latestDay = { number, text: new Date(epochMs).toISOString().slice(0, -13) };
  const ms = epochMs - number * DAY_MS;
  const part = (unitMs: number, count: number): string => TWO_DIGITS[Math.floor(ms / unitMs) % count] as string;
  return `${latestDay.text}${part(3_600_000, 24)}:${part(60_000, 60)}:${part(1_000, 60)}.${part(10, 100)}${ms % 10}Z`;
}
