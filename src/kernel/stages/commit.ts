import { type MonoTypeOperatorFunction, map } from "rxjs";
import type { Batch } from "../batch";
import type { Ledger } from "../ledger/ledger";
import type { World } from "../world";

/** When a pass could next start something, if nothing else happened; else Infinity. */
function nextPassMs({ binder, gates, counters }: World): number {
  let earliestMs = Infinity;
  for (const { station } of binder.bound()) {
    earliestMs = Math.min(earliestMs, gates.opensAtMs(station, counters.nowMs));
    if (earliestMs === counters.nowMs) break;
  }
  return earliestMs;
}

/**
 * Shows readers a batch that the sink has accepted, and works out when the next step is due.
 *
 * ```text
 * batches  -a---b-|
 * ledger   -A---B-    until b comes out of the sink, readers see A
 * ```
 */
export function commit(ledger: Ledger, first: World): MonoTypeOperatorFunction<Batch> {
  let world = first;
  return map((batch) => {
    world = world.successor ?? world;
    world.watch.committedMs = world.counters.nowMs;
    world.nextPassMs = nextPassMs(world);
    ledger.latest = batch.commit;
    ledger.nextStepMs = Math.min(
      world.due.peek()?.dispatch.dueMs ?? Infinity,
      world.timetable.next()?.dueMs ?? Infinity,
      world.nextPassMs,
    );
    return batch;
  });
}
