import { addTo, quote } from "../../common";
import type { Net, Pool } from "../../model";
import type { Observation } from "./observe";
import type { FitWarning } from "./warnings";

type Change = readonly [atMs: number, units: number];

function peakOf(changes: Change[]): number {
  let [used, peak] = [0, 0];
  // At one instant, what ends makes room for what starts.
  for (const [, units] of changes.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    used += units;
    peak = Math.max(peak, used);
  }
  return peak;
}

/** Pools that were fuller than the recorded Factory lets them be, so that a run on it is slower than the real one. */
export function overfullPools(observations: readonly Observation[], net: Net): [Pool, peak: number][] {
  const claimsAt = new Map(net.stations.map(({ name, claims }) => [name, claims]));
  const peaks = new Map<Pool, number>();
  for (const { dispatches } of observations) {
    const changes = new Map<Pool, Change[]>();
    for (const { workstation, startedElapsedMs, virtualElapsedMs } of dispatches) {
      for (const { pool, units } of claimsAt.get(workstation) ?? []) {
        addTo(changes, pool, [startedElapsedMs, units]);
        addTo(changes, pool, [virtualElapsedMs, -units]);
      }
    }
    for (const [pool, list] of changes) peaks.set(pool, Math.max(peaks.get(pool) ?? 0, peakOf(list)));
  }
  return [...peaks].filter(([{ capacity }, peak]) => peak > capacity);
}

export function poolWarnings(observations: readonly Observation[], net: Net): FitWarning[] {
  return overfullPools(observations, net).map(([{ name, capacity }, peak]) => ({
    code: "over-capacity",
    message: `The pool ${quote(name)} had ${peak} in use at once, but the recorded Factory gives it ${capacity}, so a run on that is slower than the real one. Set its capacity to ${peak} or more.`,
  }));
}
