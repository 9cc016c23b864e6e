import { at, getOrAdd } from "../../src/common";
import { type Change, type DispatchOutcome, NO_PLACE, OUTCOMES, type Outline, type Usage } from "../../src/events";
import { Level } from "./level";
import { share } from "./share";
import { type Spread, SpreadTally } from "./spread";

/** Ended dispatches by outcome. Only hosted runs cancel or interrupt, which both count as CANCELED. */
export type OutcomeCounts = Record<Exclude<DispatchOutcome, "CANCELED">, number> & { CANCELED?: number };

export interface WorkstationMetrics {
  readonly name: string;
  /** Those started, whether or not they have ended. A logical move counts as one. */
  readonly dispatches: number;
  readonly outcomes: Readonly<OutcomeCounts>;
  /** For each Work that it took: from entering the place to being taken. */
  readonly waitMs: Spread;
  /** The sum of its dispatches' durations, running ones up to now. */
  readonly busyMs: number;
}

interface StationTally {
  dispatches: number;
  readonly outcomes: OutcomeCounts;
  outcomesRead: Readonly<OutcomeCounts> | undefined;
  readonly waitsMs: SpreadTally;
  readonly running: Level;
}

/** Counts dispatches by workstation. */
export class DispatchTally {
  dispatches = 0;
  cost = 0;
  tokens: Usage["tokens"];
  private readonly stations = new Map<string, StationTally>();
  private byIndex: StationTally[] = [];
  /** By slot. A token's own `queuedMs` stays as it was when the Work is failed. */
  private readonly enteredMs: number[] = [];

  constructor(
    private outline: Outline,
    private readonly warmUpMs = 0,
  ) {}

  /** Lists the Factory's workstations in their order, even while they are unused. */
  opened({ net }: Change<"opened">): void {
    this.outline = net;
    this.byIndex = [];
    for (const index of this.outline.stations.keys()) this.stationAt(index);
  }

  entered({ token }: Change<"entered">, nowMs: number): void {
    this.enteredMs[token.work.slot] = nowMs;
  }

  started({ dispatch }: Change<"started">, nowMs: number): void {
    const station = this.stationAt(dispatch.station);
    station.dispatches++;
    this.dispatches++;
    for (const { place, work } of dispatch.inputs) {
      if (place !== NO_PLACE && nowMs >= this.warmUpMs)
        station.waitsMs.add(Math.max(0, dispatch.startedMs - at(this.enteredMs, work.slot)));
    }
    station.running.change(1, nowMs);
  }

  ended({ dispatch, verdict, usage, response }: Change<"ended">, nowMs: number): void {
    const { running, outcomes } = this.stationAt(dispatch.station);
    const outcome = response ? response.payload.outcome : OUTCOMES[verdict.result];
    running.change(-1, nowMs);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    this.cost += usage.cost ?? 0;
    if (!usage.tokens) return;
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
      const { dispatches, outcomesRead: outcomes, waitsMs, running } = station;
      return { name, dispatches, outcomes, waitMs: waitsMs.read(), busyMs: running.totalMs(nowMs) };
    });
  }

  private stationAt(index: number): StationTally {
    this.byIndex[index] ??= getOrAdd(this.stations, at(this.outline.stations, index).name, () => ({
      dispatches: 0,
      outcomes: { ACCEPTED: 0, CONTINUE: 0, REJECTED: 0, FAILED: 0 },
      outcomesRead: undefined,
      waitsMs: new SpreadTally(),
      running: new Level(this.warmUpMs),
    }));
    return this.byIndex[index];
  }
}
