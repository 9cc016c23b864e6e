import type { Issue, Path } from "./issue";

export type JsonObject = Record<string, unknown>;

/** Deeper input is refused, so that nothing which walks it can overflow the stack. */
export const MAX_NESTING = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain assignment would take `__proto__`, a legal name, for the prototype. */
export function setOwn(target: JsonObject, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

export function getOwn<T>(source: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return source !== undefined && Object.hasOwn(source, key) ? source[key] : undefined;
}

/** A mutable copy of trusted JSON, several times faster than `structuredClone`. */
export function copyJson<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = new Array(value.length);
    for (let index = 0; index < items.length; index++) items[index] = copyJson(value[index]);
    return items as T;
  }
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const item = (value as JsonObject)[key];
    if (item !== undefined) setOwn(copy, key, copyJson(item));
  }
  return copy as T;
}

export function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  for (const item of Object.values(value)) deepFreeze(item);
  return Object.freeze(value);
}

class NotJson extends Error {
  readonly path: (string | number)[] = [];
}

function sortedItem(value: unknown, key: string | number, depth: number): unknown {
  if (typeof value === "string" || typeof value === "number") return value;
  try {
    return sortedCopy(value, depth);
  } catch (error) {
    if (error instanceof NotJson) error.path.unshift(key);
    throw error;
  }
}

/** Most objects have a few keys, often in order already, and `sort` allocates more than the copy does. */
function sortedKeysOf(value: object): string[] {
  const keys = Object.keys(value);
  for (let index = 1; index < keys.length; index++) {
    if ((keys[index - 1] as string) > (keys[index] as string)) return keys.sort();
  }
  return keys;
}

function sortedItems(items: readonly unknown[], depth: number): unknown[] {
  const copy = new Array(items.length);
  for (let index = 0; index < copy.length; index++) copy[index] = sortedItem(items[index], index, depth) ?? null;
  return copy;
}

function sortedCopy(value: unknown, depth: number): unknown {
  if (typeof value === "bigint") throw new NotJson("A BigInt is not JSON. Use a number or text.");
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MAX_NESTING) throw new NotJson(`Values nest more than ${MAX_NESTING} deep, or contain themselves.`);
  if (Array.isArray(value)) return sortedItems(value, depth + 1);
  if (value instanceof Date) return value.toJSON();
  const copy: JsonObject = {};
  for (const key of sortedKeysOf(value)) {
    const item = sortedItem((value as JsonObject)[key], key, depth + 1);
    if (item !== undefined) setOwn(copy, key, item);
  }
  return copy;
}

/** Trusted JSON, copied with sorted keys. */
export function sortKeys<T>(value: T, mostNested = MAX_NESTING): T {
  return sortedCopy(value, MAX_NESTING - mostNested) as T;
}

/** Untrusted input as a detached copy with sorted keys, so that key order can have no effect on a run. */
export function readJson(value: unknown, mostNested?: number): { json: unknown; issue?: Issue<"invalid_value"> } {
  try {
    return { json: sortKeys(value, mostNested) };
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    const path: Path = error.path.slice(0, 8);
    return { json: undefined, issue: { code: "invalid_value", path, message: error.message } };
  }
}

/** Why `JSON.parse` failed, without the engine's excerpt of the text, which may hold a secret. */
export function jsonFault({ message }: SyntaxError): string {
  return message.replace(/(^|, )\.*".*"\.* is not valid JSON$/s, "") || "it is no JSON value";
}

/** An enum value without outer spaces, and with full-width letters, as East Asian keyboards type them, made plain. */
export function plainWord(text: string): string {
  return text.normalize("NFKC").trim();
}

export function camelCase(key: string): string {
  return key.includes("_")
    ? key.replace(/(?<=[A-Za-z0-9])_([a-z])/g, (_, letter: string) => letter.toUpperCase())
    : key;
}
