import { defer, map, type OperatorFunction } from "rxjs";
import { type Change, ChangeReader, type FactoryEvent, type Outline, type ReadChange } from "../../src/events";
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

/** Has a method for each type of change that it cares for. */
export type Fold<Of extends Change | ReadChange = ReadChange> = {
  readonly [Type in ReadChange["type"]]?: (change: Extract<Of, { type: Type }>, nowMs: number) => void;
};

export function foldChanges<Of extends Change | ReadChange>(
  into: Fold<Of>,
  changes: readonly Of[],
  nowMs: number,
): void {
  const fold = into as Fold<Change | ReadChange>;
  for (const change of changes as readonly (Change | ReadChange)[]) {
    const { type } = change;
    if (type === "entered") fold.entered?.(change, nowMs);
    else if (type === "started") fold.started?.(change, nowMs);
    else if (type === "ended") fold.ended?.(change, nowMs);
    else if (type === "left") fold.left?.(change, nowMs);
    else if (type === "interrupted") fold.interrupted?.(change, nowMs);
    else if (type === "opened") fold.opened?.(change, nowMs);
  }
}

/** A fold that says what it has made of the changes so far. */
export type Projection<Value> = Fold & { read(nowMs: number, eventCount: number): Value };

/** The operator that gives one value for each input. Each subscription gets a projection of its own. */
export function project<Value>(create: (outline: Outline) => Projection<Value>): OperatorFunction<EventCarrier, Value> {
  return (source) =>
    defer(() => {
      const reader = new ChangeReader();
      const projection = create(reader.outline);
      let eventCount = 0;
      const read = (carrier: EventCarrier): Value => {
        if ("factory" in carrier) foldChanges(projection, reader.assume(carrier.factory), reader.elapsedMs);
        const events = eventsOf(carrier);
        for (const event of events) foldChanges(projection, reader.read(event), reader.elapsedMs);
        eventCount += events.length;
        return projection.read(reader.elapsedMs, eventCount);
      };
      return source.pipe(map(read));
    });
}
