import { at, getOrAdd } from "../../src/common";
import { type Change, type DispatchOutcome, OUTCOMES, type Outline, type Usage } from "../../src/events";
import type { LeadTimes } from "./lead-times";
import { Level } from "./level";
import { share } from "./share";
import type { Spread } from "./spread";
import type { WaitTally } from "./wait-tally";

/** Ended dispatches by outcome. Only hosted runs cancel or interrupt, which both count as CANCELED. */
export type OutcomeCounts = Record<Exclude<DispatchOutcome, "CANCELED">, number> & { CANCELED?: number };

export interface WorkstationMetrics {
  readonly name: string;
  /** Those started, whether or not they have ended. A logical move counts as one. */
  readonly dispatches: number;
  readonly outcomes: Readonly<OutcomeCounts>;
  /** From entering the place to being taken. Work that still waits for it counts with its wait so far. */
  readonly waitMs: Spread;
  /** The sum of its dispatches' durations, running ones up to now. */
  readonly busyMs: number;
}

interface StationTally {
  dispatches: number;
  readonly outcomes: OutcomeCounts;
  outcomesRead: Readonly<OutcomeCounts> | undefined;
  readonly waits: LeadTimes;
  readonly running: Level;
}

/** Counts dispatches by workstation. */
export class DispatchTally {
  dispatches = 0;
  cost = 0;
  tokens: Usage["tokens"];
  unpriced = 0;
  private readonly stations = new Map<string, StationTally>();
  private byIndex: StationTally[] = [];

  constructor(
    private outline: Outline,
    private readonly waits: WaitTally,
    private readonly warmUpMs = 0,
  ) {}

  /** Lists the Factory's workstations in their order, even while they are unused. */
  opened({ net }: Change<"opened">): void {
    this.outline = net;
    this.byIndex = [];
    for (const index of this.outline.stations.keys()) this.stationAt(index);
  }

  started({ dispatch }: Change<"started">, nowMs: number): void {
    const station = this.stationAt(dispatch.station);
    station.dispatches++;
    this.dispatches++;
    for (const token of dispatch.inputs) this.waits.taken(token, station.waits, dispatch.startedMs);
    station.running.change(1, nowMs);
  }

  ended({ dispatch, verdict, usage, response }: Change<"ended">, nowMs: number): void {
    const { running, outcomes } = this.stationAt(dispatch.station);
    const outcome = response ? response.payload.outcome : OUTCOMES[verdict.result];
    running.change(-1, nowMs);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    this.cost += usage.cost ?? 0;
    if (!usage.tokens) return;
    if (usage.cost === undefined) this.unpriced++;
    const { input = 0, output = 0 } = this.tokens ?? {};
    this.tokens = { input: input + usage.tokens.input, output: output + usage.tokens.output };
  }

  interrupted({ dispatch }: Pick<Change<"ended">, "dispatch">, nowMs: number): void {
    const { running, outcomes } = this.stationAt(dispatch.station);
    running.change(-1, nowMs);
    outcomes.CANCELED = (outcomes.CANCELED ?? 0) + 1;
  }

  workstations(nowMs: number): WorkstationMetrics[] {
    return [...this.stations].map(([name, station]) => {
      station.outcomesRead = share(station.outcomesRead, { ...station.outcomes });
      const { dispatches, outcomesRead: outcomes, running } = station;
      return { name, dispatches, outcomes, waitMs: this.waits.read(name, nowMs), busyMs: running.totalMs(nowMs) };
    });
  }

  /** By workstation: the waits that ended in a dispatch, with those of a join's inputs averaged. */
  servedMs(): number[] {
    return [...this.stations.values()].map(({ dispatches, waits }) => dispatches * waits.finishedMs.read().mean);
  }

  private stationAt(index: number): StationTally {
    if (this.byIndex[index]) return this.byIndex[index];
    const { name } = at(this.outline.stations, index);
    this.byIndex[index] = getOrAdd(this.stations, name, () => ({
      dispatches: 0,
      outcomes: { ACCEPTED: 0, CONTINUE: 0, REJECTED: 0, FAILED: 0 },
      outcomesRead: undefined,
      waits: this.waits.of(name),
      running: new Level(this.warmUpMs),
    }));
    return this.byIndex[index];
  }
}
