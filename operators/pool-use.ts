import type { OperatorFunction } from "rxjs";
import { getOwn } from "../src/common";
import { PoolTally } from "./folds/pool-tally";
import { type EventCarrier, project } from "./folds/project";
import { share } from "./folds/share";

export interface PoolUse {
  readonly virtualElapsedMs: number;
  readonly pools: Readonly<Record<string, { readonly capacity: number; readonly used: number }>>;
}

/**
 * The units in use of each pool, after each Step, batch or event. A pool keeps its identity until it changes, and so
 * does `pools`.
 *
 * ```text
 * source   -a--b--c-|    a: the run opens    b: a dispatch starts    c: it ends
 * poolUse  -x--y--x-|    x: 0 of 2           y: 1 of 2
 * ```
 *
 * Hazard: each subscription counts from nothing, so subscribe from the run's first event.
 */
export function poolUse(): OperatorFunction<EventCarrier, PoolUse> {
  return project((outline) => {
    const tally = new PoolTally(outline);
    let pools: PoolUse["pools"] = Object.freeze({});
    return Object.assign(tally, {
      read(virtualElapsedMs: number) {
        const entries = [...tally.pools].map(
          ([name, { capacity, used }]) => [name, share(getOwn(pools, name), { capacity, used: used.value })] as const,
        );
        pools = share(pools, Object.fromEntries(entries));
        return Object.freeze({ virtualElapsedMs, pools });
      },
    });
  });
}
