import type { FactoryEvent } from "../../src/events/event";

/** What a projection takes: one event, a batch, or a Step. */
export type EventCarrier = FactoryEvent | readonly FactoryEvent[] | { readonly events: readonly FactoryEvent[] };

export function eventsOf(carrier: EventCarrier): readonly FactoryEvent[] {
  if ("length" in carrier) return carrier;
  return "events" in carrier ? carrier.events : [carrier];
}
