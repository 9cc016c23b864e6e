const UNIT_MS = new Map([
  ["ns", 1e-6],
  ["us", 1e-3],
  ["µs", 1e-3],
  ["μs", 1e-3],
  ["ms", 1],
  ["s", 1_000],
  ["m", 60_000],
  ["h", 3_600_000],
  ["d", 86_400_000],
]);
// Escaped, since a single character beyond ASCII makes the bundled command slower to load.
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h|d) ?/y;
const LONGEST_TEXT = 64;

/** The latest instant that an event's RFC 3339 time can name. */
export const LATEST_TIME_MS = 253_402_300_799_999;

/** Milliseconds, perhaps fractional, in text such as `250ms`, `1h30m` or `2d`; undefined if it is no duration. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  if (text === "" || text.length > LONGEST_TEXT) return undefined;
  let totalMs = 0;
  PART.lastIndex = 0;
  while (PART.lastIndex < text.length) {
    const [, amount, unit = ""] = PART.exec(text) ?? [];
    if (amount === undefined) return undefined;
    totalMs += Number(amount) * (UNIT_MS.get(unit) ?? 0);
  }
  return totalMs <= LATEST_TIME_MS ? totalMs : undefined;
}

/** Whole milliseconds in a span: a number, or a duration's text. Undefined if it is neither. */
export function parseSpan(span: unknown): number | undefined {
  const ms = typeof span === "string" ? parseDuration(span) : span;
  return typeof ms === "number" && ms >= 0 && ms <= LATEST_TIME_MS ? Math.round(ms) : undefined;
}

/** Exact text for whole milliseconds, which `parseSpan` reads back: `1h30m`, `2s500ms`. */
export function spanText(ms: number): string {
  let restMs = ms;
  let text = "";
  for (const unit of ["d", "h", "m", "s", "ms"]) {
    const unitMs = UNIT_MS.get(unit) ?? 1;
    if (restMs >= unitMs) text += `${Math.floor(restMs / unitMs)}${unit}`;
    restMs %= unitMs;
  }
  return text || "0s";
}
