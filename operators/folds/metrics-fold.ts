import type { Change, Outline, ReadChange } from "../../src/events";
import { DispatchTally, type WorkstationMetrics } from "./dispatch-tally";
import { type PlaceCount, PlaceTally } from "./place-tally";
import { PoolTally, type ResourceMetrics } from "./pool-tally";
import { foldChanges } from "./project";
import { share, shareRows } from "./share";
import { WaitTally } from "./wait-tally";
import { type Scope, WorkTally, type WorkTypeMetrics } from "./work-tally";

/** A run so far, in numbers. Frozen; a part that did not change keeps its identity. */
export interface Metrics {
  /** From the first event to the latest. */
  readonly virtualElapsedMs: number;
  readonly events: number;
  /** The sum over the workstations, logical moves included. */
  readonly dispatches: number;
  /** Of the dispatches that have ended: no event tells a running one's. */
  readonly cost: number;
  /** Likewise. Absent if none has said. */
  readonly tokens?: { readonly input: number; readonly output: number };
  /** How many used tokens and gave no cost, so that `cost` is only a part. Absent if none did. */
  readonly unpricedDispatches?: number;
  /** The Work on the board, running Work included. */
  readonly work: { readonly terminal: number; readonly failed: number; readonly unfinished: number };
  readonly places: readonly PlaceCount[];
  readonly workTypes: readonly WorkTypeMetrics[];
  readonly workstations: readonly WorkstationMetrics[];
  readonly resources: readonly ResourceMetrics[];
}

/** Enough for any price, and few enough that 0.1 + 0.2 reads as 0.3. */
const COST_DIGITS = 12;

export function roundedCost(cost: number): number {
  return Number(cost.toPrecision(COST_DIGITS));
}

/** Takes constant time for each change, and keeps a few numbers for each Work. */
export class MetricsFold {
  readonly #work: WorkTally;
  readonly #places: PlaceTally;
  readonly #waits: WaitTally;
  readonly #dispatches: DispatchTally;
  readonly #pools: PoolTally;
  #nowMs = 0;
  #eventCount = 0;
  #previous: Metrics | undefined;

  constructor(outline: Outline, scope: Scope = {}) {
    this.#work = new WorkTally(outline, scope);
    this.#places = new PlaceTally(outline);
    this.#waits = new WaitTally(outline, scope);
    this.#dispatches = new DispatchTally(outline, this.#waits, scope.warmUpMs);
    this.#pools = new PoolTally(outline, scope.warmUpMs);
    this.opened({ type: "opened", net: outline }, 0);
  }

  /** Takes each batch of a run from its first, with how many events the batch is. */
  add(changes: readonly (Change | ReadChange)[], nowMs: number, eventCount: number): void {
    foldChanges<Change | ReadChange>(this, changes, nowMs);
    if (eventCount > 0) this.#nowMs = nowMs;
    this.#eventCount += eventCount;
  }

  opened(change: Change<"opened">, nowMs: number): void {
    for (const tally of [this.#work, this.#places, this.#waits, this.#dispatches]) tally.opened(change);
    this.#pools.opened(change, nowMs);
  }

  entered(change: Change<"entered">, nowMs: number): void {
    this.#work.entered(change, nowMs);
    this.#places.entered(change);
    this.#waits.entered(change, nowMs);
  }

  started(change: Change<"started">, nowMs: number): void {
    this.#places.started(change);
    this.#dispatches.started(change, nowMs);
    this.#pools.started(change, nowMs);
  }

  ended(change: Change<"ended">, nowMs: number): void {
    this.#dispatches.ended(change, nowMs);
    this.#pools.ended(change, nowMs);
  }

  interrupted(change: Pick<Change<"ended">, "dispatch">, nowMs: number): void {
    this.#dispatches.interrupted(change, nowMs);
    this.#pools.interrupted(change, nowMs);
  }

  left(change: Change<"left">): void {
    this.#work.left(change);
    this.#places.left(change);
    this.#waits.left(change);
  }

  /** By work type: how many Work its lead time is of. */
  timedCounts(): number[] {
    return this.#work.timedCounts();
  }

  servedMs(): number[] {
    return this.#dispatches.servedMs();
  }

  read(nowMs = this.#nowMs, events = this.#eventCount): Metrics {
    const previous = this.#previous;
    this.#previous = share(previous, {
      virtualElapsedMs: nowMs,
      events,
      dispatches: this.#dispatches.dispatches,
      cost: roundedCost(this.#dispatches.cost),
      ...(this.#dispatches.tokens && { tokens: Object.freeze(this.#dispatches.tokens) }),
      ...(this.#dispatches.unpriced > 0 && { unpricedDispatches: this.#dispatches.unpriced }),
      work: share(previous?.work, { ...this.#work.totals }),
      places: shareRows(previous?.places, this.#places.places()),
      workTypes: shareRows(previous?.workTypes, this.#work.workTypes(nowMs)),
      workstations: shareRows(previous?.workstations, this.#dispatches.workstations(nowMs)),
      resources: shareRows(previous?.resources, this.#pools.resources(nowMs)),
    });
    return this.#previous;
  }
}
