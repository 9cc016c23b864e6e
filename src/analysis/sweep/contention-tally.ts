import { at } from "../../common";
import type { Net, Pool } from "../../model";
import { type Estimate, MeanTally } from "./estimate";
import type { RunSample } from "./task";

export interface SweepResource {
  readonly name: string;
  readonly capacity: number;
  /** The most units in use at once, in any averaged run. */
  readonly peak: number;
  readonly utilization: Estimate | null;
}

export interface SweepBottleneck {
  /** The busiest pool for which Work queues. Null if Work queues for none. */
  readonly resource: string | null;
  /** Where Work waits longest for that pool; without one, where it spends the most time being worked on. */
  readonly workstation: string;
}

interface PoolRuns {
  readonly pool: Pool;
  readonly stationIndexes: readonly number[];
  readonly largestClaim: number;
  readonly utilization: MeanTally;
  peak: number;
  /** The waits at its workstations, in the runs in which it once had no room for one of their claims. */
  queuedMs: number;
}

/** Waits shorter than this share of all waiting and working time make no bottleneck. */
const LEAST_WAITING_SHARE = 0.05;

function greatest<Item>(items: readonly Item[], size: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (best, item) => (size(item) > (best === undefined ? 0 : size(best)) ? item : best),
    undefined,
  );
}

/** How the pools were used at one point, and where the time went. */
export class ContentionTally {
  private readonly uses: readonly PoolRuns[];
  private readonly stations: readonly { name: string; waitMs: number; busyMs: number }[];

  constructor({ pools, stations }: Net) {
    this.stations = stations.map(({ name }) => ({ name, waitMs: 0, busyMs: 0 }));
    this.uses = pools.map((pool) => {
      const claims = stations.flatMap(({ index, claims }) =>
        claims.filter((claim) => claim.pool === pool).map(({ units }) => ({ index, units })),
      );
      const stationIndexes = claims.map(({ index }) => index);
      const largestClaim = claims.reduce((most, { units }) => Math.max(most, units), 0);
      return { pool, stationIndexes, largestClaim, utilization: new MeanTally(), peak: 0, queuedMs: 0 };
    });
  }

  add({ resources, workstations }: RunSample): void {
    const waitsMs = workstations.map(({ dispatches, waitMs }) => dispatches * waitMs.mean);
    for (const use of this.uses) {
      const { peak, utilization } = at(resources, use.pool.index);
      use.utilization.add(utilization);
      use.peak = Math.max(use.peak, peak);
      // Work also waits for partners and dependencies, so a pool that had room throughout is not to blame.
      if (peak + use.largestClaim <= use.pool.capacity) continue;
      for (const index of use.stationIndexes) use.queuedMs += at(waitsMs, index);
    }
    for (const [index, station] of this.stations.entries()) {
      station.waitMs += at(waitsMs, index);
      station.busyMs += at(workstations, index).busyMs;
    }
  }

  hasQueue(name: string): boolean {
    return this.queuedFor().some(({ pool }) => pool.name === name);
  }

  resources(): SweepResource[] {
    return this.uses.map(({ pool: { name, capacity }, peak, utilization }) => ({
      name,
      capacity,
      peak,
      utilization: utilization.estimate(1),
    }));
  }

  bottleneck(): SweepBottleneck | null {
    const busiest = greatest(this.queuedFor(), ({ utilization }) => utilization.mean);
    const claimants = busiest?.stationIndexes.map((index) => at(this.stations, index));
    const station = claimants
      ? greatest(claimants, ({ waitMs }) => waitMs)
      : greatest(this.stations, ({ busyMs }) => busyMs);
    return station ? { resource: busiest?.pool.name ?? null, workstation: station.name } : null;
  }

  private queuedFor(): PoolRuns[] {
    const totalMs = this.stations.reduce((sum, { waitMs, busyMs }) => sum + waitMs + busyMs, 0);
    return this.uses.filter(({ queuedMs }) => queuedMs > LEAST_WAITING_SHARE * totalMs);
  }
}
