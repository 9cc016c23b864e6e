import { Level } from "./level";
import type { Outline } from "./structure";
import type { TrackedDispatch } from "./work-tracker";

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

/** Counts the units in use of each pool. */
export class PoolTally {
  readonly pools = new Map<string, PoolLevel>();

  /** Lists the Factory's pools in their order, even while they are unused. */
  declared({ pools }: Outline): void {
    for (const { name, capacity } of pools) this.poolNamed(name).capacity = capacity;
  }

  take({ claims }: TrackedDispatch, nowMs: number): void {
    for (const { pool, units, capacity } of claims) {
      const level = this.poolNamed(pool);
      // A stream that was joined late may have shown no Factory, or only the authored one.
      level.capacity = capacity;
      level.used.change(units, nowMs);
    }
  }

  giveBack({ claims }: TrackedDispatch, nowMs: number): void {
    for (const { pool, units } of claims) this.poolNamed(pool).used.change(-units, nowMs);
  }

  resources(nowMs: number): ResourceMetrics[] {
    return [...this.pools].map(([name, { capacity, used }]) => {
      const availableMs = capacity * nowMs;
      return { name, capacity, peak: used.peak, utilization: availableMs > 0 ? used.totalMs(nowMs) / availableMs : 0 };
    });
  }

  private poolNamed(name: string): PoolLevel {
    let pool = this.pools.get(name);
    if (!pool) {
      pool = { capacity: 0, used: new Level() };
      this.pools.set(name, pool);
    }
    return pool;
  }
}
