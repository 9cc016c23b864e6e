import { at } from "../../common";
import type { Net, Pool } from "../../model";
import { type Estimate, MeanTally } from "./estimate";
import type { RunSample } from "./run-sample";

export interface SweepResource {
  readonly name: string;
  readonly capacity: number;
  /** The most units in use at once, in any run. */
  readonly peak: number;
  readonly utilization: Estimate | null;
}

/** Sums over the runs. */
interface StationTimes {
  readonly name: string;
  /** With `unservedMs`. */
  waitMs: number;
  /** Of the Work that still waited for it at the end. */
  unservedMs: number;
  busyMs: number;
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

/** Waits shorter than this share of all waiting and working time are no queue. */
const LEAST_WAITING_SHARE = 0.05;

function longestWaitAmong(stations: readonly StationTimes[]): string {
  return stations.reduce((worst, one) => (one.waitMs > worst.waitMs ? one : worst)).name;
}

/** How the pools were used at one point, and where the time went. That suggests a bottleneck, but proves none. */
export class ContentionTally {
  private readonly uses: readonly PoolRuns[];
  private readonly stations: readonly StationTimes[];

  constructor(
    { pools, stations }: Net,
    private readonly warmUpMs = 0,
  ) {
    this.stations = stations.map(({ name }) => ({ name, waitMs: 0, unservedMs: 0, busyMs: 0 }));
    this.uses = pools.map((pool) => {
      const claims = stations.flatMap(({ index, claims }) =>
        claims.filter((claim) => claim.pool === pool).map(({ units }) => ({ index, units })),
      );
      const stationIndexes = claims.map(({ index }) => index);
      const largestClaim = claims.reduce((most, { units }) => Math.max(most, units), 0);
      return { pool, stationIndexes, largestClaim, utilization: new MeanTally(), peak: 0, queuedMs: 0 };
    });
  }

  add({ resources, workstations, servedMs, unservedMs, virtualElapsedMs }: RunSample): void {
    const waitsMs = workstations.map((_, index) => at(servedMs, index) + (unservedMs[index] ?? 0));
    for (const use of this.uses) {
      const { peak, utilization } = at(resources, use.pool.index);
      if (this.warmUpMs === 0 || virtualElapsedMs > this.warmUpMs) use.utilization.add(utilization);
      use.peak = Math.max(use.peak, peak);
      // Work also waits for partners and dependencies, so a pool that had room throughout is not to blame.
      if (peak + use.largestClaim <= use.pool.capacity) continue;
      for (const index of use.stationIndexes) use.queuedMs += at(waitsMs, index);
    }
    for (const [index, station] of this.stations.entries()) {
      station.waitMs += at(waitsMs, index);
      station.unservedMs += unservedMs[index] ?? 0;
      station.busyMs += at(workstations, index).busyMs;
    }
  }

  resources(): SweepResource[] {
    return this.uses.map(({ pool: { name, capacity }, peak, utilization }) => ({
      name,
      capacity,
      peak,
      utilization: utilization.estimate(0, 1),
    }));
  }

  /** The pools for which Work queues, the most utilized first. */
  queuedPools(): string[] {
    const totalMs = this.stations.reduce((sum, { waitMs, busyMs }) => sum + waitMs + busyMs, 0);
    return this.uses
      .filter(({ queuedMs }) => queuedMs > LEAST_WAITING_SHARE * totalMs)
      .sort((a, b) => b.utilization.mean - a.utilization.mean)
      .map(({ pool }) => pool.name);
  }

  /** Those that took any time, the one that took most first. */
  busyStations(): string[] {
    return this.stations
      .filter(({ busyMs }) => busyMs > 0)
      .sort((a, b) => b.busyMs - a.busyMs)
      .map(({ name }) => name);
  }

  /** The workstation at which Work waits longest for a pool that has a claimant. */
  longestWaitFor(pool: string): string {
    return longestWaitAmong(this.claimantsOf(pool));
  }

  /** The same among those that a change touches, by index, or among all if it touches none. */
  longestWaitAt(isTouched: (index: number) => boolean): string {
    const touched = this.stations.filter((_, index) => isTouched(index));
    return longestWaitAmong(touched.length > 0 ? touched : this.stations);
  }

  /** Whether most of some claimant's time is that of Work which never got its turn. */
  starvesAny(pool: string): boolean {
    if (!this.uses.some((use) => use.pool.name === pool && use.queuedMs > 0)) return false;
    return this.claimantsOf(pool).some(({ waitMs, unservedMs, busyMs }) => 2 * unservedMs > waitMs + busyMs);
  }

  private claimantsOf(name: string): StationTimes[] {
    const indexes = this.uses.find(({ pool }) => pool.name === name)?.stationIndexes ?? [];
    return indexes.map((index) => at(this.stations, index));
  }
}
