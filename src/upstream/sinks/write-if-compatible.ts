import { copyJson } from "../../common";
import type { FactoryEvent, FactoryEventSink } from "../../events";
import {
  type FactoryEmulatorCompatibilityResult,
  type FactoryInput,
  inspectFactoryEmulatorCompatibility,
} from "../../model";

/** Writes `events` as one batch if the emulator supports `factory`, and nothing otherwise. */
export async function writeFactoryEventsIfCompatible(
  factory: FactoryInput,
  events: readonly FactoryEvent[],
  sink: FactoryEventSink,
): Promise<FactoryEmulatorCompatibilityResult> {
  const result = inspectFactoryEmulatorCompatibility(factory);
  if (result.supported) await sink.write(copyJson(events));
  return result;
}
