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
  readonly mostStarts: number;
}

/** Stations that start in one instant, where neither follows from the other. Moves take no time, so no resting board shows them. */
export class Races {
  /** Whether one of them could have been kept waiting, so that a full pool would decide the race. */
  mayBeDelayed = false;
  /** The most starts in the instant of a race, which other Work could spread over more passes; 0 without a race. */
  mostStarts = 0;

  note({ changes }: Step, { net }: Flow): void {
    let routed: readonly Token[] | undefined;
    let isChain = true;
    let mayWait = false;
    let starts = 0;
    for (const change of changes) {
      if (change.type === "ended") routed = change.outputs;
      if (change.type !== "started") continue;
      const { station, inputs } = change.dispatch;
      isChain &&= routed?.some(({ entry }) => inputs.some((input) => input.entry === entry)) ?? true;
      mayWait ||= mayBeDelayed(at(net.stations, station));
      starts++;
      routed = [];
    }
    if (isChain) return;
    this.mayBeDelayed ||= mayWait;
    this.mostStarts = Math.max(this.mostStarts, starts);
  }
}

export function demandOf({ vertices, space }: StateGraph, races: Races): Demand {
  const { pools, stations } = space.flow.net;
  const peaks = pools.map(() => 0);
  const delayed = stations.filter((station) => mayBeDelayed(station) && station.inputs.length > 0);
  let isParallel = races.mayBeDelayed;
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
  return { peaks, isParallel, mostStarts: races.mostStarts };
}
