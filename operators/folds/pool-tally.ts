import { at, getOrAdd } from "../../src/common";
import type { Change, DispatchStart, Outline } from "../../src/events";
import { Level } from "./level";

export interface ResourceMetrics {
  readonly name: string;
  readonly capacity: number;
  /** The most units in use at once. */
  readonly peak: number;
  /** The share of its capacity in use over the whole run, from 0 to 1. */
  readonly utilization: number;
}

interface PoolLevel {
  capacity: number;
  readonly used: Level;
}

type LevelClaim = { readonly level: PoolLevel; readonly units: number; readonly capacity: number };

/** Counts the units in use of each pool. */
export class PoolTally {
  readonly pools = new Map<string, PoolLevel>();
  private readonly byStation: LevelClaim[][] = [];

  constructor(private readonly outline: Outline) {}

  /** Lists the Factory's pools in their order, even while they are unused. */
  opened(): void {
    for (const { name, capacity } of this.outline.pools) this.poolNamed(name).capacity = capacity;
  }

  started({ dispatch }: Change<"started">, nowMs: number): void {
    for (const { level, units, capacity } of this.claimsOf(dispatch)) {
      // A stream that was joined late may have shown no Factory, or only the authored one.
      level.capacity = capacity;
      level.used.change(units, nowMs);
    }
  }

  ended({ dispatch }: Change<"ended">, nowMs: number): void {
    for (const { level, units } of this.claimsOf(dispatch)) level.used.change(-units, nowMs);
  }

  resources(nowMs: number): ResourceMetrics[] {
    return [...this.pools].map(([name, { capacity, used }]) => {
      const availableMs = capacity * nowMs;
      return { name, capacity, peak: used.peak, utilization: availableMs > 0 ? used.totalMs(nowMs) / availableMs : 0 };
    });
  }

  /** A lone response shows no claims. */
  private claimsOf({ number, station }: DispatchStart): readonly LevelClaim[] {
    if (number === undefined) return [];
    this.byStation[station] ??= at(this.outline.stations, station).claims.map(
      ({ pool: { name, capacity }, units }) => ({ level: this.poolNamed(name), units, capacity }),
    );
    return this.byStation[station];
  }

  private poolNamed(name: string): PoolLevel {
    return getOrAdd(this.pools, name, () => ({ capacity: 0, used: new Level() }));
  }
}
