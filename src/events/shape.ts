import { type Issue, isObject, quote, underPath } from "../common";

export type FormatIssue = Issue<"invalid_recording">;

/** The ways in which a value breaks one part of the recording format. */
export type Shape = (value: unknown) => readonly FormatIssue[];

const FITS: readonly FormatIssue[] = [];

function misfit(expected: string, value: unknown): FormatIssue[] {
  const message = value === undefined ? "This field is required." : `Expected ${expected}, but found ${quote(value)}.`;
  return [{ code: "invalid_recording", path: [], message }];
}

export function satisfying(expected: string, test: (value: unknown) => boolean): Shape {
  return (value) => (test(value) ? FITS : misfit(expected, value));
}

export const text = satisfying("text", (value) => typeof value === "string");

export function exactly(expected: string): Shape {
  return satisfying(quote(expected), (value) => value === expected);
}

export function listOf(shape: Shape): Shape {
  return (value) =>
    Array.isArray(value) ? value.flatMap((item, index) => underPath([index], shape(item))) : misfit("a list", value);
}

/** An object with these fields, and any others. */
export function objectWith(required: Record<string, Shape>, optional: Record<string, Shape> = {}): Shape {
  const fields = Object.entries({ ...required, ...optional }).map(([key, shape]) => ({
    key,
    shape,
    isRequired: Object.hasOwn(required, key),
  }));
  return (value) => {
    if (!isObject(value)) return misfit("an object", value);
    let issues = FITS;
    for (const { key, shape, isRequired } of fields) {
      const found = isRequired || value[key] !== undefined ? shape(value[key]) : FITS;
      if (found.length > 0) issues = issues.concat(underPath([key], found));
    }
    return issues;
  };
}
