import fc from "fast-check";
import { at } from "../../../common/collections";
import type { Station } from "../../../factory/net";
import type { Exit } from "../exits";
import type { Flow } from "../flow";
import type { TracedRun } from "./run";
import type { Stage } from "./stages";
import { MOST_COPIES, PLAIN_TRIAL, SLOW_PACE, type Trial, type Twist, trials } from "./trial";
import { TrialWriter } from "./trial-scenario";

/** A selector takes no longer name. */
const LONGEST_NAME = 256;
const MOST_NAMES = 1_000;

/** Chooses the trials of one stage, learning from each run which stations and which Work there are to twist. */
export class StageSearch {
  readonly writer: TrialWriter;
  /** Trials that aim at something not yet tried. It grows while it is read. */
  readonly directed: Trial[] = [PLAIN_TRIAL];
  /** Of its first run. */
  plainEvents: number | undefined;
  private readonly cast = new Map<number, (string | undefined)[]>();
  private isCastClosed = false;

  constructor(
    readonly stage: Stage,
    private readonly flow: Flow,
  ) {
    this.writer = new TrialWriter(stage, this.cast, flow);
    if (stage.kits) this.directed.push({ ...PLAIN_TRIAL, copies: MOST_COPIES, children: MOST_COPIES });
    if (stage.scenario.rules?.some(({ choices }) => choices)) this.directed.push({ ...PLAIN_TRIAL, luck: 1 });
  }

  /** Aims further trials at each station that this run was the first to reach. */
  learn(trial: Trial, { trace }: TracedRun): void {
    this.plainEvents ??= trace.events;
    for (const { station, inputs } of this.isCastClosed ? [] : trace.turns) {
      const name = inputs[0]?.name;
      if (!station || station.kind === "logical" || (name?.length ?? 0) > LONGEST_NAME) continue;
      const names = this.cast.get(station.index) ?? [];
      if (names.length === 0) this.aimAt(station, trial);
      if (names.length < MOST_NAMES && !names.includes(name)) this.cast.set(station.index, [...names, name]);
    }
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
    const usual: Twist = { station: station.index, who: 0, exit: 0, pace: 0, isLasting: false };
    const add = (twist: Partial<Twist>, rest?: Partial<Trial>): void => {
      this.directed.push({ ...reaching, ...rest, twists: [...reaching.twists, { ...usual, ...twist }] });
    };
    const exits = this.flow.exitsOf(station);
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
}
