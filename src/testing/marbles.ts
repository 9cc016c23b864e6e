import { addTo, parseSpan, quote, spanText } from "../common";

/** A marble is one character, and this block has 20,000 in a row with no meaning in a diagram. */
const FIRST_MARBLE = 0x4e00;
const MOST_LINES = 20_000;

function readLine(line: string, earliestMs: number): [atMs: number, label: string] {
  const [, span, label] = /^(\S+) +(.+)$/s.exec(line) ?? [];
  const atMs = parseSpan(span);
  if (atMs === undefined || label === undefined) {
    throw new RangeError(`${quote(line)} must be a time and a label, such as "1m30s review:ACCEPTED idea-1".`);
  }
  if (atMs < earliestMs) throw new RangeError(`${quote(line)} is earlier than the line before it.`);
  return [atMs, label];
}

/**
 * The arguments of `expectObservable(...).toBe`, from lines as `timeline` gives them. The label `|` is completion, and
 * `#` an error. It does the sums that a diagram needs, where every marble and bracket takes a millisecond.
 */
export function toMarbles(lines: readonly string[]): [marbles: string, values: Record<string, string>] {
  if (lines.length > MOST_LINES) throw new RangeError(`A diagram holds up to ${MOST_LINES} lines.`);
  const values: Record<string, string> = {};
  const instants = new Map<number, string[]>();
  let latestMs = 0;
  for (const [index, line] of lines.entries()) {
    const [atMs, label] = readLine(line, latestMs);
    const marble = label === "|" || label === "#" ? label : String.fromCharCode(FIRST_MARBLE + index);
    if (marble !== label) values[marble] = label;
    addTo(instants, atMs, marble);
    latestMs = atMs;
  }
  let diagram = "";
  let frameMs = 0;
  for (const [atMs, marbles] of instants) {
    if (atMs < frameMs) {
      const cause = `No diagram can show ${spanText(atMs)}: the group before it lasts until ${spanText(frameMs)}.`;
      throw new RangeError(`${cause} Use longer durations, or compare timeline()'s lines.`);
    }
    const group = marbles.length > 1 ? `(${marbles.join("")})` : marbles.join("");
    diagram += ` ${atMs - frameMs}ms ${group}`;
    frameMs = atMs + group.length;
  }
  return [diagram, values];
}
