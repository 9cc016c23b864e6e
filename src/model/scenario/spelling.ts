import { camelCase, isObject, type JsonObject, plainWord, setOwn } from "../../common";
import { SCENARIO_V2 } from "./scenario";

type Normalise = (json: JsonObject) => JsonObject;

const LOWER_CASE = ["result", "failure", "exhaustion", "behavior", "scope", "status", "ruleSet", "policy"];

/** The hosted runtime cannot tell these, if empty, from a key that was left out. */
const BLANK_IS_ABSENT = /Id$|^(state|requiredState|targetWorkName)$/;

function each(value: unknown, normalise: Normalise): unknown {
  if (Array.isArray(value)) return value.map((item) => (isObject(item) ? normalise(item) : item));
  return isObject(value) ? normalise(value) : value;
}

/** A copy without nulls, which is how YAML reads a key left empty, and with enum values in lower case. */
function tidy(json: JsonObject, nested: Readonly<Record<string, Normalise>> = {}): JsonObject {
  const copy: JsonObject = {};
  for (const [key, value] of Object.entries(json)) {
    if (value === null) continue;
    if (typeof value === "string" && LOWER_CASE.includes(key)) copy[key] = plainWord(value).toLowerCase();
    else setOwn(copy, key, Object.hasOwn(nested, key) ? each(value, nested[key] as Normalise) : value);
  }
  return copy;
}

function isWellSpelt(json: JsonObject): boolean {
  for (const key in json)
    if (key === "type" || json[key] === null || json[key] === "" || key.includes("_")) return false;
  return true;
}

/** snake_case keys become camelCase. One that would replace another stays, for validation to report. */
function respell(json: JsonObject): JsonObject {
  if (isWellSpelt(json)) return json;
  const copy: JsonObject = {};
  for (const key of Object.keys(json)) {
    const value = json[key];
    if (value === null || (value === "" && BLANK_IS_ABSENT.test(camelCase(key)))) continue;
    const canonical = Object.hasOwn(json, camelCase(key)) ? key : camelCase(key);
    setOwn(copy, canonical, key === "type" && typeof value === "string" ? plainWord(value).toUpperCase() : value);
  }
  return copy;
}

/** A submission in any form, in its canonical spelling. Keys inside tags and payloads are never renamed. */
export function normaliseBatch(json: JsonObject): JsonObject {
  const batch = { ...respell(json) };
  for (const list of ["works", "relations"]) if (batch[list] !== undefined) batch[list] = each(batch[list], respell);
  return batch;
}

function normaliseOutcome(json: JsonObject): JsonObject {
  return tidy(json, { spawn: normaliseBatch, submit: normaliseBatch });
}

/** A scenario as a person may type it, in its canonical spelling. Without a version it is v2. */
export function normaliseScenario(json: JsonObject): JsonObject {
  const scenario = tidy(json, {
    rules: (rule) => tidy(rule, { cursor: tidy, outcomes: normaliseOutcome, choices: normaliseOutcome }),
    unmatched: (unmatched) => tidy(unmatched, { outcome: normaliseOutcome }),
    expect: tidy,
    quotas: tidy,
    calendars: tidy,
    initialSubmissions: (item) => ("works" in item ? normaliseBatch(item) : respell(item)),
    arrivals: (arrival) => tidy(arrival, { submit: normaliseBatch, work: respell }),
  });
  // Units keep their case: 3M may mean months.
  if (typeof scenario.until === "string" && /^forever$/i.test(plainWord(scenario.until))) scenario.until = "forever";
  scenario.schemaVersion ??= SCENARIO_V2;
  return scenario;
}
