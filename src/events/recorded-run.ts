import { isObject } from "../common";
import {
  asV2,
  checkScenario,
  compileNet,
  type FactoryDefinition,
  markersAsText,
  SCENARIO_V2,
  type ScenarioV2,
} from "../model";
import { factoryIn } from "./echoed-factory";
import type { FactoryEvent } from "./event";
import { EventClock } from "./event-clock";
import { parseRecording } from "./parse-recording";
import { type FactoryRecording, RECORDING_SCHEMA_VERSION } from "./recording";
import { redactRecording } from "./redact-recording";

/** What events do not show, but the emulator's own recordings say. */
const SETTINGS = [
  "args",
  "capacities",
  "workerResources",
  "ruleSet",
  "policy",
  "parked",
  "prices",
  "quotas",
  "calendars",
] as const;

/** A caller's recording, without secrets. It may well be a hosted file's own JSON, whose older spellings would be misread. */
export function readRecording(input: FactoryRecording): FactoryRecording {
  const isParsed = isObject(input) && input.schemaVersion === RECORDING_SCHEMA_VERSION && Array.isArray(input.events);
  const recording = isParsed ? markersAsText(input) : parseRecording(input);
  // A sink's header need not repeat the Factory of its events.
  const factory = recording.factory ?? factoryIn(recording.events);
  return redactRecording({ ...recording, ...(factory && { factory }) });
}

/** Whether a request lists its station's own claims and not its worker's, as hosted did until May 2026. */
function leavesOutWorkers({ events, factory }: FactoryRecording, checked: FactoryDefinition): boolean {
  if (!factory?.workers?.some(({ resources }) => resources?.length)) return false;
  const [own, all] = [false, true].map(
    (workerResources) =>
      new Map(compileNet(checked, { workerResources }).stations.map((one) => [one.name, one.listedClaims.length])),
  );
  return events.some((event) => {
    if (event.type !== "DISPATCH_REQUEST") return false;
    const { transitionId, resources = [] } = event.payload;
    return resources.length === own?.get(transitionId) && resources.length !== all?.get(transitionId);
  });
}

/** The settings that a recording ran under, as far as it says and `factory` takes them. */
export function recordedSettings(recording: FactoryRecording, factory: FactoryDefinition | undefined): ScenarioV2 {
  if (!recording.emulator) return factory && leavesOutWorkers(recording, factory) ? { workerResources: false } : {};
  const given = asV2(recording.emulator.scenario);
  const isValid = ([key, value]: readonly [string, unknown]): boolean =>
    value !== undefined && checkScenario({ schemaVersion: SCENARIO_V2, [key]: value }, factory).issues.length === 0;
  return Object.fromEntries(SETTINGS.map((key) => [key, given[key]] as const).filter(isValid));
}

/** The Factory that an event puts in place of the running one. A change of one capacity is none. */
export function replacementIn(event: FactoryEvent): FactoryDefinition | undefined {
  return event.type === "FACTORY_CHANGE" && !event.payload.resourceCapacity ? event.payload.factory : undefined;
}

/** The pool to which an event gives another capacity. */
export function resizeIn(event: FactoryEvent): { pool: string; capacity: number } | undefined {
  const change = event.type === "FACTORY_CHANGE" ? event.payload.resourceCapacity : undefined;
  return change && { pool: change.resourceName ?? change.resourceId, capacity: change.requestedCapacity };
}

/** What had been recorded by `atMs` from the first event, with the Factory that was then in force. */
export function recordingUntil(recording: FactoryRecording, atMs = Infinity): FactoryRecording {
  const clock = new EventClock();
  const end = recording.events.findIndex((event) => {
    clock.advance(event);
    return clock.elapsedMs > atMs;
  });
  const events = end < 0 ? recording.events : recording.events.slice(0, end);
  const factory = events.flatMap((event) => replacementIn(event) ?? []).at(-1);
  return { ...recording, ...(factory && { factory }), events };
}

const ENDINGS = new Set(["SESSION_COMPLETED", "RUN_RESPONSE"]);

/** From its first event to its last, and whether it has the run's end, and so was not cut off. */
export function spanOfRecording({ events }: FactoryRecording): { lengthMs: number; isWhole: boolean } {
  const clock = new EventClock();
  for (const event of events) clock.advance(event);
  return { lengthMs: clock.elapsedMs, isWhole: events.some(({ type }) => ENDINGS.has(type)) };
}

/** Whether it is the response with which the emulator fails a dispatch that meets a used-up quota. */
export function isQuotaThrottle(event: FactoryEvent | undefined): boolean {
  if (event?.type !== "DISPATCH_RESPONSE" || event.context.source !== "emulator") return false;
  return event.payload.providerFailure?.family === "throttle" && event.payload.error?.endsWith(" is used up") === true;
}
