import type { FactoryEvent } from "../../src/events";
import type { FactoryDefinition } from "../../src/model";

/** What a projection takes: one event, a batch, a Step or a recording. `factory` serves events that do not carry it. */
export type EventCarrier =
  | FactoryEvent
  | readonly FactoryEvent[]
  | { readonly events: readonly FactoryEvent[]; readonly factory?: FactoryDefinition | undefined };

export function eventsOf(carrier: EventCarrier): readonly FactoryEvent[] {
  if ("length" in carrier) return carrier;
  return "events" in carrier ? carrier.events : [carrier];
}
