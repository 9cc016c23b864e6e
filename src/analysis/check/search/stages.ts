import { spanText } from "../../../common";
import {
  type Model,
  type Place,
  placeholdersIn,
  resolveArguments,
  type ScenarioV2,
  type Station,
} from "../../../model";
import { listNames } from "../../summary/list-names";
import type { Flow } from "../flow";
import type { Kit } from "../kits";
import { guessedRules } from "./guessed-rules";

/** What stays fixed across some of the search's runs. */
export interface Stage {
  /** With the Work, unless that is made up. */
  readonly scenario: ScenarioV2;
  readonly model: Model;
  /** Absent if the Work is given. */
  readonly kits: readonly Kit[] | undefined;
  /** The planners that emit guessed Work. */
  readonly stubbed: readonly Station[];
  /** What was assumed of Work that starts in a place. */
  readonly guesses: ReadonlyMap<Place, string>;
  /** Earlier stages have its Work too, so one setback is enough at a station that they reached. */
  readonly isRevisit?: boolean;
}

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MOST_FIRINGS = 100;
const GUESSED_INTERVAL = "1h";

/** Long enough for each schedule to fire twice, unless the fastest would then fire too often. */
function horizonMs({ net, script: { startEpochMs } }: Model): number {
  const schedules = net.stations.flatMap(({ schedule }) => {
    if (!schedule) return [];
    if (schedule.kind === "controller") {
      const gapMs = schedule.interval?.ms ?? HOUR_MS;
      return { firstMs: 0, gapMs };
    }
    const firstMs = schedule.next(startEpochMs) ?? startEpochMs;
    return { firstMs: firstMs - startEpochMs, gapMs: (schedule.next(firstMs) ?? firstMs + DAY_MS) - firstMs };
  });
  if (schedules.length === 0) return DAY_MS;
  const wantedMs = Math.max(...schedules.map(({ firstMs, gapMs }) => firstMs + gapMs)) + 2 * HOUR_MS;
  return Math.min(wantedMs, ...schedules.map(({ firstMs, gapMs }) => firstMs + MOST_FIRINGS * gapMs));
}

/** The scenario with its schedules on, and an end. None, if an interval must be guessed and the guess is not allowed. */
function withHorizon(scenario: ScenarioV2, model: Model): ScenarioV2[] {
  if ((model.script.untilMs ?? Infinity) < Infinity) return [scenario];
  const given = resolveArguments(model.net.factory, scenario.args);
  const intervals = model.net.stations
    .filter(({ schedule }) => schedule?.kind === "controller" && !schedule.interval)
    .flatMap(({ definition }) => placeholdersIn(definition.cron?.every))
    .flatMap((name) => (given.get(name) ? [] : [[name, GUESSED_INTERVAL]]));
  const lastArrivalMs = model.script.arrivals.reduce((latest, { firstMs }) => Math.max(latest, firstMs), 0);
  const timed = {
    ...scenario,
    until: spanText(lastArrivalMs + horizonMs(model)),
    ...(intervals.length > 0 && { args: { ...scenario.args, ...Object.fromEntries(intervals) } }),
  };
  return intervals.length === 0 || model.accepts(timed) ? [timed] : [];
}

function stageOf(base: ScenarioV2, flow: Flow, kits?: readonly Kit[], stubbed: readonly Station[] = []): Stage {
  const guesses = new Map<Place, string>();
  for (const planner of stubbed) {
    const places = flow.emittedBy(planner);
    const types = listNames(places.map(({ workType }) => workType.name));
    for (const place of places) guesses.set(place, `that ${planner.name} emits ${types}, which no scenario says`);
  }
  for (const { parent, child } of (kits ?? []).flatMap(({ broods }) => broods)) {
    const guess = `that each ${parent.workType.name} is submitted in ${parent.state}, with children of type ${child.workType.name}`;
    guesses.set(child, guess);
  }
  const scenario = { ...base, rules: [...(base.rules ?? []), ...guessedRules(flow, stubbed)] };
  return { scenario, model: flow.model.under(scenario), kits, stubbed, guesses };
}

function givenStages(scenario: ScenarioV2, flow: Flow): Stage[] {
  const { model } = flow;
  const { until, ...open } = scenario;
  const isEndless = model.script.arrivals.some(({ count }) => count === Infinity);
  const timed = until !== undefined || model.net.stations.some(({ schedule }) => schedule);
  const closed = timed ? withHorizon(scenario, model) : [];
  // A run that ends by itself shows all stranded Work; at a horizon only some of it can be proved so.
  const scenarios = isEndless ? closed : until === undefined ? [open, ...closed] : [...closed, open];
  return scenarios.map((variant) => stageOf(variant, flow));
}

function madeUpStages(scenario: ScenarioV2, kits: readonly Kit[], flow: Flow): Stage[] {
  const { until, ...open } = scenario;
  const planners = [...flow.silentPlanners].flatMap(([planner, expected]) => (expected.length > 0 ? [planner] : []));
  const alone = kits.flatMap((kit) => {
    const { stations } = flow.downstream(kit.places);
    const stubbed = planners.filter((planner) => stations.has(planner));
    return [stageOf(open, flow, [kit]), ...(stubbed.length > 0 ? [stageOf(open, flow, [kit], stubbed)] : [])];
  });
  const together = kits.length > 1 ? [stageOf(open, flow, kits, planners)] : [];
  const hasSchedules = flow.net.stations.some(({ schedule }) => schedule);
  const timed = hasSchedules ? withHorizon(scenario, flow.model).map((one) => stageOf(one, flow, kits, planners)) : [];
  return [...alone, ...[...together, ...timed].map((stage) => ({ ...stage, isRevisit: true }))];
}

export function hasWork({ initialSubmissions, arrivals = [] }: ScenarioV2): boolean {
  return [initialSubmissions ?? []].flat().length > 0 || arrivals.length > 0;
}

/** The plainest come first. `seeds` is Work to try beside the made-up Work. */
export function stagesOf(
  scenario: ScenarioV2,
  kits: readonly Kit[],
  seeds: ScenarioV2["initialSubmissions"],
  flow: Flow,
): Stage[] {
  return hasWork(scenario)
    ? givenStages(scenario, flow)
    : [
        ...madeUpStages(scenario, kits, flow),
        ...(seeds ? givenStages({ ...scenario, initialSubmissions: seeds }, flow).slice(0, 1) : []),
      ];
}
