import { placeId } from "../../src/factory/definition";
import type { Places } from "../../src/factory/places";
import { type Spread, SpreadTally } from "./spread";
import type { TrackedWork } from "./work-tracker";

export interface PlaceCount {
  /** `type:state` */
  readonly place: string;
  /** Waiting Work. What a dispatch holds is in no place. */
  readonly count: number;
}

export interface WorkTypeMetrics {
  readonly name: string;
  /** In a TERMINAL or FAILED state, or taken off the board from one. */
  readonly finished: number;
  readonly unfinished: number;
  /** From creation to the finish, over the finished Work. */
  readonly leadTimeMs: Spread;
}

interface TypeTally {
  finished: number;
  unfinished: number;
  readonly leadTimesMs: SpreadTally;
  readonly waiting: Map<string, number>;
}

/** Counts Work by type and place as a `WorkTracker` reports its changes. */
export class WorkTally {
  /** The Work on the board. */
  readonly totals = { terminal: 0, failed: 0, unfinished: 0 };
  private readonly types = new Map<string, TypeTally>();

  /** Lists the Factory's types and places in their order, even while they are empty. */
  declare({ workTypes }: Places): void {
    for (const { name, places } of workTypes.values()) {
      const { waiting } = this.typeNamed(name);
      for (const state of places.keys()) waiting.set(state, waiting.get(state) ?? 0);
    }
  }

  change(before: TrackedWork | undefined, after: TrackedWork | undefined): void {
    if (before) this.count(before, -1);
    if (after) this.count(after, 1);
    if (!after || before?.finishedMs === after.finishedMs) return;
    const type = this.typeNamed(after.workType);
    if (after.finishedMs !== undefined) {
      type.finished++;
      type.leadTimesMs.add(after.finishedMs - after.createdMs);
    } else if (before?.finishedMs !== undefined) {
      type.finished--;
      type.leadTimesMs.remove(before.finishedMs - before.createdMs);
    }
  }

  places(): PlaceCount[] {
    return [...this.types].flatMap(([name, { waiting }]) =>
      [...waiting].map(([state, count]) => ({ place: placeId(name, state), count })),
    );
  }

  workTypes(): WorkTypeMetrics[] {
    return [...this.types].map(([name, { finished, unfinished, leadTimesMs }]) => ({
      name,
      finished,
      unfinished,
      leadTimeMs: leadTimesMs.read(),
    }));
  }

  private count({ workType, state, stateType, dispatchId }: TrackedWork, by: number): void {
    const type = this.typeNamed(workType);
    if (state !== undefined && dispatchId === undefined) type.waiting.set(state, (type.waiting.get(state) ?? 0) + by);
    if (stateType === "TERMINAL") this.totals.terminal += by;
    else if (stateType === "FAILED") this.totals.failed += by;
    else {
      this.totals.unfinished += by;
      type.unfinished += by;
    }
  }

  private typeNamed(name: string): TypeTally {
    let type = this.types.get(name);
    if (!type) {
      type = { finished: 0, unfinished: 0, leadTimesMs: new SpreadTally(), waiting: new Map() };
      this.types.set(name, type);
    }
    return type;
  }
}
