import { wrapAnsi } from "fast-wrap-ansi";
import { countText, spanText } from "../../common";
import { safeText } from "./safe-text";

/** From each size up, what a duration is rounded to, so that it shows two units at most. */
const ROUNDING_MS = [
  [86_400_000, 3_600_000],
  [3_600_000, 60_000],
  [10_000, 1_000],
] as const;

/** `1 event`, `2 events`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${countText(count)} ${count === 1 ? one : many}`;
}

/** A duration at a glance: `250ms`, `2.5s`, `2m35s`, `3d4h`. */
export function durationText(ms: number): string {
  const [, unitMs] = ROUNDING_MS.find(([fromMs]) => ms >= fromMs) ?? [];
  if (unitMs) return spanText(Math.round(ms / unitMs) * unitMs);
  return ms >= 1_000 ? `${Math.round(ms / 10) / 100}s` : spanText(Math.round(ms));
}

/** A share from 0 to 1. Only none reads as 0%, and only all as 100%. */
export function percentText(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

const WRAP_COLUMNS = 110;

/** Breaks prose at spaces. Every line starts with `indent`, but the first with `bullet` if one is given. */
export function wrap(text: string, indent = "", bullet = indent): string[] {
  const linesAfter = (start: string, prose: string): string[] =>
    wrapAnsi(prose, WRAP_COLUMNS - start.length).split("\n");
  const [first, ...rest] = linesAfter(bullet, safeText(text));
  return [bullet + first, ...(rest.length > 0 ? linesAfter(indent, rest.join(" ")) : []).map((line) => indent + line)];
}
