import { filter, type Observable, Subject } from "rxjs";
import { type EventCarrier, eventsOf } from "../../operators";
import { copyJson, deepFreeze, quote, suggestion } from "../common";
import type { FactoryEvent, FactoryEventSink, FactoryEventType } from "../events";
import { checkCapacity, checkRoom } from "../upstream";

const OVERFLOWS = ["throw", "drop-oldest"] as const;

export interface EventBusOptions {
  /** The most events that the history holds. Default 10,000. */
  maxEvents?: number | undefined;
  /** What a full history does with more: refuse the whole batch (the default), or forget its oldest events. */
  overflow?: (typeof OVERFLOWS)[number] | undefined;
}

/** Its methods can be passed on their own. */
export interface EventBus extends FactoryEventSink {
  /** Records events, then delivers them, synchronously. As `emulate`'s sink it suits marble tests. */
  publish(events: EventCarrier): void;
  /** Events of one type, or all, from now on. It never completes. */
  on<Type extends FactoryEventType = FactoryEventType>(type?: Type): Observable<FactoryEvent<Type>>;
  /** The history of one type, or of all, oldest first. */
  published<Type extends FactoryEventType = FactoryEventType>(type?: Type): FactoryEvent<Type>[];
  /** How many events the history has forgotten since the last reset. */
  readonly dropped: number;
  /** Empties the history. Subscribers stay. */
  reset(): void;
}

function isOfType<Type extends FactoryEventType>(type: Type | undefined) {
  return (event: FactoryEvent): event is FactoryEvent & FactoryEvent<Type> => type === undefined || event.type === type;
}

/** An in-memory bus that is also a sink. It keeps and delivers frozen copies. */
export function createEventBus({ maxEvents = 10_000, overflow = "throw" }: EventBusOptions = {}): EventBus {
  checkCapacity(maxEvents);
  if (!OVERFLOWS.includes(overflow)) {
    throw new RangeError(`${quote(overflow)} is no kind of overflow.${suggestion(overflow, OVERFLOWS)}`);
  }
  const delivered = new Subject<FactoryEvent>();
  const undelivered: FactoryEvent[] = [];
  /** A ring: event number n lies at n % maxEvents. */
  let history: FactoryEvent[] = [];
  let count = 0;

  function publish(carrier: EventCarrier): void {
    const events = eventsOf(carrier).map((event) => deepFreeze(copyJson(event)));
    if (overflow === "throw") checkRoom(count + events.length, maxEvents);
    const isDelivering = undelivered.length > 0;
    for (const event of events) {
      history[count++ % maxEvents] = event;
      undelivered.push(event);
    }
    // What a subscriber publishes waits its turn, so that all subscribers see the history's order.
    if (isDelivering) return;
    for (const event of undelivered) delivered.next(event);
    undelivered.length = 0;
  }

  return {
    publish,
    write: async (events) => publish(events),
    on: (type) => delivered.pipe(filter(isOfType(type))),
    published(type) {
      const oldest = count % maxEvents;
      return [...history.slice(oldest), ...history.slice(0, oldest)].filter(isOfType(type));
    },
    get dropped() {
      return count - history.length;
    },
    reset() {
      history = [];
      count = 0;
    },
  };
}
