/** Whom a cursor counts for: the rule as a whole, a parent, or the lineages with these roots. */
export type CursorScope = "r" | "p" | "l";

/** Nearly every cursor is of one lineage, and has a number, which costs far less to make and look up than text. */
export type CursorKey = number | string;

const MOST_RULES = 1_024;

export function cursorKey(rule: number, scope: CursorScope, slots: readonly number[]): CursorKey {
  const isNumber = scope === "l" && slots.length === 1 && rule < MOST_RULES;
  return isNumber ? (slots[0] as number) * MOST_RULES + rule : `${rule}${scope}${slots}`;
}

export function partsOfCursorKey(key: CursorKey): [rule: number, scope: CursorScope, slots: number[]] {
  if (typeof key === "number") return [key % MOST_RULES, "l", [Math.floor(key / MOST_RULES)]];
  const [rule = 0, ...slots] = (key.match(/\d+/g) ?? []).map(Number);
  return [rule, key.replace(/[\d,]/g, "") as CursorScope, slots];
}
