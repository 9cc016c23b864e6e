import { at, getOrAdd } from "../../src/common";
import type { Change, Outline } from "../../src/events";
import { placeId } from "../../src/model";
import { LeadTimes } from "./lead-times";
import type { Spread } from "./spread";

export interface WorkTypeMetrics {
  readonly name: string;
  /** In a TERMINAL or FAILED state, or taken off the board from one. */
  readonly finished: number;
  readonly unfinished: number;
  /** From creation to the finish. Unfinished Work counts with its age so far. */
  readonly leadTimeMs: Spread;
}

/** What a scenario or an analysis knows, and events do not. */
export interface Scope {
  /** Lead times leave out the Work that is created before this, and waits and utilization the time. */
  readonly warmUpMs?: number;
  /** The places where Work is meant to rest, so that its age is no lead time. */
  readonly parked?: ReadonlySet<string>;
}

interface TypeTally {
  finished: number;
  unfinished: number;
  readonly leadTimes: LeadTimes;
}

/** What it means for Work to be in one place. */
interface Standing {
  readonly type: TypeTally;
  readonly total: "terminal" | "failed" | "unfinished";
  readonly ages: boolean;
}

interface Followed {
  standing: Standing;
  readonly leadTimes: LeadTimes;
  /** Among its type's Work; 0 if it is not timed. */
  readonly position: number;
  /** Set while it is finished. */
  leadTimeMs: number | undefined;
}

/** Counts Work by type. */
export class WorkTally {
  /** The Work on the board. */
  readonly totals = { terminal: 0, failed: 0, unfinished: 0 };
  private readonly types = new Map<string, TypeTally>();
  private byPlace: Standing[] = [];
  private readonly bySlot: (Followed | undefined)[] = [];

  constructor(
    private outline: Outline,
    private readonly scope: Scope = {},
  ) {}

  /** Lists the Factory's types in their order, even while they have no Work. */
  opened({ net }: Change<"opened">): void {
    this.outline = net;
    this.byPlace = [];
    for (const name of net.workTypes.keys()) this.typeNamed(name);
  }

  entered({ token, from }: Change<"entered">, nowMs: number): void {
    const standing = this.standingAt(token.place);
    const before = from && this.bySlot[token.work.slot];
    if (before?.standing.ages && standing.ages && before.standing.type === standing.type) return;
    if (before) this.count(before, -1);
    const work = before ?? this.follow(token.work.slot, standing, nowMs);
    work.standing = standing;
    this.count(work, 1);

    const { leadTimes, position, leadTimeMs } = work;
    const isFinished = standing.total !== "unfinished";
    if (isFinished === (leadTimeMs !== undefined)) return;
    standing.type.finished += isFinished ? 1 : -1;
    work.leadTimeMs = isFinished ? nowMs - leadTimes.unfinished.createdAt(position) : undefined;
    if (position === 0) return;
    if (work.leadTimeMs !== undefined) leadTimes.finishedMs.add(work.leadTimeMs);
    else if (leadTimeMs !== undefined) leadTimes.finishedMs.remove(leadTimeMs);
  }

  left({ token }: Change<"left">): void {
    const work = this.bySlot[token.work.slot];
    if (work) this.count(work, -1);
    this.bySlot[token.work.slot] = undefined;
  }

  workTypes(nowMs: number): WorkTypeMetrics[] {
    return [...this.types].map(([name, { finished, unfinished, leadTimes }]) => ({
      name,
      finished,
      unfinished,
      leadTimeMs: leadTimes.read(nowMs),
    }));
  }

  timedCounts(): number[] {
    return [...this.types.values()].map(({ leadTimes }) => leadTimes.count);
  }

  private follow(slot: number, standing: Standing, nowMs: number): Followed {
    const { leadTimes } = standing.type;
    const position = nowMs >= (this.scope.warmUpMs ?? 0) ? leadTimes.unfinished.append(nowMs) : 0;
    const work = { standing, leadTimes, position, leadTimeMs: undefined };
    this.bySlot[slot] = work;
    return work;
  }

  private count({ standing: { type, total, ages }, leadTimes, position }: Followed, by: number): void {
    this.totals[total] += by;
    if (total === "unfinished") type.unfinished += by;
    if (ages && position > 0) leadTimes.unfinished.change(position, by);
  }

  private standingAt(place: number): Standing {
    if (this.byPlace[place]) return this.byPlace[place];
    const { workType, state = "", type } = at(this.outline.places, place);
    const total = type === "TERMINAL" ? "terminal" : type === "FAILED" ? "failed" : "unfinished";
    const ages = total === "unfinished" && !this.scope.parked?.has(placeId(workType.name, state));
    this.byPlace[place] = { type: this.typeNamed(workType.name), total, ages };
    return this.byPlace[place];
  }

  private typeNamed(name: string): TypeTally {
    return getOrAdd(this.types, name, () => ({ finished: 0, unfinished: 0, leadTimes: new LeadTimes() }));
  }
}
