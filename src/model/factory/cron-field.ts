import { quote } from "../../common";

interface FieldKind {
  readonly name: string;
  readonly first: number;
  readonly last: number;
  /** For the values from `first` on. */
  readonly words?: readonly string[];
}

export const MINUTE: FieldKind = { name: "minute", first: 0, last: 59 };
export const HOUR: FieldKind = { name: "hour", first: 0, last: 23 };
export const DAY: FieldKind = { name: "day", first: 1, last: 31 };
export const MONTH: FieldKind = {
  name: "month",
  first: 1,
  last: 12,
  words: ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"],
};
export const WEEKDAY: FieldKind = {
  name: "weekday",
  first: 0,
  last: 6,
  words: ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"],
};

interface Field {
  /** In rising order. */
  readonly values: readonly number[];
  /** Whether it has a `*` without a longer step. Listing every value does not make it open. */
  readonly isOpen: boolean;
}

const NUMBER = /^\+?\d+$/;

function readValue(text: string, kind: FieldKind): number {
  const { first, last, words = [] } = kind;
  const value = NUMBER.test(text) ? Number(text) : first + words.indexOf(text.toUpperCase());
  if (value >= first && value <= last) return value;
  if (text === "") throw new Error("lacks a value, as in 5, 1-5 or */5");
  const named = words.length > 0 ? ` or ${words[0]} to ${words.at(-1)}` : "";
  const hint = kind === WEEKDAY && value === 7 ? " (Sunday is 0)" : "";
  throw new Error(`must be within ${first} to ${last}${named}${hint}`);
}

function readItem(item: string, kind: FieldKind): Field {
  const [range = "", stepText, ...moreSteps] = item.split("/");
  if (moreSteps.length > 0) throw new Error("has more than one step");
  const step = Number(stepText ?? 1);
  if (!NUMBER.test(stepText ?? "1") || step < 1) throw new Error("needs a step that is a whole number from 1 up");
  const [low = "", high, ...moreEnds] = range.split("-");
  const isAll = low === "*" || low === "?";
  let { first, last } = kind;
  if (!isAll) {
    if (moreEnds.length > 0) throw new Error("has more than one hyphen");
    first = readValue(low, kind);
    if (high !== undefined) last = readValue(high, kind);
    else if (stepText === undefined) last = first;
    if (first > last) throw new Error("runs backwards: list its two parts, with a comma between them");
  }
  const values: number[] = [];
  for (let value = first; value <= last; value += step) values.push(value);
  return { values, isOpen: isAll && step === 1 };
}

/** One of a schedule's five fields. @throws an Error that names the field, the item and the cause. */
export function readField(text: string, kind: FieldKind): Field {
  const values = new Set<number>();
  let isOpen = false;
  for (const item of new Set(text.split(",").filter(Boolean))) {
    try {
      const read = readItem(item, kind);
      for (const value of read.values) values.add(value);
      isOpen ||= read.isOpen;
    } catch (error) {
      throw new Error(`the ${kind.name} ${quote(item)} ${(error as Error).message}`);
    }
  }
  return { values: [...values].sort((a, b) => a - b), isOpen };
}
