import { camelCase, getOwn, type Issue, isObject, type JsonObject, type Path, quote } from "../common";
import { normaliseStation } from "../model";

/** The key of `object` that normalising turns into `canonical`. Asking the normaliser keeps its table in one place. */
function authoredKey(object: JsonObject, canonical: string): string | undefined {
  if (Object.hasOwn(object, canonical)) return canonical;
  const keys = Object.keys(object);
  return (
    keys.find((key) => camelCase(key) === canonical) ??
    keys.find((key) => Object.hasOwn(normaliseStation({ [key]: object[key] }), canonical))
  );
}

/** A path into the canonical form of `authored`, as it is spelled in `authored`, for as far as it exists there. */
export function authoredPath(authored: unknown, path: Path): Path {
  const [step, ...rest] = path;
  if (step === undefined) return [];
  if (typeof step === "number") {
    // A lone item may stand for a list of one.
    if (!Array.isArray(authored)) return authoredPath(authored, rest);
    return step < authored.length ? [step, ...authoredPath(authored[step], rest)] : [];
  }
  const key = isObject(authored) ? authoredKey(authored, step) : undefined;
  if (key === undefined || !isObject(authored)) return [];
  const isLifted = key === "definition" && step !== key;
  return [key, ...authoredPath(authored[key], isLifted ? path : rest)];
}

/** To the check, the second spelling of a key in a batch is just an unknown field. This names the real cause. */
export function explainRespelling(issue: Issue, authored: unknown): Issue {
  const key = issue.path.at(-1);
  if (issue.code !== "unsupported_field" || typeof key !== "string" || camelCase(key) === key) return issue;
  const holder = authoredPath(authored, issue.path.slice(0, -1)).reduce(
    (value: unknown, step) => getOwn(value as JsonObject, String(step)),
    authored,
  );
  if (!isObject(holder) || !Object.hasOwn(holder, camelCase(key))) return issue;
  const message = `${quote(key)} and ${quote(camelCase(key))} are two spellings of one field. Keep one of them.`;
  return { ...issue, code: "conflicting_spellings", message };
}
