import type { DispatchOutcome, FactoryEvent } from "../../src/events";
import { Level } from "./level";
import { share } from "./share";
import { type Spread, SpreadTally } from "./spread";
import type { Outline } from "./structure";
import type { TrackedDispatch } from "./work-tracker";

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

interface StationTally {
  dispatches: number;
  readonly outcomes: OutcomeCounts;
  outcomesRead: Readonly<OutcomeCounts> | undefined;
  readonly waitsMs: SpreadTally;
  readonly running: Level;
}

/** Counts dispatches by workstation. */
export class DispatchTally {
  dispatches = 0;
  cost = 0;
  private readonly stations = new Map<string, StationTally>();

  /** Lists the Factory's workstations in their order, even while they are unused. */
  declared({ stations }: Outline): void {
    for (const { name } of stations) this.stationNamed(name);
  }

  started({ workstation, works, startedElapsedMs }: TrackedDispatch, nowMs: number): void {
    const station = this.stationNamed(workstation);
    station.dispatches++;
    this.dispatches++;
    for (const { queuedElapsedMs } of works) station.waitsMs.add(Math.max(0, startedElapsedMs - queuedElapsedMs));
    station.running.change(1, nowMs);
  }

  ended({ workstation }: TrackedDispatch, { payload }: FactoryEvent<"DISPATCH_RESPONSE">, nowMs: number): void {
    const station = this.stationNamed(workstation);
    station.running.change(-1, nowMs);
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

  private stationNamed(name: string): StationTally {
    let station = this.stations.get(name);
    if (!station) {
      station = {
        dispatches: 0,
        outcomes: { ACCEPTED: 0, CONTINUE: 0, REJECTED: 0, FAILED: 0 },
        outcomesRead: undefined,
        waitsMs: new SpreadTally(),
        running: new Level(),
      };
      this.stations.set(name, station);
    }
    return station;
  }
}
