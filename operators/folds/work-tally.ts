import type { Places } from "../../src/model";
import type { ProjectedWork } from "./projected";
import { type Spread, SpreadTally } from "./spread";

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
}

/** Counts Work by type as a `WorkTracker` reports its changes. */
export class WorkTally {
  /** The Work on the board. */
  readonly totals = { terminal: 0, failed: 0, unfinished: 0 };
  private readonly types = new Map<string, TypeTally>();

  /** Lists the Factory's types in their order, even while they have no Work. */
  declared({ workTypes }: Places): void {
    for (const name of workTypes.keys()) this.typeNamed(name);
  }

  changed(before: ProjectedWork | undefined, after: ProjectedWork | undefined): void {
    if (before) this.count(before, -1);
    if (after) this.count(after, 1);
    if (!after || before?.finishedElapsedMs === after.finishedElapsedMs) return;
    const type = this.typeNamed(after.workType);
    if (after.finishedElapsedMs !== undefined) {
      type.finished++;
      type.leadTimesMs.add(after.finishedElapsedMs - after.createdElapsedMs);
    } else if (before?.finishedElapsedMs !== undefined) {
      type.finished--;
      type.leadTimesMs.remove(before.finishedElapsedMs - before.createdElapsedMs);
    }
  }

  workTypes(): WorkTypeMetrics[] {
    return [...this.types].map(([name, { finished, unfinished, leadTimesMs }]) => ({
      name,
      finished,
      unfinished,
      leadTimeMs: leadTimesMs.read(),
    }));
  }

  private count({ workType, stateType }: ProjectedWork, by: number): void {
    if (stateType === "TERMINAL") this.totals.terminal += by;
    else if (stateType === "FAILED") this.totals.failed += by;
    else {
      this.totals.unfinished += by;
      this.typeNamed(workType).unfinished += by;
    }
  }

  private typeNamed(name: string): TypeTally {
    let type = this.types.get(name);
    if (!type) {
      type = { finished: 0, unfinished: 0, leadTimesMs: new SpreadTally() };
      this.types.set(name, type);
    }
    return type;
  }
}
