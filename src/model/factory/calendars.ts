import { DAY_MS, known, type NextWallTime, TimeZone } from "../../common";

/** The working hours of one pool or one workstation. */
export interface CalendarDefinition {
  pool?: string;
  workstation?: string;
  /** Such as `mon-fri` or `[sat, sun]`. Default: every day. */
  days?: string | readonly string[];
  /** `09:00`. Hours that end before they begin go on past midnight. Default: all day. */
  from?: string;
  to?: string;
  /** An IANA name. Default: UTC. */
  zone?: string;
}

/** The first instant from `epochMs` on that is within working hours; Infinity if there is none. */
export type NextOpening = (epochMs: number) => number;

const DAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
/** The weekday of 1 January 1970. */
const THURSDAY = 4;
/** Hours in two zones may overlap in only a few weeks of the year. */
const LONGEST_SEARCH_MS = 2 * 366 * DAY_MS;

function dayNamed(text: string): number {
  const name = text.trim().toLowerCase();
  return name.length < 3 ? -1 : DAYS.findIndex((day) => day.startsWith(name));
}

/** Sunday is 0. Undefined if some part is neither a day nor a range of days. */
export function readDays(days: CalendarDefinition["days"] = "sun-sat"): Set<number> | undefined {
  const found = new Set<number>();
  for (const part of [days].flat().flatMap((text) => text.split(","))) {
    const [first = -1, last = first, surplus] = part.split(/[-–]/).map(dayNamed);
    if (first < 0 || last < 0 || surplus !== undefined) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) found.add((first + step) % 7);
  }
  return found;
}

/** Milliseconds after midnight, of `0:00` to `24:00`. */
export function readTimeOfDay(text: string): number | undefined {
  const [, hours, minutes] = /^\s*(\d\d?):([0-5]\d)(?::00)?\s*$/.exec(text) ?? [];
  const ms = (Number(hours) * 60 + Number(minutes)) * 60_000;
  return ms <= DAY_MS ? ms : undefined;
}

function compileHours({ days, from = "00:00", to = "24:00", zone }: CalendarDefinition): NextOpening {
  const weekdays = known(readDays(days));
  const [fromMs, toMs] = [known(readTimeOfDay(from)), known(readTimeOfDay(to))];
  const endMs = toMs > fromMs ? toMs : toMs + DAY_MS;
  const next: NextWallTime = (wallMs) => {
    for (let day = Math.floor(wallMs / DAY_MS) - 1; ; day++) {
      const isWorked = weekdays.has((((day + THURSDAY) % 7) + 7) % 7);
      if (isWorked && wallMs < day * DAY_MS + endMs) return Math.max(wallMs, day * DAY_MS + fromMs);
    }
  };
  const timeZone = zone === undefined ? undefined : new TimeZone(zone);
  return (epochMs) => known(timeZone ? timeZone.firstInstant(epochMs, next) : next(epochMs));
}

/** The hours of one pool or workstation, which is open whenever any of its calendars is. */
export interface Calendar {
  readonly name: string;
  readonly opensAtMs: NextOpening;
}

export function compileCalendar(name: string, definitions: readonly CalendarDefinition[]): Calendar[] {
  const hours = definitions.map(compileHours);
  if (hours.length === 0) return [];
  return [{ name, opensAtMs: (epochMs) => Math.min(...hours.map((next) => next(epochMs))) }];
}

/** When all of them are open. A run asks again and again while they are not, so the last answer is kept. */
export function commonHours(calendars: readonly Calendar[]): NextOpening {
  let closed = { fromMs: 0, untilMs: 0 };
  return (epochMs) => {
    if (epochMs >= closed.fromMs && epochMs < closed.untilMs) return closed.untilMs;
    let [triedMs, untilMs] = [Number.NaN, epochMs];
    while (untilMs !== triedMs && untilMs < epochMs + LONGEST_SEARCH_MS) {
      triedMs = untilMs;
      for (const { opensAtMs } of calendars) untilMs = opensAtMs(untilMs);
    }
    closed = { fromMs: epochMs, untilMs: untilMs === triedMs ? untilMs : Infinity };
    return closed.untilMs;
  };
}
