import { at, getOrAdd } from "../../src/common";
import type { Change, Outline } from "../../src/events";
import { Level } from "./level";

export interface ResourceMetrics {
  readonly name: string;
  /** The latest. */
  readonly capacity: number;
  /** The most units in use at once. */
  readonly peak: number;
  /** The share in use of the capacity that it had from time to time, over the whole run: from 0 to 1. */
  readonly utilization: number;
}

class PoolLevel {
  capacity = 0;
  /** Until then, the capacity is at best the authored one, which a scenario may have overridden. */
  isConfirmed = false;
  readonly used: Level;
  /** The capacity, or the units in use while a cut has left them above it. */
  available: Level;

  constructor(private readonly warmUpMs: number) {
    this.used = new Level(warmUpMs);
    this.available = new Level(warmUpMs);
  }

  resize(capacity: number, nowMs: number): void {
    this.capacity = capacity;
    this.use(0, nowMs);
  }

  /** Takes the capacity that a request shows to have held from the start. */
  confirm(capacity: number): void {
    this.isConfirmed = true;
    this.available = new Level(this.warmUpMs);
    this.resize(capacity, 0);
  }

  use(units: number, nowMs: number): void {
    const { used, available } = this;
    used.change(units, nowMs);
    const gap = Math.max(this.capacity, used.value) - available.value;
    if (gap !== 0) available.change(gap, nowMs);
  }
}

type LevelClaim = { readonly level: PoolLevel; readonly units: number };

/** Counts the units in use of each pool. */
export class PoolTally {
  readonly pools = new Map<string, PoolLevel>();
  private byStation: LevelClaim[][] = [];
  /** By dispatch number, since the Factory may change before it ends. */
  private readonly held = new Map<number, readonly LevelClaim[]>();

  constructor(
    private outline: Outline,
    private readonly warmUpMs = 0,
  ) {}

  /** Lists the Factory's pools in their order, even while they are unused. */
  opened({ net }: Change<"opened">, nowMs: number): void {
    this.outline = net;
    this.byStation = [];
    const capacities = new Map(net.pools.map(({ name, capacity }) => [name, capacity]));
    for (const name of capacities.keys()) this.poolNamed(name);
    for (const [name, level] of this.pools) {
      level.resize(capacities.get(name) ?? 0, nowMs);
      level.isConfirmed ||= nowMs > 0;
    }
  }

  started({ dispatch: { number, station } }: Change<"started">, nowMs: number): void {
    // A lone response shows no claims.
    if (number === undefined) return;
    const claims = this.claimsAt(station);
    if (claims.length > 0) this.held.set(number, claims);
    for (const { level, units } of claims) level.use(units, nowMs);
  }

  ended({ dispatch: { number = -1 } }: Pick<Change<"ended">, "dispatch">, nowMs: number): void {
    const claims = this.held.get(number);
    if (!claims) return;
    this.held.delete(number);
    for (const { level, units } of claims) level.use(-units, nowMs);
  }

  readonly interrupted = this.ended;

  resources(nowMs: number): ResourceMetrics[] {
    return [...this.pools].map(([name, { capacity, used, available }]) => {
      const availableMs = available.totalMs(nowMs);
      return { name, capacity, peak: used.peak, utilization: availableMs > 0 ? used.totalMs(nowMs) / availableMs : 0 };
    });
  }

  private claimsAt(station: number): readonly LevelClaim[] {
    this.byStation[station] ??= at(this.outline.stations, station).claims.map(({ pool, units }) => {
      const level = this.poolNamed(pool.name);
      // A stream that was joined late may have shown no Factory, or only the authored one.
      if (!level.isConfirmed) level.confirm(pool.capacity);
      return { level, units };
    });
    return this.byStation[station];
  }

  private poolNamed(name: string): PoolLevel {
    return getOrAdd(this.pools, name, () => new PoolLevel(this.warmUpMs));
  }
}
