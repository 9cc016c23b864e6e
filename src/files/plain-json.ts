import { MAX_NESTING } from "../common";

/** `JSON.parse` has no limit of nesting, so only a short text is sure to be refused quickly. */
const MOST_CHARACTERS = 1_000_000;
/** The end of every key. It also matches inside some texts, which only makes them take the slow way. */
const KEY_END = /(?<![^\\]\\)"\s*:/g;

/** NaN if the value nests too deep or holds a number that is not finite. */
function countKeys(value: unknown, depth: number): number {
  if (value === Infinity || value === -Infinity) return NaN;
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= MAX_NESTING) return NaN;
  const items = Object.values(value);
  let count = Array.isArray(value) ? 0 : items.length;
  for (const item of items) count += countKeys(item, depth + 1);
  return count;
}

/**
 * The value of a text that is strict JSON and has nothing to report; else undefined. The engine's parser needs no
 * warming up, but it hides a repeated key: the value then has fewer keys than the text.
 */
export function plainJson(text: string): unknown {
  if (text.length > MOST_CHARACTERS) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return countKeys(value, 0) === (text.match(KEY_END)?.length ?? 0) ? value : undefined;
  } catch {
    return undefined;
  }
}
