import { at, known } from "../../../common";
import { type Limits, WINDOW } from "../../../kernel";
import type { ScenarioV2 } from "../../../model";
import { listNames } from "../../summary/list-names";
import { Coverage } from "../coverage";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import { hasRivals } from "./contact";
import { type Demand, demandOf, Races } from "./demand";
import { Fates } from "./fates";
import { randomSteps } from "./sample";
import { type Ladder, type Setup, withScarcePools } from "./setups";
import type { Reductions } from "./state";
import { type Edge, StateGraph } from "./state-graph";
import { StateSpace } from "./state-space";
import { type Hint, hintReader, suspectsOf } from "./suspects";
import { trapsIn } from "./traps";
import { selectsByNumber } from "./unsearched";
import { Witnesses } from "./witness";

export const DEFAULT_CHECK_RUNS = 200;

/** In steps of the kernel on a small board. Once the Factory is refuted, the rest only looks for other faults. */
const BUDGET = {
  firstLook: 5_000,
  proving: 60_000,
  onceRefuted: 16_000,
  scarcePools: 2_000,
  sampling: 16_000,
};
const RUN_EFFORT = 30;
const EVENTS_OF_A_FEW_WORK = 3_000;
const MOST_SUSPECTS = 100;
const TOO_MANY = "there are too many states";
const STATES_BETWEEN_REPORTS = 500;

export interface SearchOptions {
  /** Random runs, where not every state could be searched. Default: `DEFAULT_CHECK_RUNS`, or fewer. */
  readonly runs?: number | undefined;
  readonly limits?: Limits | undefined;
  readonly onProgress?: ((progress: { doneRuns: number; states: number }) => void) | undefined;
}

/** For tests: a search without some reductions, or with a share of the usual effort. */
export interface SearchTuning {
  readonly reductions?: Partial<Reductions>;
  readonly effortShare?: number;
}

interface Searched {
  readonly graph: StateGraph;
  /** What could not be settled. */
  readonly gaps: readonly string[];
  readonly races: Races;
}

export function refutes({ code, scenario }: Fault): boolean {
  return scenario !== undefined && code !== "cross-matched-join" && code !== "unbounded-loop";
}

/** Searches every state of each setup, and has a run show each fault. Where that is too much, it samples. */
export class Search {
  readonly coverage: Coverage;
  readonly witnesses: Witnesses;
  states = 0;
  /** Why some state may have gone unjudged. */
  readonly gaps = new Set<string>();
  /** Whether every state of one Work on each way in, alone, was judged. */
  coversOneAlone = true;
  private readonly budget: typeof BUDGET;
  private readonly reductions: Reductions;
  private readonly unfinished: StateSpace[] = [];
  private readonly shown = new Set<string>();
  private effort = 0;
  private sampled = 0;

  constructor(
    ladders: readonly Ladder[],
    private readonly flow: Flow,
    private readonly options: SearchOptions & SearchTuning,
  ) {
    this.reductions = { finishedWork: true, order: true, retries: true, independence: true, ...options.reductions };
    const shares = Object.entries(BUDGET).map(([name, effort]) => [name, effort * (options.effortShare ?? 1)]);
    this.budget = Object.fromEntries(shares);
    this.coverage = new Coverage(flow);
    this.witnesses = new Witnesses(flow, options.limits, () => this.report());
    const demands = ladders.map(({ alone }) =>
      this.climb(alone.flat()).map(({ graph, races }) => demandOf(graph, races)),
    );
    this.coversOneAlone = this.gaps.size === 0 && ladders.every(({ alone }) => alone.length > 0);
    for (const [index, ladder] of ladders.entries()) this.searchTogether(ladder, at(demands, index));
    this.sample();
  }

  get isRefuted(): boolean {
    return [...this.witnesses.faults.values()].some(refutes);
  }

  get runs(): number {
    return this.witnesses.runs + this.sampled;
  }

