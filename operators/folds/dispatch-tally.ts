import type { DispatchOutcome, FactoryEvent } from "../../src/events/event";
import { Level } from "./level";
import { share } from "./share";
import { type Spread, SpreadTally } from "./spread";
import type { Structure } from "./structure";
import type { WorkTracker } from "./work-tracker";

/** Ended dispatches by outcome. Only hosted runs cancel. */
export type OutcomeCounts = Record<Exclude<DispatchOutcome, "CANCELED">, number> & { CANCELED?: number };

export interface WorkstationMetrics {
  readonly name: string;
  /** Those started, whether or not they have ended. A logical move counts as one. */
  readonly dispatches: number;
  readonly outcomes: Readonly<OutcomeCounts>;
  /** For each Work that it took: from entering the place to being taken. */
  readonly waitMs: Spread;
  /** The sum of its dispatches' durations, running ones up to now. */
  readonly busyMs: number;
}

export interface ResourceMetrics {
  readonly name: string;
  readonly capacity: number;
  /** The most units in use at once. */
  readonly peak: number;
  /** The share of its capacity in use over the whole run, from 0 to 1. */
  readonly utilization: number;
}

interface PoolTally {
  capacity: number;
  readonly used: Level;
}

interface StationTally {
  dispatches: number;
  readonly outcomes: OutcomeCounts;
  outcomesRead: Readonly<OutcomeCounts> | undefined;
  readonly waitsMs: SpreadTally;
  readonly running: Level;
  /** Known from its first request. */
  claims: readonly { readonly pool: PoolTally; readonly units: number }[] | undefined;
}

/** Counts dispatches by workstation and pool. It must see each event before the tracker does. */
export class DispatchTally {
  dispatches = 0;
  cost = 0;
  private readonly stations = new Map<string, StationTally>();
  private readonly pools = new Map<string, PoolTally>();

  constructor(private readonly tracker: WorkTracker) {}

  /** Lists the Factory's workstations and pools in their order, even while they are unused. */
  declare({ net }: Structure): void {
    for (const { name } of net.stations) this.stationNamed(name);
    for (const { name, capacity } of net.pools) this.poolNamed(name).capacity = capacity;
  }

  start(request: FactoryEvent<"DISPATCH_REQUEST">, nowMs: number): void {
    const station = this.stationNamed(request.payload.transitionId);
    station.claims ??= this.claimsOf(request);
    this.countStart(station);
    for (const { workId } of request.payload.inputs) this.countWait(station, workId, nowMs);
    this.occupy(station, 1, nowMs);
  }

  end({ context, payload }: FactoryEvent<"DISPATCH_RESPONSE">, nowMs: number): void {
    const station = this.stationNamed(payload.transitionId);
    if (this.tracker.dispatches.has(context.dispatchId ?? "")) this.occupy(station, -1, nowMs);
    else {
      // A logical move has no request: it starts and ends here.
      this.countStart(station);
      for (const workId of context.workIds ?? []) this.countWait(station, workId, nowMs);
    }
    station.outcomes[payload.outcome] = (station.outcomes[payload.outcome] ?? 0) + 1;
    this.cost += payload.metrics?.cost ?? 0;
  }

  workstations(nowMs: number): WorkstationMetrics[] {
    return [...this.stations].map(([name, station]) => {
      station.outcomesRead = share(station.outcomesRead, { ...station.outcomes });
      const { dispatches, outcomesRead: outcomes, waitsMs, running } = station;
      return { name, dispatches, outcomes, waitMs: waitsMs.read(), busyMs: running.totalMs(nowMs) };
    });
  }

  resources(nowMs: number): ResourceMetrics[] {
    return [...this.pools].map(([name, { capacity, used }]) => {
      const availableMs = capacity * nowMs;
      return { name, capacity, peak: used.peak, utilization: availableMs > 0 ? used.totalMs(nowMs) / availableMs : 0 };
    });
  }

  private countStart(station: StationTally): void {
    station.dispatches++;
    this.dispatches++;
  }

  private countWait(station: StationTally, workId: string, nowMs: number): void {
    const work = this.tracker.works.get(workId);
    if (work) station.waitsMs.add(nowMs - work.enteredMs);
  }

  private occupy({ running, claims = [] }: StationTally, by: 1 | -1, nowMs: number): void {
    running.change(by, nowMs);
    for (const { pool, units } of claims) pool.used.change(by * units, nowMs);
  }

  private claimsOf({ payload: { transitionId, resources } }: FactoryEvent<"DISPATCH_REQUEST">): StationTally["claims"] {
    // A scenario may have changed the capacities that the echoed Factory gives.
    for (const { name, capacity } of resources ?? []) this.poolNamed(name).capacity = capacity;
    const claims =
      this.tracker.structure?.claims(transitionId, resources?.length) ??
      resources?.map(({ name }) => ({ pool: name, units: 1 }));
    return (claims ?? []).map(({ pool, units }) => ({ pool: this.poolNamed(pool), units }));
  }

  private stationNamed(name: string): StationTally {
    let station = this.stations.get(name);
    if (!station) {
      station = {
        dispatches: 0,
        outcomes: { ACCEPTED: 0, CONTINUE: 0, REJECTED: 0, FAILED: 0 },
        outcomesRead: undefined,
        waitsMs: new SpreadTally(),
        running: new Level(),
        claims: undefined,
      };
      this.stations.set(name, station);
    }
    return station;
  }

  private poolNamed(name: string): PoolTally {
    let pool = this.pools.get(name);
    if (!pool) {
      pool = { capacity: 0, used: new Level() };
      this.pools.set(name, pool);
    }
    return pool;
  }
}
