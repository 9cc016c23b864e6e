import {
  camelCase,
  type Issue,
  isObject,
  type JsonObject,
  nearestName,
  type Path,
  plainWord,
  quote,
  setOwn,
} from "../../common";
import { isPlaceholder } from "./arguments";
import { ROUTE_LISTS } from "./definition";

type Warn = (issue: Issue) => void;
type Normalise = (json: JsonObject, warn: Warn) => JsonObject;

const STATE_TYPES = ["INITIAL", "PROCESSING", "TERMINAL", "FAILED"];
/** Hosted reads these as PROCESSING, like any unknown type, but whoever writes one means something else. */
const STATE_SYNONYMS = new Map([
  ...["INIT", "START", "NEW"].map((word) => [word, "INITIAL"] as const),
  ...["DONE", "COMPLETE", "COMPLETED", "FINAL", "FINISHED", "END", "SUCCESS"].map(
    (word) => [word, "TERMINAL"] as const,
  ),
  ...["FAILURE", "ERROR"].map((word) => [word, "FAILED"] as const),
]);
const ALIASES = new Map([
  ["ANTHROPIC", "CLAUDE"],
  ["OPENAI", "CODEX"],
]);
const ROOT_RENAMES = { project: "id", resourceManifest: "supportingFiles", factoryDir: "factoryDirectory" };
const STATION_RENAMES = { kind: "behavior", runtimeType: "type", resourceUsage: "resources" };

const ignore: Warn = () => {};

function within(warn: Warn, ...prefix: Path): Warn {
  return (issue) => warn({ ...issue, path: [...prefix, ...issue.path] });
}

function warnOfSpelling(warn: Warn, key: string, canonical: string): void {
  const message = `The hosted runtime refuses ${quote(key)}. It is read here as ${quote(canonical)}: write that.`;
  warn({ code: "legacy_spelling", path: [key], message });
}

/** A copy with canonical keys and without nulls, which is how YAML reads a key left empty. */
function respell(json: JsonObject, warn: Warn, renames: Readonly<Record<string, string>> = {}): JsonObject {
  const copy: JsonObject = {};
  for (const [key, value] of Object.entries(json)) {
    if (value === null || value === undefined) continue;
    const camel = camelCase(key);
    const canonical = Object.hasOwn(renames, camel) ? (renames[camel] as string) : camel;
    if (canonical !== key && (json[canonical] != null || Object.hasOwn(copy, canonical))) {
      const message = `${quote(key)} and ${quote(canonical)} are two spellings of one field. Keep ${quote(canonical)}.`;
      warn({ code: "conflicting_spellings", path: [key], message });
      continue;
    }
    if (canonical !== key) warnOfSpelling(warn, key, canonical);
    setOwn(copy, canonical, value);
  }
  return copy;
}

/** `respell`, with the keys of a nested `definition` lifted; outer keys win. */
function lift(json: JsonObject, warn: Warn, renames?: Readonly<Record<string, string>>): JsonObject {
  if (!isObject(json.definition)) return respell(json, warn, renames);
  const { definition, ...outer } = json;
  return { ...respell(definition, within(warn, "definition"), renames), ...respell(outer, warn, renames) };
}

export function canonicalEnum(value: unknown): unknown {
  if (typeof value !== "string" || isPlaceholder(value)) return value;
  const upper = plainWord(value).toUpperCase();
  return ALIASES.get(upper) ?? upper;
}

function upperCase(json: JsonObject, ...keys: string[]): JsonObject {
  for (const key of keys) if (json[key] !== undefined) json[key] = canonicalEnum(json[key]);
  return json;
}

