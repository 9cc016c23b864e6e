import { known, parseDuration, quote } from "../../common";
import { type Arguments, fillIn, isPlaceholder, positiveInteger, takesSecret } from "./arguments";
import { type NextFiring, parseExpression } from "./cron-expression";
import type { FactoryCron } from "./definition";
import { REDACTED } from "./secrets";

/** A schedule whose firings are time Work that the station consumes. */
export interface TimeSchedule {
  readonly kind: "time";
  readonly triggerAtStart: boolean;
  readonly jitter: { readonly text: string; readonly nanoseconds: bigint };
  readonly expiryWindowMs: number | undefined;
  readonly next: NextFiring;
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

/** The state in which a controller's Work starts while the one before it is unfinished. */
export const SKIPPED_STATE = "skipped";

/** The name of the Work that a station's schedule submits. */
export function scheduledName(station: string, { kind }: Schedule): string {
  return `${kind === "time" ? "cron" : "scheduled"}:${station}`;
}

function parseInterval(text: string): NextFiring {
  const everyMs = Math.round(parseDuration(text) ?? 0);
  if (everyMs < 1) throw new Error("it is not a positive duration, such as 15m");
  return (epochMs) => epochMs + everyMs;
}

function parseFirings({ schedule, every = "" }: FactoryCron): NextFiring {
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

export function isReadable(cron: FactoryCron): boolean {
  return cronProblems(cron).length === 0;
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
      interval:
        text === undefined
          ? undefined
          : { text: takesSecret(cron.every, args) ? REDACTED : text, ms: known(controllerIntervalMs(text)) },
      maxConsecutiveFailures: positiveInteger(args, "maxConsecutiveFailures"),
    };
  }
  const jitter = cron.jitter || "0s";
  // Read late, so that a run whose schedule is no longer accepted can still be left by a fork.
  let next: NextFiring | undefined;
  return {
    kind: "time",
    triggerAtStart,
    jitter: { text: jitter, nanoseconds: BigInt(Math.round(known(parseDuration(jitter)) * 1e6)) },
    expiryWindowMs: Math.ceil(parseDuration(cron.expiryWindow ?? "") ?? 0) || undefined,
    next(epochMs) {
      next ??= parseFirings(cron);
      return next(epochMs);
    },
  };
}
