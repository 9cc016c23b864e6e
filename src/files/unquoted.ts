import { camelCase, isObject, setOwn } from "../common";
import { numberFault } from "./syntax";
import type { Due, TextFields } from "./text-fields";

/** A YAML scalar that looks like a number or a boolean. Whether it is one depends on the field that it stands in. */
export class Unquoted {
  constructor(
    readonly value: number | boolean,
    readonly source: string,
    readonly offset: number,
  ) {}
}

const NO_FIELDS: TextFields = new Map();

function scalarFor({ value, source, offset }: Unquoted, due: Due, name: string): unknown {
  if (due === "text") return source;
  // Where both will do, a number stays one only if it prints as it was typed. A seed has no fractions.
  const isExact = String(value) === source && (name !== "seed" || Number.isInteger(value));
  if (!isExact && (due === "either" || due === "json")) return source;
  if (typeof value === "number" && !Number.isFinite(value)) throw numberFault(source, offset);
  return value;
}

/** Replaces, in place, each `Unquoted` in `value`: by the text as it was typed wherever text is due. */
export function settle(value: unknown, fields: TextFields, name = "", due: Due = "other"): unknown {
  if (value instanceof Unquoted) return scalarFor(value, due, name);
  if (due === "json") return settle(value, NO_FIELDS);
  if (Array.isArray(value)) return value.map((item) => settle(item, fields, name, due));
  if (!isObject(value)) return value;
  const ofEntries = fields.get(`${name}.*`);
  for (const [key, item] of Object.entries(value)) {
    if (typeof item !== "object") continue;
    // The keys of a map are the user's own, and may be spelled like a field.
    const field = ofEntries ? `${name}.*` : camelCase(key);
    const fieldDue = ofEntries ?? fields.get(`${name}.${field}`) ?? fields.get(field);
    setOwn(value, key, settle(item, fields, field, fieldDue));
  }
  return value;
}
