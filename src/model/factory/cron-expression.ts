import { DAY_MS, type NextWallTime, parseDuration, TimeZone } from "../../common";
import { DAY, HOUR, MINUTE, MONTH, readField, WEEKDAY } from "./cron-field";

/** The firing after the one at `epochMs`, or after the start. */
export type NextFiring = (epochMs: number) => number | undefined;

const WORDS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);

const MINUTE_MS = 60_000;
/** No date is further off than 29 February, which 2100 leaves out. */
const LONGEST_GAP_DAYS = 8 * 366;
/** Hosted counts a duration's nanoseconds in 64 bits. */
const LONGEST_INTERVAL_MS = 2 ** 63 / 1e6;

function parseEvery(text: string): NextFiring {
  const ms = /[d\s]/.test(text) ? undefined : parseDuration(text.replace(/^[+-]/, ""));
  if (ms === undefined || ms > LONGEST_INTERVAL_MS) {
    throw new Error("@every needs a duration without days or spaces, such as 36h or 1h30m, of at most 292 years");
  }
  // Rounded to nanoseconds first, since 4.35m comes out just short of 261 seconds.
  const seconds = text.startsWith("-") ? 1 : Math.max(1, Math.floor(Math.round(ms * 1e6) / 1e9));
  return (epochMs) => (Math.floor(epochMs / 1_000) + seconds) * 1_000;
}

function parseFields(expression: string): NextWallTime {
  const texts = expression.split(/\s+/).filter(Boolean);
  if (texts.length !== 5) {
    throw new Error(`it needs five fields (minute, hour, day, month and weekday), but has ${texts.length}`);
  }
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = texts;
  const minutes = readField(minute, MINUTE).values;
  const hours = readField(hour, HOUR).values;
  const days = readField(day, DAY);
  const months = readField(month, MONTH).values;
  const weekdays = readField(weekday, WEEKDAY);

  function isFiringDay(date: Date): boolean {
    if (!months.includes(date.getUTCMonth() + 1)) return false;
    const isDay = days.values.includes(date.getUTCDate());
    const isWeekday = weekdays.values.includes(date.getUTCDay());
    return days.isOpen || weekdays.isOpen ? isDay && isWeekday : isDay || isWeekday;
  }

  function firstMinuteOfDay(from: number): number | undefined {
    for (const hour of hours) {
      if (hour * 60 + 59 < from) continue;
      for (const minute of minutes) if (hour * 60 + minute >= from) return hour * 60 + minute;
    }
    return undefined;
  }

  const next: NextWallTime = (wallMs) => {
    const today = Math.floor(wallMs / DAY_MS);
    for (let day = today; day <= today + LONGEST_GAP_DAYS; day++) {
      const midnightMs = day * DAY_MS;
      if (!isFiringDay(new Date(midnightMs))) continue;
      const minute = firstMinuteOfDay((wallMs - midnightMs) / MINUTE_MS);
      if (minute !== undefined) return midnightMs + minute * MINUTE_MS;
    }
    return undefined;
  };
  if (next(0) !== undefined) return next;
  const hasEmptyField = texts.some((text) => /^,+$/.test(text));
  throw new Error(`it never fires, since ${hasEmptyField ? "a field has only commas" : "its month has no such day"}`);
}

/**
 * A `schedule` in the hosted runtime's dialect, which is that of robfig/cron 3.0.1's standard parser.
 * @throws an Error that says why hosted would refuse it.
 */
export function parseExpression(schedule: string): NextFiring {
  const [, zoneName, expression = ""] = /^(?:(?:CRON_)?TZ=([^ ]*)\s*)?(.*)$/s.exec(schedule.trim()) ?? [];
  const zone = zoneName === undefined ? undefined : new TimeZone(zoneName);
  if (expression.startsWith("@every ")) return parseEvery(expression.slice("@every ".length));
  if (expression.startsWith("@") && !WORDS.has(expression)) {
    throw new Error(`the words are ${[...WORDS.keys()].join(", ")} and @every with a duration, in lower case`);
  }
  const next = parseFields(WORDS.get(expression) ?? expression);
  return (epochMs) => (zone ? zone.firstInstant(epochMs + 1, next) : next(epochMs + 1));
}
