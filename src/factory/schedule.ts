import { CronDate, CronPattern } from "croner";
import { at, known } from "../common/collections";
import { parseDuration } from "../common/duration";
import { quote } from "../common/issue";
import { type Arguments, fillIn, isPlaceholder, positiveInteger } from "./arguments";
import type { FactoryCron } from "./definition";

/** A schedule whose firings are time Work that the station consumes. */
export interface TimeSchedule {
  readonly kind: "time";
  readonly triggerAtStart: boolean;
  readonly jitter: { readonly text: string; readonly nanoseconds: bigint };
  readonly expiryWindowMs: number | undefined;
  /** The firing after the one at `epochMs`, or after the start. */
  next(epochMs: number): number | undefined;
}

/** `every: ${argument}`: each controller Work runs a timer that submits Work. The station never dispatches. */
export interface ControllerSchedule {
  readonly kind: "controller";
  readonly triggerAtStart: boolean;
  /** Undefined without the argument, and then no timer starts. */
  readonly interval: { readonly text: string; readonly ms: number } | undefined;
  readonly maxConsecutiveFailures: number | undefined;
}

export type Schedule = TimeSchedule | ControllerSchedule;

/** Arguments that a controller schedule reads by name. */
export const CONTROLLER_ARGUMENTS = ["triggerAtStart", "maxConsecutiveFailures"] as const;

/** The state in which a controller's Work starts while the one before it is unfinished. */
export const SKIPPED_STATE = "skipped";

/** The name of the Work that a station's schedule submits. */
export function scheduledName(station: string, { kind }: Schedule): string {
  return `${kind === "time" ? "cron" : "scheduled"}:${station}`;
}

/** How many values each of the five fields has, and the first of them. */
const FIELD_RANGES = [
  [60, 0],
  [24, 0],
  [31, 1],
  [12, 1],
  [7, 0],
] as const;

/** Hosted lets a step be longer than its field, which leaves only the first value. The library refuses that. */
function withoutLongSteps(expression: string): string {
  const fields = expression.split(/\s+/).map((field, index) => {
    const [size, first] = at(FIELD_RANGES, index);
    return field.replace(/([^,/-]+)(?:-[^,/]+)?\/(\d+)/g, (stepped, start: string, step: string) => {
      if (Number(step) <= size) return stepped;
      return start === "*" ? `${first}` : start;
    });
  });
  return fields.join(" ");
}

function parseInterval(text: string): TimeSchedule["next"] {
  const everyMs = Math.round(parseDuration(text) ?? 0);
  if (everyMs < 1) throw new Error("it is not a positive duration, such as 15m");
  return (epochMs) => epochMs + everyMs;
}

const FEBRUARY = 1;

/** The library takes a 30 or 31 February for early March and searches on from there, past 1 March. */
function following(date: CronDate, pattern: CronPattern): CronDate | null {
  const { year, month } = date;
  const found = date.increment(pattern, {}, false);
  if (month !== FEBRUARY || !found || (found.month === month && found.year === year)) return found;
  const justBeforeMarch = { year, month: FEBRUARY + 1, day: 1, hour: 0, minute: 0, second: -1 };
  return Object.assign(found, justBeforeMarch).increment(pattern, {}, false);
}

function parseExpression(schedule: string): TimeSchedule["next"] {
  const [, timezone, expression = ""] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(schedule.trim()) ?? [];
  if (expression.startsWith("@every ")) return parseInterval(expression.slice(7).trim());
  // The library would take six or seven fields too, and text with a colon for a single date.
  if (!/^@[a-z]+$/i.test(expression) && (expression.split(/\s+/).length !== 5 || expression.includes(":"))) {
    throw new Error("it needs five fields: minute, hour, day, month and weekday");
  }
  const text = expression === "@midnight" ? "@daily" : withoutLongSteps(expression.replaceAll("?", "*"));
  // The library's parts rather than its `Cron`, which would bring a job runner into every bundle.
  const pattern = new CronPattern(text, timezone, { sloppyRanges: true });
  const next = (epochMs: number): number | undefined => {
    let date: CronDate | null = new CronDate(new Date(epochMs), timezone ?? 0);
    // When clocks go back, a local time stands for its first occurrence, which may be over.
    do date = following(date, pattern);
    while (date && date.getTime() <= epochMs);
    return date?.getTime();
  };
  // An unknown time zone shows only on first use.
  if (timezone) next(0);
  return next;
}

function parseFirings({ schedule, every = "" }: FactoryCron): TimeSchedule["next"] {
  return schedule ? parseExpression(schedule) : parseInterval(every);
}

/** What is wrong with a `cron`, as pairs of a key (none for the whole) and a message. */
export function cronProblems(cron: FactoryCron): [key: string | undefined, message: string][] {
  const problems: [string | undefined, string][] = [];
  if (Boolean(cron.schedule) === Boolean(cron.every))
    problems.push([undefined, "Give exactly one of schedule and every."]);
  else if (!isPlaceholder(cron.every)) {
    try {
      parseFirings(cron);
    } catch (error) {
      const key = cron.schedule ? "schedule" : "every";
      problems.push([key, `${quote(cron[key])} cannot be read: ${(error as Error).message}.`]);
    }
  }
  for (const key of ["jitter", "expiryWindow"] as const) {
    const text = cron[key];
    if (text && parseDuration(text) === undefined)
      problems.push([key, `${quote(text)} is not a duration, such as 5m.`]);
  }
  return problems;
}

/** A controller's interval, if it is within the hosted runtime's range of 1s to 168h. */
export function controllerIntervalMs(text: string): number | undefined {
  const ms = parseDuration(text);
  return ms !== undefined && ms >= 1_000 && ms <= 168 * 3_600_000 ? Math.round(ms) : undefined;
}

export function compileSchedule(cron: FactoryCron, args: Arguments): Schedule {
  const triggerAtStart = cron.triggerAtStart === true;
  if (isPlaceholder(cron.every)) {
    const text = fillIn(cron.every, args);
    const override = args.get("triggerAtStart");
    return {
      kind: "controller",
      triggerAtStart: override ? /^(1|t|true)$/i.test(override) : triggerAtStart,
      interval: text === undefined ? undefined : { text, ms: known(controllerIntervalMs(text)) },
      maxConsecutiveFailures: positiveInteger(args, "maxConsecutiveFailures"),
    };
  }
  const jitter = cron.jitter || "0s";
  return {
    kind: "time",
    triggerAtStart,
    jitter: { text: jitter, nanoseconds: BigInt(Math.round(known(parseDuration(jitter)) * 1e6)) },
    expiryWindowMs: Math.ceil(parseDuration(cron.expiryWindow ?? "") ?? 0) || undefined,
    next: parseFirings(cron),
  };
}
