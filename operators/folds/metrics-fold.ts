import type { FactoryEvent } from "../../src/events";
import type { Net } from "../../src/model";
import { DispatchTally, type WorkstationMetrics } from "./dispatch-tally";
import { type PlaceCount, PlaceTally } from "./place-tally";
import { PoolTally, type ResourceMetrics } from "./pool-tally";
import type { Fold } from "./project";
import { share, shareRows } from "./share";
import { Structure } from "./structure";
import { WorkTally, type WorkTypeMetrics } from "./work-tally";
import { WorkTracker } from "./work-tracker";

/** A run so far, in numbers. Frozen; a part that did not change keeps its identity. */
export interface Metrics {
  /** From the first event to the latest. */
  readonly virtualElapsedMs: number;
  readonly events: number;
  /** The sum over the workstations, logical moves included. */
  readonly dispatches: number;
  /** Of the dispatches that have ended: no event tells a running one's. */
  readonly cost: number;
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

/** It takes constant time for each Work that an event names, and keeps no events. */
export function createMetricsFold(): Fold<Metrics> {
  const work = new WorkTally();
  const places = new PlaceTally();
  const dispatches = new DispatchTally();
  const pools = new PoolTally();
  let previous: Metrics | undefined;
  return {
    declared(outline) {
      for (const tally of [work, places, dispatches, pools]) tally.declared(outline);
    },
    changed(before, after) {
      work.changed(before, after);
      places.changed(before, after);
    },
    started(dispatch, nowMs) {
      dispatches.started(dispatch, nowMs);
      pools.take(dispatch, nowMs);
    },
    ended(dispatch, response, nowMs) {
      dispatches.ended(dispatch, response, nowMs);
      pools.giveBack(dispatch, nowMs);
    },
    read(nowMs, events) {
      previous = share(previous, {
        virtualElapsedMs: nowMs,
        events,
        dispatches: dispatches.dispatches,
        cost: roundedCost(dispatches.cost),
        work: share(previous?.work, { ...work.totals }),
        places: shareRows(previous?.places, places.places()),
        workTypes: shareRows(previous?.workTypes, work.workTypes()),
        workstations: shareRows(previous?.workstations, dispatches.workstations(nowMs)),
        resources: shareRows(previous?.resources, pools.resources(nowMs)),
      });
      return previous;
    },
  };
}

/** The same fold for a caller that has the run's `Net`, and reads less often than after every batch. */
export class MetricsFold {
  private readonly fold = createMetricsFold();
  private readonly tracker = new WorkTracker(this.fold);

  /** Without a `net`, the Factory is read from the events. */
  constructor(net?: Net) {
    this.tracker.learn(net && new Structure(net));
  }

  add(event: FactoryEvent): void {
    this.tracker.add(event);
  }

  /** Its cost follows the size of the Factory, not the length of the run. */
  read(): Metrics {
    return this.fold.read(this.tracker.elapsedMs, this.tracker.eventCount);
  }
}
