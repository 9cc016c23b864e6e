import fc from "fast-check";
import { at, hashText, known, mix } from "../../../common";
import type { Limits } from "../../../kernel";
import { DEFAULT_SEED, type ScenarioV2, type Station } from "../../../model";
import { breakersOf } from "../breakers";
import { Coverage } from "../coverage";
import { type Fault, keyOf } from "../finding";
import type { Flow } from "../flow";
import { symptomsOf } from "../symptoms/symptoms";
import { type TracedRun, tracedRun } from "./run";
import { StageSearch } from "./stage-search";
import type { Stage } from "./stages";
import { tidy } from "./tidy";
import { sizeOf, type Trial } from "./trial";

export const DEFAULT_CHECK_RUNS = 200;

/** Effort is counted in events, never in time, so that the result is the same on any machine. */
const EFFORT = { directed: 400_000, random: 120_000, shrinking: 200_000 };
/** What it takes to set up a run, for each station and place. */
const SETUP_EFFORT = 3;
const MOST_EVENTS_IN_LOOPS = 30_000;
const DRAWN_AT_ONCE = 20;

export interface SearchOptions {
  /** Random runs, and the least that long directed runs are cut down to. Default: `DEFAULT_CHECK_RUNS`, or fewer. */
  readonly runs: number | undefined;
  readonly limits: Limits | undefined;
  readonly onRun: ((runs: number) => void) | undefined;
}

/** How far a search went. */
export interface SearchExtent {
  readonly runs: number;
  /** Runs that met a limit, as one caught in a loop does. They show nothing of stranded Work. */
  readonly cutShort: number;
  /** The runs were so long that some that were planned were left out. */
  readonly isAbridged: boolean;
}

interface Witness {
  readonly search: StageSearch;
  readonly trial: Trial;
  readonly fault: Fault;
}

/** One that assumes nothing is better than any that does. Then comes the stage, which shrinking cannot change. */
function weightOf({ search: { stage }, trial, fault }: Witness): number {
  const hasSpareWork = stage.isRevisit === true || !stage.kits;
  return 1_000_000 * Number(fault.assumption !== undefined) + 1_000 * Number(hasSpareWork) + sizeOf(trial);
}

/** Runs trials on the kernel, keeps the plainest witness of each fault, and shrinks it. */
export class Search {
  readonly coverage: Coverage;
  private readonly searches: readonly StageSearch[];
  private readonly witnesses = new Map<string, Witness>();
  private readonly tried = new Set<string>();
  private readonly loopEvents: number;
  private effort = 0;
  private runs = 0;
  private cutShort = 0;
  private isAbridged = false;

  constructor(
    stages: readonly Stage[],
    private readonly flow: Flow,
    private readonly options: SearchOptions,
  ) {
    this.coverage = new Coverage(flow);
    const aimedAt = new Set<Station>();
    this.searches = stages.map((stage) => new StageSearch(stage, flow, aimedAt));
    // Room to go round a loop well past its breaker, at two events for each station on the way.
    const { stations } = flow.net;
    const rounds = breakersOf(flow.net).reduce((most, { mostVisits }) => Math.max(most, 4 * mostVisits + 20), 20);
    this.loopEvents = 30 * stations.length + Math.min(MOST_EVENTS_IN_LOOPS, 2 * rounds * Math.min(stations.length, 8));
  }

  get extent(): SearchExtent {
    return { runs: this.runs, cutShort: this.cutShort, isAbridged: this.isAbridged };
  }

  /** Every fault that a run showed, each with the smallest scenario that was found for it. */
  faults(): Fault[] {
    this.runDirected();
    this.runRandom();
    const effortEach = EFFORT.shrinking / Math.max(1, this.witnesses.size);
    // The more stations lead to a cause, the likelier it is, and the earlier it is told.
    const ways = new Map(this.flow.net.places.map((place) => [place.id, this.flow.producersOf(place).length]));
    const waysTo = ({ fault: { cause = "" } }: Witness): number => ways.get(cause) ?? 0;
    return [...this.witnesses.values()]
      .sort((a, b) => waysTo(b) - waysTo(a))
      .map((witness) => this.shrink(witness, this.effort + effortEach));
  }

