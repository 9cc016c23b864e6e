import { at, isObject, type JsonObject, type Path } from "../common";
import { type Origin, type ScenarioSelector, widerSelectors } from "../model";
import type { Traced } from "./problem";

/** The keys of a rule's selector and of all wider ones. A malformed rule has none, and is left to the check. */
function selectorKeys(rule: unknown): string[] {
  if (!isObject(rule)) return [];
  const { selector = {} } = rule;
  const isSound = isObject(selector) && (selector.input === undefined || isObject(selector.input));
  return isSound ? widerSelectors(selector as ScenarioSelector) : [];
}

function idOf(rule: unknown): unknown {
  return isObject(rule) ? rule.id : undefined;
}

/** The indexes of the base's rules that stay. Within one file, the others would be errors; here they are overridden. */
function inherited(own: readonly unknown[], base: readonly unknown[]): number[] {
  const selectors = new Set(own.flatMap((rule) => selectorKeys(rule).slice(0, 1)));
  const ids = new Set<unknown>(own.map(idOf).filter((id) => id !== undefined));
  return base.flatMap((rule, index) =>
    ids.has(idOf(rule)) || selectorKeys(rule).some((key) => selectors.has(key)) ? [] : [index],
  );
}

/** A scenario laid over the one that it `extends`. Both are normalised, and each field and rule keeps its origin. */
export function extended(own: Traced<JsonObject>, base: Traced<JsonObject>): Traced<JsonObject> {
  const { extends: _followed, ...fields } = own.value;
  const value = { ...base.value, ...fields };
  const sourceOf = ([field]: Path): Traced =>
    field !== undefined && Object.hasOwn(base.value, field) && !Object.hasOwn(fields, field) ? base : own;
  const [ownRules, baseRules] = [fields.rules, base.value.rules];
  if (!Array.isArray(ownRules) || !Array.isArray(baseRules)) {
    return { value, locate: (path) => sourceOf(path).locate(path) };
  }
  const kept = inherited(ownRules, baseRules);
  function locate(path: Path): Origin {
    const [field, index, ...inRule] = path;
    const position = field === "rules" && typeof index === "number" ? index - (ownRules as unknown[]).length : -1;
    return position < 0 ? sourceOf(path).locate(path) : base.locate(["rules", at(kept, position), ...inRule]);
  }
  return { value: { ...value, rules: [...ownRules, ...kept.map((index) => baseRules[index])] }, locate };
}
