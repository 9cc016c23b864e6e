import { map, Observable, type OperatorFunction } from "rxjs";
import type { EventCarrier } from "./event-carrier";
import { type TrackerListener, WorkTracker } from "./work-tracker";

/** Hears a tracker, and says what it has made of that. */
export interface Fold<Value> extends TrackerListener {
  read(nowMs: number, eventCount: number): Value;
}

/** The operator that gives one value of a fold for each input. Each subscription gets a fold of its own. */
export function project<Value>(createFold: () => Fold<Value>): OperatorFunction<EventCarrier, Value> {
  // Not `defer`, which would bring the code for every kind of input into the bundle.
  return (source) =>
    new Observable((subscriber) => {
      const fold = createFold();
      const tracker = new WorkTracker(fold);
      const read = (carrier: EventCarrier): Value => {
        tracker.addAll(carrier);
        return fold.read(tracker.elapsedMs, tracker.eventCount);
      };
      return source.pipe(map(read)).subscribe(subscriber);
    });
}
