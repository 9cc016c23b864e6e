import { camelCase, isObject, type JsonObject, setOwn } from "../common";
import { normaliseFactory } from "../model";
import { carriesFactory, readEchoedFactory } from "./echoed-factory";
import type { FactoryEvent } from "./event";

const NANOS_IN_A_MILLISECOND = 1e6;

/** A copy with camelCase keys and without Go's nulls. It is shallow, so the keys of tags and payloads stay. */
function respell(json: JsonObject): JsonObject {
  const copy: JsonObject = {};
  for (const key of Object.keys(json)) {
    const canonical = camelCase(key);
    const isAbsent = json[key] === null && key !== "payload";
    if (!isAbsent && (canonical === key || json[canonical] == null)) setOwn(copy, canonical, json[key]);
  }
  return copy;
}

function respellWork(json: JsonObject): JsonObject {
  const work = respell(json);
  if (work.name === undefined && work.workId !== undefined) work.name = work.workId;
  return work;
}

const NESTED = Object.entries({
  works: respellWork,
  outputWork: respellWork,
  inputs: respell,
  relation: respell,
  relations: respell,
  metrics: respell,
});

function upgradeResponse({ failureReason: reason, failureMessage: message, ...payload }: JsonObject): JsonObject {
  if (reason !== undefined || message !== undefined) payload.failureDetail ??= { reason, message };
  if (isObject(payload.metrics) && typeof payload.metrics.durationNanos === "number") {
    const { durationNanos, ...metrics } = payload.metrics;
    payload.durationMillis ??= Math.floor(durationNanos / NANOS_IN_A_MILLISECOND);
    payload.metrics = metrics;
  }
  return payload;
}

/** With its Factory in the canonical spelling. What is no Factory is left for the format's check to report. */
export function upgradeFactory(holder: JsonObject): JsonObject {
  if (!isObject(holder.factory)) return holder;
  const echo = normaliseFactory(holder.factory);
  echo.name ??= "factory";
  return { ...holder, factory: readEchoedFactory(echo) ?? echo };
}

/** A copy of an event in today's spellings, but for a Factory in it, whose rules would not fit a projection's bundle. */
function respellEvent(json: object): JsonObject {
  const event = respell(json as JsonObject);
  if (isObject(event.context)) event.context = respell(event.context);
  if (!isObject(event.payload)) return event;
  const payload = respell(event.payload);
  for (const [key, upgrade] of NESTED) {
    const value = payload[key];
    if (isObject(value)) payload[key] = upgrade(value);
    else if (Array.isArray(value)) payload[key] = value.map((item) => (isObject(item) ? upgrade(item) : item));
  }
  event.payload = event.type === "DISPATCH_RESPONSE" ? upgradeResponse(payload) : payload;
  return event;
}

/** A copy of an event in today's spellings. What it cannot read is left for the format's check to report. */
export function upgradeEvent(json: unknown): unknown {
  if (!isObject(json)) return json;
  const event = respellEvent(json);
  if (carriesFactory(event.type) && isObject(event.payload)) event.payload = upgradeFactory(event.payload);
  return event;
}

/** For a live stream, which `parseRecording` has not seen. Events that name a session are new enough as they are. */
export function inTodaysSpelling(event: FactoryEvent): FactoryEvent {
  return event.context.sessionId === undefined ? (respellEvent(event) as object as FactoryEvent) : event;
}
