/**
 * What is secret: every value under an `env` or `auth`, and the value, defaults and choices of a `sensitive` parameter.
 * These functions take JSON in any spelling, checked or not, change nothing in it, and can be applied twice.
 */
import { isObject, type JsonObject, setOwn } from "../../common";

export const REDACTED = "[redacted]";

const VALUE_FIELDS = ["defaultvalue", "defaultvalues", "choices"];
const EXAMPLE_TEXTS = ["argv", "stdin"];
/** An event's `env` here is a user's tag or data, which selectors and guards read. */
const WORK_FIELDS = ["works", "outputWork", "inputs", "tags", "payload", "content"];

/** A misspelt field has no effect on a run, but what it holds is no less secret. */
function folded(key: string): string {
  return key.replace(/[_-]/g, "").toLowerCase();
}

function fields(holder: unknown, ...names: string[]): unknown[] {
  return isObject(holder) ? Object.keys(holder).flatMap((key) => (names.includes(folded(key)) ? holder[key] : [])) : [];
}

/** A copy with each field mapped. One that maps to undefined is left out. */
export function mapFields(json: JsonObject, map: (value: unknown, key: string) => unknown): JsonObject {
  const copy: JsonObject = {};
  for (const key of Object.keys(json)) {
    const value = map(json[key], key);
    if (value !== undefined) setOwn(copy, key, value);
  }
  return copy;
}

export function mapParts(json: unknown, map: (value: unknown, key: string) => unknown): unknown {
  if (Array.isArray(json)) return json.map((item) => map(item, ""));
  return isObject(json) ? mapFields(json, map) : json;
}

/** What the hosted runtime records in place of a secret. */
function isHostedMarker(value: unknown): boolean {
  return isObject(value) && value.redacted === true && value.provenance === "DECLARED_SECRET";
}

function holdsMarker(json: unknown): boolean {
  return typeof json === "object" && json !== null && (isHostedMarker(json) || Object.values(json).some(holdsMarker));
}

/** With `[redacted]` for each of the hosted runtime's markers, so that text is found where it is due. A default is left out. */
export function markersAsText<Json>(json: Json): Json {
  const asText = (value: unknown, key: string): unknown => {
    if (!isHostedMarker(value)) return mapParts(value, asText);
    return VALUE_FIELDS.includes(folded(key)) ? undefined : REDACTED;
  };
  return holdsMarker(json) ? (asText(json, "") as Json) : json;
}

function holdsSecrets(key: string): boolean {
  return /^(env|auth)$/i.test(key);
}

function blanked(json: unknown): unknown {
  if (json === null || json === undefined) return json;
  return typeof json === "object" && !isHostedMarker(json) ? mapParts(json, blanked) : REDACTED;
}

/** Anything but a plain no counts, since a doubt must not let a secret out. */
export function isSensitive(parameter: unknown): boolean {
  return fields(parameter, "sensitive").some((flag) => flag != null && !/^(false|no|off|0|)$/i.test(String(flag)));
}

function sensitiveParameters(factory: unknown): unknown[] {
  return fields(factory, "invocationsignature")
    .flatMap((signature) => fields(signature, "parameters"))
    .filter(isSensitive);
}

/** Every key under which a sensitive argument can be given: its name, its external name and its aliases. */
export function sensitiveKeys(factory: unknown): Set<string> {
  const keys = sensitiveParameters(factory).flatMap((one) => fields(one, "name", "externalname", "aliases"));
  return new Set(keys.map(String));
}

export function withoutKeys(args: JsonObject, keys: ReadonlySet<string>): JsonObject {
  return mapFields(args, (value, key) => (keys.has(key) ? undefined : value));
}

