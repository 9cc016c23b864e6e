import type { SchemaError, Validator } from "../../schema/validator";
import { type Path, quote } from "./issue";
import { isObject, type JsonObject } from "./json";
import { suggestion } from "./nearest";

/** A schema violation, in a person's words. */
export interface Violation {
  readonly kind: "missing" | "unknown-key" | "type" | "pattern" | "value";
  readonly path: Path;
  readonly message: string;
}

const MOST_REPORTED = 1_000;
const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  object: "an object",
  array: "a list",
};
const BARE_FORMS = new Map([
  ["integer", /^-?\d+$/],
  ["number", /^-?\d+(\.\d+)?$/],
  ["boolean", /^(true|false)$/],
]);

function locate(root: unknown, pointer: string): { path: Path; value: unknown } {
  let value = root;
  const path = pointer
    .split("/")
    .slice(1)
    .map((part) => {
      const key = Array.isArray(value) ? Number(part) : part.replaceAll("~1", "/").replaceAll("~0", "~");
      value = (value as JsonObject)[key];
      return key;
    });
  return { path, value };
}

function quotingHint(expected: readonly string[], value: unknown): string {
  if (typeof value === "number" || typeof value === "boolean")
    return expected.join() === "string" ? " Put it in quotes." : "";
  const isQuoted = typeof value === "string" && expected.some((type) => BARE_FORMS.get(type)?.test(value));
  return isQuoted ? " Remove the quotes." : "";
}

function describeType(expected: readonly string[], value: unknown, isPrivate: boolean): Omit<Violation, "path"> {
  const scalar = isPrivate && value !== null ? (TYPE_NAMES[typeof value] ?? "null") : quote(value);
  const found = Array.isArray(value) ? "a list" : isObject(value) ? "an object" : scalar;
  const wanted = expected.map((type) => TYPE_NAMES[type]).join(" or ");
  const isNumeric = typeof value === "number" && expected.some((type) => type === "integer" || type === "number");
  return {
    kind: isNumeric ? "value" : "type",
    message: `Expected ${wanted}, but found ${isNumeric ? value : found}.${quotingHint(expected, value)}`,
  };
}

function describeValue({ keyword, params }: SchemaError, value: unknown): string {
  const { limit } = params;
  switch (keyword) {
    case "const":
      return `Expected ${quote(params.allowedValue)}, but found ${quote(value)}.`;
    case "enum":
      return `${quote(value)} is not allowed here.${suggestion(value, params.allowedValues as string[])}`;
    case "minimum":
    case "maximum":
      return `Must be at ${keyword === "minimum" ? "least" : "most"} ${limit}, but is ${value}.`;
    case "maxLength":
      return `Must be at most ${limit} characters long.`;
    case "minItems":
      return limit === 1 ? "Must not be empty." : `Must hold at least ${limit} items.`;
    case "maxItems":
      return `May hold at most ${limit} items, but holds ${(value as unknown[]).length}.`;
    case "maxProperties":
      return `Give just one of ${Object.keys(value as JsonObject).join(" and ")}.`;
    default:
      return "Must not be empty.";
  }
}

function describePattern(pattern: unknown, value: unknown): string {
  if (pattern === "\\S") return "Must not be blank.";
  if (String(pattern).startsWith("^\\d")) return `${quote(value)} is not of the form 2030-01-02T03:04:05.000Z.`;
  return `${quote(value)} must start with a letter or digit, and hold only A-Z, a-z, 0-9, ".", "_" and "-".`;
}

/** Where a Factory or a scenario can have a secret. A message about input that is still unread quotes nothing there. */
export function mayHoldSecret(path: Path): boolean {
  return /(^|\/)(env|auth|args)(\/|$)|parameters\/(.*\/)?(default|choices)/i.test(path.join("/"));
}

/** Every way in which `root` breaks a schema. */
export function violationsOf(validate: Validator, root: unknown): Violation[] {
  if (validate(root)) return [];
  const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== "if").slice(0, MOST_REPORTED);
  validate.errors = null;
  return errors.map((error): Violation => {
    const { path, value } = locate(root, error.instancePath);
    const { missingProperty, additionalProperty, type, pattern } = error.params;
    switch (error.keyword) {
      case "required":
        return { kind: "missing", path: [...path, String(missingProperty)], message: "This field is required." };
      case "additionalProperties": {
        const others = Object.keys(error.parentSchema.properties ?? {}).filter((key) => key !== "$schema");
        const message = `Unknown field ${quote(additionalProperty)}.${suggestion(additionalProperty, others)}`;
        return { kind: "unknown-key", path: [...path, String(additionalProperty)], message };
      }
      case "false schema":
        return { kind: "unknown-key", path, message: "This field is not allowed in this form. Remove it." };
      case "type":
        return { path, ...describeType([type].flat() as string[], value, mayHoldSecret(path)) };
      case "pattern":
        return { kind: "pattern", path, message: describePattern(pattern, value) };
      default:
        return { kind: "value", path, message: describeValue(error, value) };
    }
  });
}