  /**
   * No proof holds under settings that the search lacks, but a run of the scenario with them may still refute. Nor does
   * one hold against the scenario's own run, whose dispatches may take no time.
   */
  allowFor(settings: ScenarioV2, { together: [setup], given, whole }: Ladder): void {
    const names = Object.keys(settings).map((name) => `\`${name}\``);
    if (names.length > 0)
      this.gaps.add(`the scenario's ${listNames(names)} may change where Work goes, and the search leaves that out`);
    if (selectsByNumber(given ? setup : undefined, this.flow))
      this.gaps.add("a rule selects Work by a numbered name, and the search does not try every number");
    if (!given || !setup) return;
    if (names.length > 0) this.witnesses.runWhole({ ...given, ...settings }, setup);
    else if (!whole && !this.isRefuted) this.witnesses.runWhole(given, setup, EVENTS_OF_A_FEW_WORK);
  }

  faults(): Fault[] {
    const all = [...this.witnesses.faults.values()];
    const plain = all.filter(({ isMarginal }) => !isMarginal);
    // The more stations lead to a cause, the likelier it is, and the earlier it is told.
    const ways = new Map(this.flow.net.places.map((place) => [place.id, this.flow.producersOf(place).length]));
    const waysTo = ({ cause = "" }: Fault): number => ways.get(cause) ?? 0;
    const firsts = all.filter((fault) => !fault.isMarginal || fault === all.find((one) => one.at === fault.at));
    return (plain.some(refutes) ? plain : firsts).sort((a, b) => waysTo(b) - waysTo(a));
  }

  private report(): void {
    this.options.onProgress?.({ doneRuns: this.runs, states: this.states });
  }

  /**
   * Deliveries that never meet can only delay each other. That changes nothing if no pool can run short; nor if each
   * does one thing at a time, and waiting is then just like a slow dispatch.
   */
  private searchTogether({ alone, together, mayMeet, copies, whole }: Ladder, demands: readonly Demand[]): void {
    const { stations, pools } = this.flow.net;
    const neverWaits =
      stations.every(
        ({ throttles, kind, claims }) => throttles.length === 0 && (kind !== "logical" || claims.length === 0),
      ) &&
      pools.every(
        ({ index, capacity }) => demands.reduce((sum, { peaks }) => sum + copies * at(peaks, index), 0) <= capacity,
      );
    const mayWaitHarmlessly = !hasRivals(this.flow) && demands.every(({ isParallel }) => !isParallel);
    // A pass that is full leaves the rest to the next, and that can decide a race.
    const mayFillPass =
      demands.some(({ mostStarts }) => mostStarts > 0) &&
      demands.reduce((sum, { mostStarts }) => sum + copies * Math.max(1, mostStarts), 0) > WINDOW &&
      hasRivals(this.flow, () => true);
    const areApart = this.reductions.independence && alone.length > 0 && !mayMeet && !mayFillPass;
    if (!areApart || !(neverWaits || mayWaitHarmlessly)) this.climb(together);
    const largest = together.at(-1) ?? alone.flat().at(-1);
    if (!largest) return;
    if (whole) this.witnesses.runWhole(whole, largest);
    if (areApart && mayWaitHarmlessly) return;
    // Beyond the bound, so whether it is finished has no bearing on the verdict.
    for (const scarce of withScarcePools(largest, this.flow)) this.search(scarce, () => this.budget.scarcePools);
  }

  private climb(setups: readonly Setup[]): Searched[] {
    return setups.map((setup, index) => {
      const searched = this.search(setup, () => {
        // Each gets a share of what is left, so that a large one starves no other.
        const left = (this.isRefuted ? this.budget.onceRefuted : this.budget.proving) - this.effort;
        const least = this.effort > 2 * this.budget.proving ? 0 : this.budget.firstLook / 2;
        return Math.max(least, index < setups.length - 1 ? left / 2 : left);
      });
      for (const gap of searched.gaps) this.gaps.add(gap);
      if (searched.gaps.length > 0) this.unfinished.push(searched.graph.space);
      return searched;
    });
  }