/** `env` and `auth` hold `[redacted]`. A sensitive parameter stays, without its defaults, choices and example values. */
export function redactFactory<Factory>(factory: Factory): Factory {
  const parameters = new Set(sensitiveParameters(factory));
  const keys = sensitiveKeys(factory);
  const inExample = (value: unknown, key: string): unknown => {
    if (EXAMPLE_TEXTS.includes(key)) return undefined;
    return key === "args" && isObject(value) ? withoutKeys(value, keys) : mapParts(value, inExample);
  };
  const redact = (value: unknown, key: string): unknown => {
    if (holdsSecrets(key)) return blanked(value);
    if (parameters.has(value)) {
      return mapParts(value, (item, field) => (VALUE_FIELDS.includes(folded(field)) ? undefined : redact(item, field)));
    }
    return mapParts(key === "examples" && keys.size > 0 ? mapParts(value, inExample) : value, redact);
  };
  return redact(factory, "") as Factory;
}

function textsIn(json: unknown): string[] {
  if (typeof json === "object" && json !== null) return Object.values(json).flatMap(textsIn);
  return typeof json === "string" ? [json] : [];
}

function underSecretKeys(json: unknown): unknown[] {
  if (typeof json !== "object" || json === null) return [];
  return Object.entries(json).flatMap(([key, value]) => (holdsSecrets(key) ? [value] : underSecretKeys(value)));
}

/** The secrets themselves, to look for in text that a worker wrote. */
export function secretTexts(factory: unknown, args: unknown): string[] {
  const keys = sensitiveKeys(factory);
  const given = isObject(args) ? Object.keys(args).flatMap((key) => (keys.has(key) ? [args[key]] : [])) : [];
  const defaults = sensitiveParameters(factory).map((parameter) => fields(parameter, ...VALUE_FIELDS));
  return [...new Set(textsIn([underSecretKeys(factory), defaults, given]))].filter((text) => text !== REDACTED);
}

/** Where earlier releases wrote an argument's value into text: what reads the argument, and the text that shows it. */
const TRACES = [
  { field: "every", key: /^agent_factory\.time\.interval$/, value: /^.+$/s },
  { field: "maxgeneratedworkitemsargument", key: /error|message|reason/i, value: /(?<= Work, and the limit is )\d+/ },
  { field: "maxvisitsargument", key: /^detail$/, value: /\d+(?= (visit|round)s? of )/g },
];

function textsAt(json: unknown, field: string): string[] {
  if (typeof json !== "object" || json === null) return [];
  return Object.entries(json).flatMap(([key, value]) =>
    typeof value === "string" && folded(key) === field ? value : textsAt(value, field),
  );
}

/**
 * Makes a function for any JSON that an earlier release stored of a run of `factory`: events, a checkpoint's rows,
 * the reasons why Work waits. It takes sensitive arguments out of tags and messages, where today none gets in.
 */
export function traceRedactor(factory: unknown): <Json>(json: Json) => Json {
  const keys = [...sensitiveKeys(factory)];
  const isSecret = (text: string): boolean => keys.some((key) => text === key || text.includes(`\${${key}}`));
  const traces = keys.length > 0 ? TRACES.filter(({ field }) => textsAt(factory, field).some(isSecret)) : [];
  const redact = (value: unknown, key: string): unknown =>
    typeof value === "string"
      ? traces.reduce((text, trace) => (trace.key.test(key) ? text.replace(trace.value, REDACTED) : text), value)
      : mapParts(value, redact);
  return <Json>(json: Json): Json => (traces.length > 0 ? (redact(json, "") as Json) : json);
}

function inPayload(value: unknown, key: string): unknown {
  if (key === "factory") return redactFactory(value);
  if (holdsSecrets(key)) return blanked(value);
  return WORK_FIELDS.includes(key) ? value : mapParts(value, inPayload);
}

/** Makes a function that redacts the stored events of a run of `factory`, hosted or emulated. */
export function eventRedactor(factory: unknown): <Event>(event: Event) => Event {
  const redactTraces = traceRedactor(factory);
  return (event) =>
    isObject(event) && isObject(event.payload)
      ? { ...event, payload: redactTraces(mapFields(event.payload, inPayload)) }
      : event;
}
