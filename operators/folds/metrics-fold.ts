import type { FactoryEvent } from "../../src/events/event";
import type { Net } from "../../src/factory/net";
import { DispatchTally, type ResourceMetrics, type WorkstationMetrics } from "./dispatch-tally";
import { EventClock } from "./event-clock";
import { share, shareRows } from "./share";
import { Structure } from "./structure";
import { type PlaceCount, WorkTally, type WorkTypeMetrics } from "./work-tally";
import { WorkTracker } from "./work-tracker";

/** A run so far, in numbers. Frozen; a part that did not change keeps its identity. */
export interface Metrics {
  /** From the first event to the latest. */
  readonly virtualElapsedMs: number;
  readonly events: number;
  /** The sum over the workstations, logical moves included. */
  readonly dispatches: number;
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

/** Folds events into `Metrics`, in constant time for each Work that an event names. It keeps no events. */
export class MetricsFold {
  private readonly clock = new EventClock();
  private readonly work = new WorkTally();
  private readonly tracker = new WorkTracker((before, after) => this.work.change(before, after));
  private readonly dispatches = new DispatchTally(this.tracker);
  private events = 0;
  private previous: Metrics | undefined;

  /** Without a `net`, the Factory is read from the events. */
  constructor(net?: Net) {
    this.learn(net && new Structure(net));
  }

  add(event: FactoryEvent): void {
    this.events++;
    this.clock.advance(event);
    const nowMs = this.clock.elapsedMs;
    if (event.type === "DISPATCH_REQUEST") this.dispatches.start(event, nowMs);
    else if (event.type === "DISPATCH_RESPONSE") this.dispatches.end(event, nowMs);
    else if (!this.tracker.structure) this.learn(Structure.announcedBy(event));
    this.tracker.apply(event, nowMs);
  }

  /** Its cost follows the size of the Factory, not the length of the run. */
  read(): Metrics {
    const { previous } = this;
    const nowMs = this.clock.elapsedMs;
    this.previous = share(previous, {
      virtualElapsedMs: nowMs,
      events: this.events,
      dispatches: this.dispatches.dispatches,
      cost: Number(this.dispatches.cost.toPrecision(COST_DIGITS)),
      work: share(previous?.work, { ...this.work.totals }),
      places: shareRows(previous?.places, this.work.places()),
      workTypes: shareRows(previous?.workTypes, this.work.workTypes()),
      workstations: shareRows(previous?.workstations, this.dispatches.workstations(nowMs)),
      resources: shareRows(previous?.resources, this.dispatches.resources(nowMs)),
    });
    return this.previous;
  }

  private learn(structure: Structure | undefined): void {
    if (!structure) return;
    this.tracker.structure = structure;
    this.work.declare(structure.net);
    this.dispatches.declare(structure);
  }
}
