import { LATEST_TIME_MS, quote } from "../../common";

/** A Monday, so that a week's schedules read naturally. */
export const DEFAULT_START_AT = "2030-01-07T00:00:00.000Z";

const EARLIEST_TIME_MS = -62_167_219_200_000;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ]((?:[01]\d|2[0-3]):[0-5]\d):([0-5]\d|60)(?:\.(\d+))?([Zz]|[+-]\d\d:\d\d)$/;

/** The epoch milliseconds of an RFC 3339 time. A leap second is real, but `Date` cannot hold it. */
export function readStartAt(text: string): number | "leap-second" | "invalid" {
  const [, date, minute, second, fraction = "", zone = ""] = RFC_3339.exec(text) ?? [];
  const dayMs = Date.parse(`${date}T00:00:00Z`);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(dayMs) || !new Date(dayMs).toISOString().startsWith(`${date}T`)) return "invalid";
  if (second === "60") return minute === "23:59" || zone.length > 1 ? "leap-second" : "invalid";
  const ms = Date.parse(`${date}T${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}${zone.toUpperCase()}`);
  return ms >= EARLIEST_TIME_MS && ms <= LATEST_TIME_MS ? ms : "invalid";
}

const NEARLY_RFC_3339 =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?$/i;

/** What is wrong with a text that `readStartAt` finds invalid. Near misses get the text to write instead. */
export function startAtProblem(text: string): string {
  const [, date, minute = "00:00", second = ":00", hours, minutes = "00"] = NEARLY_RFC_3339.exec(text.trim()) ?? [];
  const mended = `${date}T${minute}${second}${hours ? `${hours}:${minutes}` : "Z"}`;
  return readStartAt(mended) === "invalid"
    ? `${quote(text)} is not a real RFC 3339 time, such as 2030-01-02T03:04:05Z.`
    : `${quote(text)} needs RFC 3339's form, with seconds and a zone of Z or +hh:mm. Did you mean ${quote(mended)}?`;
}