  /** The stages take turns, so that none goes without if the effort runs out. */
  private runDirected(): void {
    for (let turn = 0; this.searches.some(({ directed }) => turn < directed.length); turn++) {
      this.isAbridged = this.effort > EFFORT.directed && this.runs >= (this.options.runs ?? 0);
      if (this.isAbridged) return;
      for (const search of this.searches) {
        const trial = search.directed[turn];
        if (trial) this.attempt(search, trial);
      }
    }
  }

  private runRandom(): void {
    const { runs = DEFAULT_CHECK_RUNS } = this.options;
    const mostEffort = this.options.runs === undefined ? this.effort + EFFORT.random : Infinity;
    const count = this.searches.length;
    let drawn: Trial[][] = [];
    for (let run = 0; run < runs && count > 0; run++) {
      const round = Math.floor(run / count) % DRAWN_AT_ONCE;
      if (run % (count * DRAWN_AT_ONCE) === 0) {
        drawn = this.searches.map((search, index) =>
          search.drawTrials(
            DRAWN_AT_ONCE,
            mix(hashText(String(this.flow.model.scenario.seed ?? DEFAULT_SEED)), run + index),
          ),
        );
      }
      if (this.effort > mostEffort) {
        this.isAbridged = true;
        return;
      }
      const search = at(this.searches, run % count);
      this.attempt(search, search.reduced(at(at(drawn, run % count), round)));
    }
  }

  private run(search: StageSearch, scenario: ScenarioV2): TracedRun {
    const { net } = this.flow;
    const run = tracedRun(this.flow.model, scenario, {
      maxEvents: this.loopEvents + search.honestEvents,
      ...this.options.limits,
    });
    this.effort += run.trace.events + SETUP_EFFORT * (net.stations.length + net.places.length);
    return run;
  }

  private attempt(search: StageSearch, trial: Trial): void {
    const scenario = search.writer.scenarioOf(trial);
    const key = `${this.searches.indexOf(search)} ${JSON.stringify(trial)}`;
    if (this.tried.has(key)) return;
    this.tried.add(key);
    const run = this.run(search, scenario);
    this.runs++;
    if (run.status === "limit") this.cutShort++;
    search.learn(trial, run);
    this.coverage.add(run.trace);
    for (const fault of symptomsOf(run, search.stage, this.flow)) {
      const witness = { search, trial, fault };
      const rival = this.witnesses.get(keyOf(fault));
      if (!rival || weightOf(witness) < weightOf(rival)) this.witnesses.set(keyOf(fault), witness);
    }
    this.options.onRun?.(this.runs);
  }

  private shrink({ search, trial, fault }: Witness, mostEffort: number): Fault {
    const isSame = (other: Fault): boolean =>
      keyOf(other) === keyOf(fault) && (other.assumption === undefined || fault.assumption !== undefined);
    const show = (candidate: Trial): { trial: Trial; run: TracedRun; fault: Fault } | undefined => {
      const run = this.run(search, search.writer.scenarioOf(candidate));
      const shown = symptomsOf(run, search.stage, this.flow).find(isSame);
      return shown && { trial: candidate, run, fault: shown };
    };
    let smallest = known(show(trial));
    const passes = (candidate: Trial): boolean => {
      if (candidate === smallest.trial) return false;
      const shown = this.effort > mostEffort ? undefined : show(candidate);
      smallest = shown ?? smallest;
      return !shown;
    };
    const property = fc.property(search.arbitrary(trial.twists.length), passes);
    // A pass never returns to a field that it has left, though a later change may have freed it.
    for (let before = Infinity; sizeOf(smallest.trial) < before; ) {
      before = sizeOf(smallest.trial);
      fc.check(property, { examples: [[smallest.trial]], numRuns: 1, seed: 0, endOnFailure: false });
      // Twists that name the same later Work can move to the first only all at once.
      const { copies, twists } = smallest.trial;
      if (copies > 1) passes({ ...smallest.trial, copies: 1, twists: twists.map((twist) => ({ ...twist, who: 0 })) });
    }
    const scenario = tidy(smallest.run, this.flow, (plainer) =>
      this.effort > mostEffort ? undefined : this.run(search, plainer),
    );
    // At a horizon, `run` fails for stranded Work only if it is told to.
    const isTold =
      smallest.run.status === "horizon" && fault.code !== "cross-matched-join" && fault.code !== "unroutable";
    return { ...smallest.fault, scenario: isTold ? { ...scenario, expect: { stranded: 0 } } : scenario };
  }
}
