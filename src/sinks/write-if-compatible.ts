import { copyJson } from "../common/json";
import type { FactoryEvent, FactoryEventSink } from "../events/event";
import { type FactoryEmulatorCompatibilityResult, inspectFactoryEmulatorCompatibility } from "../factory/compatibility";
import type { FactoryInput } from "../factory/definition";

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
