import { type Places, placeId } from "../../src/model";
import type { ProjectedWork } from "./projected";

export interface PlaceCount {
  /** `type:state` */
  readonly place: string;
  /** Waiting Work. What a dispatch holds is in no place. */
  readonly count: number;
}

/** Counts the waiting Work in each place. */
export class PlaceTally {
  /** By type and then by state, which spares each change the making of a key. */
  private readonly types = new Map<string, Map<string, number>>();

  /** Lists the Factory's places in their order, even while they are empty. */
  declared({ places }: Places): void {
    for (const { workType, state } of places) this.add(workType.name, state, 0);
  }

  changed(before: ProjectedWork | undefined, after: ProjectedWork | undefined): void {
    if (before?.state !== undefined && before.dispatchId === undefined) this.add(before.workType, before.state, -1);
    if (after?.state !== undefined && after.dispatchId === undefined) this.add(after.workType, after.state, 1);
  }

  places(): PlaceCount[] {
    return [...this.types].flatMap(([name, waiting]) =>
      [...waiting].map(([state, count]) => ({ place: placeId(name, state), count })),
    );
  }

  private add(workType: string, state: string, by: number): void {
    let waiting = this.types.get(workType);
    if (!waiting) {
      waiting = new Map();
      this.types.set(workType, waiting);
    }
    waiting.set(state, (waiting.get(state) ?? 0) + by);
  }
}
