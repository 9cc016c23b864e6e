import {
  eventRedactor,
  type FactoryDefinition,
  mapParts,
  REDACTED,
  redactFactory,
  redactScenario,
  type ScenarioV2,
  secretTexts,
  traceRedactor,
} from "../model";
import { factoryIn } from "./echoed-factory";
import type { FactoryEvent } from "./event";
import type { FactoryRecording, RecordingHeader } from "./recording";

export function redactHeader(
  header: RecordingHeader,
  factory: FactoryDefinition | undefined = header.factory,
): RecordingHeader {
  const { emulator } = header;
  const ending = emulator && { ...emulator, scenario: redactScenario(emulator.scenario, factory) };
  return {
    ...header,
    ...(header.factory && { factory: redactFactory(header.factory) }),
    ...(ending && { emulator: traceRedactor(factory)(ending) }),
  };
}

/** Where a real worker may have repeated a secret. Names and ids stay, since the board is rebuilt from them. */
const FREE_TEXT = /^(prompt|response|output|feedback|error|message|command|args|stdin|stdout|stderr|payload|content)$/;
/** A shorter value, such as `1` or `true`, would be found in any text. */
const SHORTEST_SOUGHT = 8;

function withoutTexts(json: unknown, secrets: readonly string[], isFreeText = false): unknown {
  if (typeof json !== "string")
    return mapParts(json, (value, key) =>
      key === "factory" ? value : withoutTexts(value, secrets, isFreeText || FREE_TEXT.test(key)),
    );
  return isFreeText ? secrets.reduce((text, secret) => text.replaceAll(secret, REDACTED), json) : json;
}

/** A recording that may be shown. One from the hosted runtime or from an earlier release holds secrets. */
export function redactRecording({ events, ...header }: FactoryRecording): FactoryRecording {
  const factory = header.factory ?? factoryIn(events);
  const { args } = (header.emulator?.scenario ?? {}) as ScenarioV2;
  const secrets = secretTexts(factory, args)
    .filter(({ length }) => length >= SHORTEST_SOUGHT)
    .sort((a, b) => b.length - a.length);
  const redactEvent = eventRedactor(factory);
  const redact = (event: FactoryEvent): FactoryEvent =>
    redactEvent(
      secrets.length > 0 ? ({ ...event, payload: withoutTexts(event.payload, secrets) } as FactoryEvent) : event,
    );
  return { ...redactHeader(header, factory), events: events.map(redact) };
}
