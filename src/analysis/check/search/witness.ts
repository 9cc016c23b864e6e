import { known } from "../../../common";
import { LedgerSnapshot, type Limits, strandedOn } from "../../../kernel";
import type { ScenarioV2 } from "../../../model";
import { breakersOf } from "../breakers";
import { type Fault, keyOf } from "../finding";
import type { Flow } from "../flow";
import { symptomsOf } from "../symptoms/symptoms";
import { scenariosOf, usesSchedules } from "./counterexample";
import { withHorizon } from "./horizon";
import { type TracedRun, tracedRun } from "./run";
import { feedsStrangers, type Setup } from "./setups";
import type { StateSpace, Step } from "./state-space";
import type { TracedWork } from "./trace";
import { type Trap, trapsIn } from "./traps";

/** What some steps are thought to show. `outrun` is a loop that goes past its breaker, if its last outcome lasts. */
export type Suspicion = "stranded" | "unroutable" | "crossed" | "outrun";

const MOST_EVENTS_IN_LOOPS = 30_000;
const MOST_EVENTS_TO_A_HORIZON = 50_000;
const TRAP_EFFORT = 3_000;

/** Whether a run has all the dispatches of the steps, with their outcomes. */
function follows({ trace }: TracedRun, steps: readonly Step[]): boolean {
  const counts = new Map<string, number>();
  const count = (key: string, amount: number): unknown => counts.set(key, (counts.get(key) ?? 0) + amount);
  for (const { station, result } of trace.actions) count(`${station?.index} ${result}`, 1);
  for (const change of steps.flatMap(({ changes }) => changes))
    if (change.type === "ended") count(`${change.dispatch.station} ${change.verdict.result}`, -1);
  return [...counts.values()].every((rest) => rest >= 0);
}

function strandedIn({ model, status, snapshot }: TracedRun): ReadonlySet<string> {
  return strandedOn(model, status, LedgerSnapshot.boardOf(snapshot));
}

/** At a horizon, `run` fails only if it is told what to expect. */
function failing(run: TracedRun, { code, at }: Fault): ScenarioV2 {
  if (run.status !== "horizon" || code === "cross-matched-join" || code === "unroutable") return run.scenario;
  const isThere = (run.snapshot.counts[at] ?? 0) > 0;
  const expect =
    strandedIn(run).size > 0 ? { stranded: 0 } : isThere ? { places: { [at]: 0 } } : { status: "finished" as const };
  return { ...run.scenario, expect };
}

/** Runs what the search suspects as `run` would, and keeps the first run that shows each fault. */
export class Witnesses {
  readonly faults = new Map<string, Fault>();
  runs = 0;
  cutShort = 0;
  /** Room to go round a loop well past its breaker, at two events for each station on the way. */
  private readonly loopEvents: number;

  constructor(
    private readonly flow: Flow,
    private readonly limits: Limits | undefined,
    private readonly onRun: () => void,
  ) {
    const { stations } = flow.net;
    const rounds = breakersOf(flow.net).reduce((most, { mostVisits }) => Math.max(most, 4 * mostVisits + 20), 20);
    this.loopEvents = 30 * stations.length + Math.min(MOST_EVENTS_IN_LOOPS, 2 * rounds * Math.min(stations.length, 8));
  }

  /** Whether some scenario was found that does what the steps do. */
  confirm(suspicion: Suspicion, steps: readonly Step[], space: StateSpace): boolean {
    const { setup } = space;
    const { next: end } = known(steps.at(-1));
    const traps = suspicion === "outrun" ? [] : trapsIn(end, space, space.effort + TRAP_EFFORT).traps;
    if (suspicion === "stranded" && traps.length === 0) return false;
    // The bound holds such a schedule back, and it may be all that the Work waits for.
    const mayBeFed = traps.length > 0 && setup.sources.some((source) => feedsStrangers(source, this.flow));
    const isEndless = end.board.dispatches.length > 0 && traps.some(({ stations }) => stations.size > 0);
    const hasHorizon = usesSchedules(steps) || mayBeFed || isEndless;
    const maxEvents =
      this.loopEvents +
      3 * steps.flatMap(({ changes }) => changes).length +
      (hasHorizon && end.phase !== "busy" ? MOST_EVENTS_TO_A_HORIZON : 0);
    for (const scenario of scenariosOf(steps, space, hasHorizon, suspicion === "outrun" ? steps.at(-1) : undefined)) {
      if (!this.flow.model.accepts(scenario)) continue;
      const run = this.run(scenario, maxEvents);
      if (!follows(run, steps)) continue;
      const isFair = run.status !== "limit" || end.phase === "busy";
      const trapped = isFair ? this.trappedIn(run, traps, mayBeFed) : new Map<TracedWork, Trap>();
      const faults = symptomsOf(run, trapped, setup, this.flow);
      const isShown = {
        stranded: trapped.size > 0,
        unroutable: faults.some(({ code }) => code === "unroutable"),
        crossed: faults.some(({ code }) => code === "cross-matched-join"),
        outrun: true,
      }[suspicion];
      if (!isShown) continue;
      this.keep(faults, run);
      return true;
    }
    return false;
  }

  /** Runs a given scenario as it stands. What a few of each kind cannot show, such as an odd one left over, may show here. */
  runWhole(scenario: ScenarioV2, setup: Setup, maxEvents = 5 * MOST_EVENTS_TO_A_HORIZON): void {
    const run = this.run(withHorizon(scenario, this.flow.model), maxEvents);
    // Its schedules could not be turned on, and might have moved the Work.
    if (run.scenario.until === undefined && this.flow.net.stations.some(({ schedule }) => schedule)) return;
    const items = run.status === "limit" ? [] : [...strandedIn(run)].map((id) => known(run.trace.items.get(id)));
    const trapped = new Map(items.map((item) => [item, { places: new Set([item.place]), stations: new Set<never>() }]));
    this.keep(symptomsOf(run, trapped, { ...setup, workIs: "given" }, this.flow), run);
  }

  private run(scenario: ScenarioV2, maxEvents: number): TracedRun {
    const run = tracedRun(this.flow.model, scenario, { maxEvents, ...this.limits });
    this.runs++;
    if (run.status === "limit") this.cutShort++;
    this.onRun();
    return run;
  }

  private trappedIn(run: TracedRun, traps: readonly Trap[], mayBeFed: boolean): Map<TracedWork, Trap> {
    // A schedule may have brought new Work to the same place, which is only passing through.
    const stranded = traps.length > 0 && run.status === "horizon" ? strandedIn(run) : undefined;
    const found = [...run.trace.items.values()].flatMap((item) => {
      const trap = item.isOnBoard ? traps.find(({ places }) => places.has(item.place)) : undefined;
      return trap ? [[item, trap] as const] : [];
    });
    const surePlaces = new Set(found.flatMap(([{ id, place }]) => (stranded?.has(id) ? [place] : [])));
    return new Map(
      found.filter(([{ id, place }]) => !stranded || stranded.has(id) || !(mayBeFed || surePlaces.has(place))),
    );
  }

  /** One that assumes nothing is better than any that does. */
  private keep(faults: readonly Fault[], run: TracedRun): void {
    for (const fault of faults) {
      const rival = this.faults.get(keyOf(fault));
      if (!rival || (rival.assumption !== undefined && fault.assumption === undefined))
        this.faults.set(keyOf(fault), { ...fault, scenario: failing(run, fault) });
    }
  }
}
