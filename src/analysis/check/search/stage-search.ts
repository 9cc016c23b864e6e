import fc from "fast-check";
import { at } from "../../../common";
import { planInitialBatches, type Station } from "../../../model";
import { type Exit, isRequeue } from "../exits";
import type { Flow } from "../flow";
import type { TracedRun } from "./run";
import type { Stage } from "./stages";
import { MOST_COPIES, PLAIN_TRIAL, SLOW_PACE, type Trial, type Twist, trials } from "./trial";
import { TrialWriter } from "./trial-scenario";

/** A selector takes no longer name. */
const LONGEST_NAME = 256;
const MOST_NAMES = 1_000;
const MOST_PAIRS = 100;
const FIRST_RUN_EVENTS = { madeUp: 10_000, given: 50_000, timed: 250_000, forEachWork: 100 };
/** How much longer than the first a run may be. Made-up Work comes in more copies, with more children. */
const GROWTH = { given: 3, madeUp: MOST_COPIES * MOST_COPIES };

function firstRunEvents({ kits, model: { net, scenario, script } }: Stage): number {
  if (kits) return FIRST_RUN_EVENTS.madeUp;
  const counts = [
    ...planInitialBatches(scenario, net, () => {}).map(({ items }) => items.length),
    ...script.arrivals.map(({ count }) => count).filter(Number.isFinite),
  ];
  const base = script.untilMs === undefined ? FIRST_RUN_EVENTS.given : FIRST_RUN_EVENTS.timed;
  return counts.reduce((events, count) => events + count * FIRST_RUN_EVENTS.forEachWork, base);
}

function twistAt({ index }: Station, change: Partial<Twist>): Twist {
  return { station: index, who: 0, exit: 0, pace: 0, isLasting: false, ...change };
}

/** Chooses the trials of one stage, learning from each run which stations and which Work there are to twist. */
export class StageSearch {
  readonly writer: TrialWriter;
  /** Trials that aim at something not yet tried. It grows while it is read. */
  readonly directed: Trial[] = [PLAIN_TRIAL];
  /** How many events a run may take without being in a loop. It is a guess until the first run has shown it. */
  honestEvents: number;
  private isMeasured = false;
  private readonly cast = new Map<number, (string | undefined)[]>();
  private isCastClosed = false;

  constructor(
    readonly stage: Stage,
    private readonly flow: Flow,
    /** The stations that any stage has aimed at. */
    private readonly aimedAt: Set<Station>,
  ) {
    this.writer = new TrialWriter(stage, this.cast, flow);
    this.honestEvents = firstRunEvents(stage);
    if (stage.kits) this.directed.push({ ...PLAIN_TRIAL, copies: MOST_COPIES, children: MOST_COPIES });
    if (stage.scenario.rules?.some(({ choices }) => choices)) this.directed.push({ ...PLAIN_TRIAL, luck: 1 });
  }

  /** Aims further trials at each station that this run was the first to reach. */
  learn(trial: Trial, { trace, status }: TracedRun): void {
    const isFirst = !this.isMeasured;
    const growth = GROWTH[this.stage.kits ? "madeUp" : "given"];
    if (isFirst) this.honestEvents = status === "limit" ? 0 : trace.events * growth;
    this.isMeasured = true;
    for (const { station, inputs } of this.isCastClosed ? [] : trace.turns) {
      const name = inputs[0]?.name;
      if (!station || station.kind === "logical" || (name?.length ?? 0) > LONGEST_NAME) continue;
      const names = this.cast.get(station.index) ?? [];
      if (names.length === 0) this.aimAt(station, trial);
      if (names.length < MOST_NAMES && !names.includes(name)) this.cast.set(station.index, [...names, name]);
    }
    if (isFirst && !this.stage.isRevisit) this.aimAtPairs();
  }

  /** Random twists choose a name modulo the list's length, so from here on the lists must not grow. */
  drawTrials(count: number, seed: number): Trial[] {
    this.isCastClosed = true;
    return fc.sample(this.arbitrary(), { numRuns: count, seed, unbiased: true });
  }

  arbitrary(mostTwists?: number): fc.Arbitrary<Trial> {
    return trials([...this.cast.keys()], mostTwists);
  }

  /** The same trial with each index as small as it can be written, so that shrinking starts near its end. */
  reduced(trial: Trial): Trial {
    const twists = trial.twists.map((twist) => ({
      ...twist,
      who: twist.who % (this.cast.get(twist.station)?.length ?? 1),
      exit: twist.exit % (this.flow.exitsOf(at(this.flow.net.stations, twist.station)).length + 1),
    }));
    return { ...trial, twists };
  }

  /** Each exit once; each that can lead back for as long as it lasts; and Work that is overtaken here. */
  private aimAt(station: Station, reaching: Trial): void {
    const add = (twist: Partial<Twist>, rest?: Partial<Trial>): void => {
      this.directed.push({ ...reaching, ...rest, twists: [...reaching.twists, twistAt(station, twist)] });
    };
    const exits = this.flow.exitsOf(station);
    if (this.stage.isRevisit && this.aimedAt.has(station)) {
      const setback = exits.findIndex(({ isSuccess }) => !isSuccess);
      if (setback >= 0) add({ exit: setback + 1 });
      // Work must linger for a schedule to find it.
      if (this.stage.scenario.until !== undefined) add({ pace: SLOW_PACE });
      return;
    }
    this.aimedAt.add(station);
    const before = this.flow.upstream(station.inputs);
    const leadsBack = ({ routes }: Exit): boolean => routes.some(({ place }) => before.has(place));
    for (const [index, exit] of exits.entries()) {
      if (exit.name !== "accepted" || this.stage.scenario.rules?.length) add({ exit: index + 1 });
      if (leadsBack(exit)) add({ exit: index + 1, isLasting: true });
    }
    const { stations } = this.flow.downstream(this.flow.outputsOf(station));
    const meetsOthers = [...stations].some(({ inputs }) => inputs.length > 1);
    if (meetsOthers || !this.stage.kits) add({ pace: SLOW_PACE }, { copies: Math.max(2, reaching.copies) });
  }

  /** Two setbacks at once, or one while the other is slow, at stations that work side by side towards one join. */
  private aimAtPairs(): void {
    const branches = [...this.cast.keys()].map((index) => {
      const station = at(this.flow.net.stations, index);
      const setbacks = this.flow
        .exitsOf(station)
        .flatMap((exit, position) =>
          exit.isSuccess || isRequeue(exit) ? [] : twistAt(station, { exit: position + 1 }),
        );
      const after = this.flow.downstream(this.flow.outputsOf(station)).stations;
      return { station, after, twists: [...setbacks, twistAt(station, { pace: SLOW_PACE })] };
    });
    const joins = this.flow.net.stations.filter(({ inputs }) => inputs.length > 1);
    const most = this.directed.length + MOST_PAIRS;
    for (const [position, a] of branches.entries()) {
      for (const b of branches.slice(position + 1)) {
        if (this.directed.length >= most) return;
        if (a.after.has(b.station) || b.after.has(a.station)) continue;
        if (!joins.some((join) => a.after.has(join) && b.after.has(join))) continue;
        const pairs = a.twists.flatMap((first) => b.twists.map((second) => [first, second]));
        for (const twists of pairs)
          if (twists.some(({ exit }) => exit > 0)) this.directed.push({ ...PLAIN_TRIAL, twists });
      }
    }
  }
}
