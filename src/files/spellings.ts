import { camelCase, type Issue, isObject, quote, valueAt } from "../common";
import { authoredPath } from "../model";

/** To the check, the second spelling of a key in a batch is just an unknown field. This names the real cause. */
export function explainRespelling(issue: Issue, authored: unknown): Issue {
  const key = issue.path.at(-1);
  if (issue.code !== "unsupported_field" || typeof key !== "string" || camelCase(key) === key) return issue;
  const holder = valueAt(authored, authoredPath(authored, issue.path.slice(0, -1)));
  if (!isObject(holder) || !Object.hasOwn(holder, camelCase(key))) return issue;
  const message = `${quote(key)} and ${quote(camelCase(key))} are two spellings of one field. Keep one of them.`;
  return { ...issue, code: "conflicting_spellings", message };
}
