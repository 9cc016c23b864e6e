import type { OperatorFunction } from "rxjs";
import { PlaceTally } from "./folds/place-tally";
import { type EventCarrier, project } from "./folds/project";
import { share } from "./folds/share";

export interface QueueDepth {
  readonly virtualElapsedMs: number;
  /** Waiting Work in every place (`type:state`). Work that a dispatch holds is in none. */
  readonly counts: Readonly<Record<string, number>>;
}

/**
 * How much Work waits in each place, after each Step, batch or event. `counts` keeps its identity until it changes.
 *
 * ```text
 * source      -a--b--c-|    a: Work submitted    b: its dispatch starts    c: it ends
 * queueDepth  -x--y--z-|    x: 1 in job:init     y: all 0                  z: 1 in job:complete
 * ```
 *
 * Hazard: each subscription counts from nothing, so subscribe from the run's first event.
 */
export function queueDepth(): OperatorFunction<EventCarrier, QueueDepth> {
  return project((outline) => {
    const tally = new PlaceTally(outline);
    let counts: QueueDepth["counts"] = Object.freeze({});
    return Object.assign(tally, {
      read(virtualElapsedMs: number) {
        if (tally.hasChanged)
          counts = share(counts, Object.fromEntries(tally.places().map(({ place, count }) => [place, count])));
        return Object.freeze({ virtualElapsedMs, counts });
      },
    });
  });
}
