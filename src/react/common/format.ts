export interface Axis {
  readonly label?: string;
  format(value: number): string;
  /** The distances that ticks may lie apart, ascending. */
  readonly increments?: readonly number[];
  /** Where the axis ends, if not at the largest value. */
  readonly max?: number;
}

const [SECOND_MS, MINUTE_MS, HOUR_MS, DAY_MS] = [1_000, 60_000, 3_600_000, 86_400_000];
const UNITS = [
  ["d", DAY_MS],
  ["h", HOUR_MS],
  ["m", MINUTE_MS],
  ["s", SECOND_MS],
] as const;

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const prices = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const percentages = new Intl.NumberFormat("en", { style: "percent" });

export function numberText(value: number): string {
  return numbers.format(value);
}

export function placeName({ workType, state }: { workType: string; state: string | undefined }): string {
  return `${workType}:${state ?? "unknown"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `1 event`, `2 events`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${numberText(count)} ${count === 1 ? one : many}`;
}

/** Only none reads as 0%, and only all as 100%. */
export function percentText(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : percentages.format(share);
}

/** To the cent, or to three digits if it is less than 1. */
export function costText(cost: number): string {
  return Math.abs(cost) >= 1 ? prices.format(cost) : String(Number(cost.toPrecision(3)));
}

/** In two units at most: `250ms`, `2.5s`, `2m35s`, `3d4h`. */
export function durationText(ms: number): string {
  if (ms > 0 && ms < SECOND_MS) return `${Math.round(ms)}ms`;
  if (ms < 10 * SECOND_MS) return `${numberText(ms / SECOND_MS)}s`;
  const [, grainMs = SECOND_MS] = UNITS[UNITS.findIndex(([, unitMs]) => ms >= unitMs) + 1] ?? [];
  let restMs = Math.round(ms / grainMs) * grainMs;
  let text = "";
  for (const [unit, unitMs] of UNITS) {
    if (restMs >= unitMs) text += `${Math.floor(restMs / unitMs)}${unit}`;
    restMs %= unitMs;
  }
  return text;
}

/** A position on the clock, at a steady width: `2d 03:04:05`. */
export function clockText(exactMs: number, hasMilliseconds = false): string {
  const ms = hasMilliseconds ? exactMs : Math.round(exactMs / SECOND_MS) * SECOND_MS;
  const time = new Date(ms % DAY_MS).toISOString().slice(11, hasMilliseconds ? 23 : 19);
  return ms < DAY_MS ? time : `${Math.floor(ms / DAY_MS)}d ${time}`;
}

const ROUND_COUNTS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const times = (unitMs: number, counts: number[]): number[] => counts.map((count) => count * unitMs);

export const ROUND_DURATIONS_MS: readonly number[] = [
  ...ROUND_COUNTS.filter((ms) => ms < SECOND_MS),
  ...times(SECOND_MS, [1, 2, 5, 10, 15, 30]),
  ...times(MINUTE_MS, [1, 2, 5, 10, 15, 30]),
  ...times(HOUR_MS, [1, 2, 3, 6, 12]),
  ...times(DAY_MS, ROUND_COUNTS),
];

export const DURATION_AXIS: Axis = { format: durationText, increments: ROUND_DURATIONS_MS };
export const COUNT_AXIS: Axis = { format: numberText, increments: ROUND_COUNTS };
export const NUMBER_AXIS: Axis = { format: numberText };
export const SHARE_AXIS: Axis = { format: percentText, increments: [0.25, 0.5, 1], max: 1 };