function normaliseField(json: JsonObject, key: string, warn: Warn, normalise: Normalise = respell): void {
  const value = json[key];
  if (isObject(value)) json[key] = normalise(value, within(warn, key));
  if (Array.isArray(value)) {
    json[key] = value.map((item, index) => (isObject(item) ? normalise(item, within(warn, key, index)) : item));
  }
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

function normaliseList(json: JsonObject, key: string, warn: Warn, normalise: Normalise): void {
  if (isObject(json[key])) json[key] = [json[key]];
  normaliseField(json, key, warn, normalise);
}

function normaliseClaims(owner: JsonObject, warn: Warn): void {
  if (owner.resources === undefined) return;
  owner.resources = asList(owner.resources).map((claim) => (typeof claim === "string" ? { name: claim } : claim));
  normaliseField(owner, "resources", warn, (claim, warnHere) => ({ capacity: 1, ...respell(claim, warnHere) }));
}

function normaliseGuard(json: JsonObject, warn: Warn): JsonObject {
  const guard = upperCase(respell(json, warn), "type", "modelProvider");
  normaliseField(guard, "matchConfig", warn);
  normaliseField(guard, "logicalRoundTrip", warn);
  return guard;
}

function normaliseRoute(json: JsonObject, warn: Warn): JsonObject {
  const { guard, ...route } = respell(json, warn);
  if (guard !== undefined) route.guards = [...asList(route.guards), guard];
  normaliseList(route, "guards", warn, normaliseGuard);
  return route;
}

function normaliseState(json: JsonObject, warn: Warn): JsonObject {
  const state = upperCase(respell(json, warn), "type");
  if (typeof state.type !== "string" || STATE_TYPES.includes(state.type)) return state;
  const nearest = STATE_SYNONYMS.get(state.type) ?? nearestName(state.type, STATE_TYPES);
  if (nearest !== undefined) {
    const message = `The state type ${quote(json.type)} counts as PROCESSING. Did you mean ${quote(nearest)}?`;
    warn({ code: "possible_typo", path: ["type"], message });
  }
  return { ...state, type: "PROCESSING" };
}

function normaliseWorkType(json: JsonObject, warn: Warn): JsonObject {
  const workType = respell(json, warn);
  normaliseField(workType, "states", warn, normaliseState);
  if (workType.handlingBehavior) workType.handlingBehavior = asList(workType.handlingBehavior).map(canonicalEnum);
  return workType;
}

export function normaliseWorker(json: JsonObject, warn: Warn = ignore): JsonObject {
  const worker = upperCase(lift(json, warn), "type", "modelProvider", "executorProvider");
  normaliseClaims(worker, warn);
  return worker;
}

export function normaliseStation(json: JsonObject, warn: Warn = ignore): JsonObject {
  const { timeout, stopToken, runtimeStopWords, ...station } = lift(json, warn, STATION_RENAMES);
  upperCase(station, "type", "behavior");
  if (typeof station.outcomeFormat === "string") {
    station.outcomeFormat = plainWord(station.outcomeFormat).toLowerCase().replaceAll("_", "-");
  }
  for (const list of ROUTE_LISTS) normaliseList(station, list, warn, normaliseRoute);
  normaliseList(station, "guards", warn, normaliseGuard);
  normaliseClaims(station, warn);
  normaliseField(station, "cron", warn);
  normaliseField(station, "limits", warn);
  normaliseField(station, "workPropagation", warn, (mode, warnHere) => upperCase(respell(mode, warnHere), "mode"));
  normaliseField(station, "classificationRoutes", warn, (labelled, warnHere) => {
    const route = respell(labelled, warnHere);
    normaliseList(route, "outputs", warnHere, normaliseRoute);
    return route;
  });
  if (timeout !== undefined) {
    warnOfSpelling(warn, "timeout", "limits.maxExecutionTime");
    const { limits = {} } = station;
    if (isObject(limits)) station.limits = { maxExecutionTime: timeout, ...limits };
  }
  for (const [key, words] of Object.entries({ stopToken, runtimeStopWords })) {
    if (words === undefined) continue;
    warnOfSpelling(warn, key, "stopWords");
    station.stopWords = [...new Set([...asList(station.stopWords), ...asList(words)])];
  }
  return station;
}

/**
 * Converts every legacy spelling, but for the older names of types, which events must echo as authored. It fills in no
 * defaults, and leaves what it cannot read for validation to report.
 */
export function normaliseFactory(json: JsonObject, warn: Warn = ignore): JsonObject {
  const factory = respell(json, warn, ROOT_RENAMES);
  normaliseField(factory, "orchestrator", warn, (kind, warnHere) => upperCase(respell(kind, warnHere), "kind"));
  normaliseField(factory, "workTypes", warn, normaliseWorkType);
  normaliseField(factory, "resources", warn);
  normaliseField(factory, "workers", warn, normaliseWorker);
  normaliseField(factory, "workstations", warn, normaliseStation);
  normaliseField(factory, "guards", warn, normaliseGuard);
  normaliseField(factory, "invocationReturn", warn);
  normaliseField(factory, "invocationSignature", warn, (authored, warnHere) => {
    const signature = respell(authored, warnHere);
    normaliseField(signature, "parameters", warnHere);
    return signature;
  });
  const { version } = factory;
  if (isObject(version) && typeof version.logical === "number") {
    factory.version = { ...version, logical: String(version.logical) };
  }
  return factory;
}