  /** It takes a short look first, as less effort is due once something is found. */
  private search(setup: Setup, allowance: () => number): Searched {
    const space = new StateSpace(setup, this.flow, this.reductions, (changes) => this.coverage.add(changes));
    const hintsOf = hintReader(space);
    const hinted: (Hint & { edge: Edge })[] = [];
    const before = this.states;
    const races = new Races();
    const graph = new StateGraph(space, (step, edge) => {
      races.note(step, this.flow);
      for (const hint of hintsOf(step)) hinted.push({ ...hint, edge });
      if (before + edge.to.index < this.states) return;
      if (++this.states % STATES_BETWEEN_REPORTS === 0) this.report();
    });
    this.states++;
    let isDone = graph.grow(Math.min(this.budget.firstLook, allowance()));
    let gaps = this.judge(graph, hinted);
    if (!isDone && allowance() > space.effort) {
      isDone = graph.grow(allowance());
      gaps = this.judge(graph, hinted);
    }
    this.effort += space.effort;
    if (space.overflows > 0) gaps.push("Work can pile up without end");
    else if (!isDone || space.outcomes.isAbridged) gaps.push(TOO_MANY);
    return { graph, gaps, races };
  }

  /** Has a run show each fault of a graph. Gives what could not be settled. */
  private judge(graph: StateGraph, hinted: readonly (Hint & { edge: Edge })[]): string[] {
    const { space } = graph;
    const { workIs, stubbed, guesses } = space.setup;
    const fates = new Fates(graph, space.effort + this.budget.onceRefuted);
    const gaps = fates.isSure ? [] : [TOO_MANY];
    if (fates.stopsClock) gaps.push("moves can go round without end, so that no time passes");
    let tried = 0;
    for (const { suspicion, likeness, edges } of suspectsOf(hinted, fates)) {
      const key = `${workIs} ${stubbed.length} ${guesses.size} ${suspicion} ${likeness}`;
      const isOnlyWarning = suspicion === "crossed" || suspicion === "outrun";
      // What is alike may yet differ in whether it waits for parked Work, so no proof rests on the likeness.
      if (this.shown.has(key) && (isOnlyWarning || this.isRefuted)) continue;
      if (suspicion === "stranded" && ++tried > MOST_SUSPECTS) {
        gaps.push("Work can get stuck in too many ways to run each");
        continue;
      }
      const isShown = edges.some((edge) => {
        const way = edge && suspicion === "outrun" ? [...graph.wayTo(edge.from), edge] : fates.wayThrough(edge);
        space.effort += RUN_EFFORT;
        const steps = graph.stepsAlong(way);
        // Steps that stop short of their ending would tell of Work on its way there as if it went round.
        return steps.length > way.length && this.witnesses.confirm(suspicion, steps, space);
      });
      if (isShown) this.shown.add(key);
      else if (!isOnlyWarning)
        gaps.push("some order of events would leave Work stuck, but no timing was found that gives it");
    }
    return gaps;
  }

  /** The spaces that were not finished take turns. */
  private sample(): void {
    const { runs = DEFAULT_CHECK_RUNS } = this.options;
    const seen = new Set<string>();
    let effortLeft = this.options.runs === undefined ? this.budget.sampling / (this.isRefuted ? 4 : 1) : Infinity;
    for (; this.sampled < runs && this.unfinished.length > 0 && effortLeft > 0; this.sampled++) {
      const space = at(this.unfinished, this.sampled % this.unfinished.length);
      const { effort } = space;
      const steps = randomSteps(space, this.sampled);
      const { next: end } = known(steps.at(-1));
      const hints = steps.flatMap(hintReader(space)).filter(({ suspicion }) => suspicion !== "outrun");
      if (end.board.dispatches.length === 0 && trapsIn(end, space, space.effort + RUN_EFFORT * 10).traps.length > 0) {
        const setback = steps.findLast(({ move }) => move.type === "end" && !move.outcome.isSuccess);
        hints.push({
          suspicion: "stranded",
          kind: `${setback?.move.label} ${[...new Set(end.board.works.map(({ place }) => place))].sort()}`,
        });
      }
      for (const { suspicion, kind } of hints) {
        if (seen.has(`${suspicion} ${kind}`)) continue;
        effortLeft -= RUN_EFFORT;
        if (this.witnesses.confirm(suspicion, steps, space)) seen.add(`${suspicion} ${kind}`);
        else break;
      }
      effortLeft -= space.effort - effort;
      this.report();
    }
  }
}
