import { isObject } from "../../common";

/** Throws a `Flaw` at the first thing wrong with a value. */
export type Check = (value: unknown) => void;

export class Flaw extends Error {
  readonly path: (string | number)[] = [];
}

export function need(isMet: unknown, wanted: string): asserts isMet {
  if (!isMet) throw new Flaw(`Must ${wanted}.`);
}

export function checkUnder(key: string | number, check: Check, value: unknown): void {
  try {
    check(value);
  } catch (error) {
    if (error instanceof Flaw) error.path.unshift(key);
    throw error;
  }
}

export const text: Check = (value) => need(typeof value === "string", "be text");
export const flag: Check = (value) => need(typeof value === "boolean", "be true or false");
export const anything: Check = () => {};

/** A whole number from `least` to just below `end`. `what` says where that bound comes from. */
export function below(end: number, what: string, least = 0): Check {
  const wanted = `be ${what}, at least ${least} and below ${end}`;
  return (value) => need(Number.isInteger(value) && (value as number) >= least && (value as number) < end, wanted);
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function list(check: Check, leastLength = 0): Check {
  return (value) => {
    need(Array.isArray(value) && value.length >= leastLength, `be a list of at least ${leastLength}`);
    for (const [index, item] of value.entries()) checkUnder(index, check, item);
  };
}

/** An object or a tuple with just these parts. `relate` then judges them together. */
export function row<Row>(parts: { readonly [Key in keyof Row]-?: Check }, relate?: (row: Row) => void): Check {
  const isTuple = Array.isArray(parts);
  const checks = Object.entries<Check>(parts);
  return (value) => {
    need(isTuple ? Array.isArray(value) : isObject(value), isTuple ? "be a list" : "be an object");
    const given = value as Record<string, unknown>;
    for (const key in given) if (!Object.hasOwn(parts, key)) checkUnder(key, () => need(false, "not be there"), 0);
    for (const [key, check] of checks) checkUnder(isTuple ? Number(key) : key, check, given[key]);
    relate?.(value as Row);
  };
}

/** Refuses a value that it has been given before. */
export function unique(check: Check, wanted = "not repeat"): Check {
  const seen = new Set();
  return (value) => {
    check(value);
    need(seen.size < seen.add(value).size, wanted);
  };
}
