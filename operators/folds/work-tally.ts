import { at, getOrAdd } from "../../src/common";
import type { Change, Outline, Token } from "../../src/events";
import { isFinishedType } from "../../src/model";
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

/** Counts Work by type. */
export class WorkTally {
  /** The Work on the board. */
  readonly totals = { terminal: 0, failed: 0, unfinished: 0 };
  private readonly types = new Map<string, TypeTally>();
  private readonly byPlace: TypeTally[] = [];
  /** By slot. */
  private readonly createdMs: number[] = [];
  /** By slot: the lead time of finished Work. */
  private readonly leadTimesMs: (number | undefined)[] = [];

  constructor(private readonly outline: Outline) {}

  /** Lists the Factory's types in their order, even while they have no Work. */
  opened(): void {
    for (const name of this.outline.workTypes.keys()) this.typeNamed(name);
  }

  entered({ token, from }: Change<"entered">, nowMs: number): void {
    const { slot } = token.work;
    if (from) this.count(from, -1);
    else {
      this.createdMs[slot] = nowMs;
      this.leadTimesMs[slot] = undefined;
    }
    const earlierMs = this.leadTimesMs[slot];
    const isFinished = this.count(token, 1);
    if (isFinished === (earlierMs !== undefined)) return;
    const type = this.typeAt(token.place);
    const leadTimeMs = nowMs - at(this.createdMs, slot);
    type.finished += isFinished ? 1 : -1;
    this.leadTimesMs[slot] = isFinished ? leadTimeMs : undefined;
    if (earlierMs === undefined) type.leadTimesMs.add(leadTimeMs);
    else type.leadTimesMs.remove(earlierMs);
  }

  left({ token }: Change<"left">): void {
    this.count(token, -1);
  }

  workTypes(): WorkTypeMetrics[] {
    return [...this.types].map(([name, { finished, unfinished, leadTimesMs }]) => ({
      name,
      finished,
      unfinished,
      leadTimeMs: leadTimesMs.read(),
    }));
  }

  /** Gives whether it is finished. */
  private count({ place }: Token, by: number): boolean {
    const { type } = at(this.outline.places, place);
    if (type === "TERMINAL") this.totals.terminal += by;
    else if (type === "FAILED") this.totals.failed += by;
    else {
      this.totals.unfinished += by;
      this.typeAt(place).unfinished += by;
    }
    return isFinishedType(type);
  }

  private typeAt(place: number): TypeTally {
    this.byPlace[place] ??= this.typeNamed(at(this.outline.places, place).workType.name);
    return this.byPlace[place];
  }

  private typeNamed(name: string): TypeTally {
    return getOrAdd(this.types, name, () => ({ finished: 0, unfinished: 0, leadTimesMs: new SpreadTally() }));
  }
}
