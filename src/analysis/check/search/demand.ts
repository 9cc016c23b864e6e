import { at } from "../../../common";
import type { Token } from "../../../events";
import type { Flow } from "../flow";
import { mayBeDelayed } from "./contact";
import type { StateGraph } from "./state-graph";
import type { Step } from "./state-space";

/** What a search of one delivery showed of its needs. */
export interface Demand {
  /** By pool: the most units in use at once. */
  readonly peaks: readonly number[];
  /** Whether it ever had two things to do at once. */
  readonly isParallel: boolean;
}

/**
 * Whether a station that could have been kept waiting starts in one instant with another, and neither follows from the
 * other. Moves take no time, so no resting board shows that race, but a full pool would decide it.
 */
export function isRace({ changes }: Step, { net }: Flow): boolean {
  let routed: readonly Token[] | undefined;
  let isChain = true;
  let mayWait = false;
  for (const change of changes) {
    if (change.type === "ended") routed = change.outputs;
    if (change.type !== "started") continue;
    const { station, inputs } = change.dispatch;
    isChain &&= routed?.some(({ entry }) => inputs.some((input) => input.entry === entry)) ?? true;
    mayWait ||= mayBeDelayed(at(net.stations, station));
    routed = [];
  }
  return mayWait && !isChain;
}

export function demandOf({ vertices, space }: StateGraph, hasRace: boolean): Demand {
  const { pools, stations } = space.flow.net;
  const peaks = pools.map(() => 0);
  const delayed = stations.filter((station) => mayBeDelayed(station) && station.inputs.length > 0);
  let isParallel = hasRace;
  for (const { board, phase } of vertices.map(({ state }) => state)) {
    const used = pools.map(() => 0);
    for (const { pool, units } of board.dispatches.flatMap(({ station }) => space.station(station).claims)) {
      used[pool.index] = at(used, pool.index) + units;
      peaks[pool.index] = Math.max(at(peaks, pool.index), at(used, pool.index));
    }
    const [running, second] = board.dispatches;
    if (isParallel || phase !== "resting" || !running) continue;
    const waiting = board.works.filter(({ work }) => !running.inputs.some((input) => input.work.slot === work.slot));
    isParallel =
      second !== undefined ||
      delayed.some(({ inputs }) => inputs.every(({ index }) => waiting.some(({ place }) => place === index)));
  }
  return { peaks, isParallel };
}
