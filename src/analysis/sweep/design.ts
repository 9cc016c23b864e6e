import { FactoryEmulatorConfigurationError, type Issue, isObject, type Path, quote, suggestion } from "../../common";
import type { Limits } from "../../kernel";
import {
  asV2,
  declarationsOf,
  defaultWork,
  type FactoryDefinition,
  isFixed,
  type Model,
  normaliseScenario,
  outcomesOf,
  parseFactory,
  type ScenarioOutcome,
  type ScenarioV2,
} from "../../model";
import { type EmulateOptions, readInputs } from "../../run";
import { checkLoad } from "../summary/load";
import type { Capacities } from "./task";

export const DEFAULT_RUNS = 100;
export const MAX_POINTS = 1_000;
export const MAX_TOTAL_RUNS = 10_000_000;

export interface DesignOptions extends Pick<EmulateOptions, "factory" | "scenario" | "limits"> {
  /** The capacities to try for each pool. Every combination is a point. Default: one point, as the scenario has it. */
  vary?: Readonly<Record<string, readonly number[]>> | undefined;
  /** At each point. Default: 100, or 1 if the scenario has no draws. */
  runs?: number | undefined;
}

/** A varied pool, and its capacities in rising order. */
export interface Axis {
  readonly pool: string;
  readonly capacities: readonly number[];
}

/** A sweep's checked inputs. */
export interface Design {
  readonly model: Model;
  /** These two hold the secrets, and go to the runner. */
  readonly factory: FactoryDefinition;
  readonly scenario: ScenarioV2;
  readonly limits: Limits | undefined;
  readonly axes: readonly Axis[];
  /** The last axis changes fastest, so the last point has the most of every pool. */
  readonly points: readonly Capacities[];
  readonly runs: number;
  readonly hasDraws: boolean;
}

type Refuse = (path: Path, message: string) => void;

function isWhole(value: unknown, least: number): value is number {
  return Number.isSafeInteger(value) && Number(value) >= least;
}

function readAxes(vary: unknown, factory: FactoryDefinition, refuse: Refuse): Axis[] {
  if (!isObject(vary)) {
    refuse(["vary"], "Must map each pool to its capacities, as in { agents: [1, 2, 4] }.");
    return [];
  }
  const { pools } = declarationsOf(factory);
  const axes: Axis[] = [];
  for (const [key, list] of Object.entries(vary)) {
    const pool = pools.get(key)?.name;
    const path = ["vary", key];
    if (pool === undefined) {
      const hint = pools.size > 0 ? suggestion(key, pools.keys()) : " It declares no resources.";
      refuse(path, `The Factory has no pool ${quote(key)}.${hint}`);
    } else if (axes.some((axis) => axis.pool === pool)) refuse(path, `The pool ${quote(pool)} is varied twice.`);
    else if (!Array.isArray(list) || list.length === 0 || list.findIndex((item) => !isWhole(item, 0)) >= 0) {
      refuse(path, "Must be a list of one or more whole numbers, each at least 0.");
    } else axes.push({ pool, capacities: [...new Set<number>(list)].sort((a, b) => a - b) });
  }
  return axes;
}

function isDrawn({ duration = 0, spawn, submit }: ScenarioOutcome): boolean {
  const items = [spawn, submit].flatMap((batch) => batch?.works ?? []);
  return !isFixed(duration) || items.some(({ count }) => typeof count === "object");
}

function scenarioHasDraws(scenario: ScenarioV2): boolean {
  const { rules = [], arrivals = [] } = scenario;
  return (
    rules.some(({ choices = [] }) => choices.filter(({ weight }) => weight !== 0).length > 1) ||
    outcomesOf(scenario).some(([, outcome]) => isDrawn(outcome)) ||
    arrivals.some((arrival) => "every" in arrival && !isFixed(arrival.every))
  );
}

function checkSize(points: number, runs: unknown, refuse: Refuse): void {
  if (points > MAX_POINTS) {
    refuse(["vary"], `That is ${points} combinations, and the limit is ${MAX_POINTS}. Try fewer capacities first.`);
  }
  if (!isWhole(runs, 1)) refuse(["runs"], "Must be a whole number of at least 1.");
  else if (points <= MAX_POINTS && points * runs > MAX_TOTAL_RUNS) {
    refuse(["runs"], `That is ${points * runs} runs over all combinations, and the limit is ${MAX_TOTAL_RUNS}.`);
  }
}

/** @throws FactoryEmulatorConfigurationError for bad input. */
export function designSweep(options: DesignOptions): Design {
  const { model } = readInputs({ factory: options.factory, scenario: options.scenario, limits: options.limits });
  const factory = parseFactory(options.factory);
  const given = options.scenario ?? { initialSubmissions: defaultWork(factory) };
  const scenario = normaliseScenario({ ...asV2(given) }) as ScenarioV2;
  checkLoad(model.script, options.limits);
  const hasDraws = scenarioHasDraws(scenario);
  const { vary = {}, runs = hasDraws ? DEFAULT_RUNS : 1 } = options;

  const issues: Issue[] = [];
  const refuse: Refuse = (path, message) => issues.push({ code: "invalid_sweep", path, message });
  const axes = readAxes(vary, factory, refuse);
  const pointCount = axes.reduce((count, { capacities }) => count * capacities.length, 1);
  checkSize(pointCount, runs, refuse);
  if (issues.length > 0) throw new FactoryEmulatorConfigurationError(issues);

  let points: Capacities[] = [{}];
  for (const { pool, capacities } of axes) {
    points = points.flatMap((point) => capacities.map((capacity) => ({ ...point, [pool]: capacity })));
  }
  return { model, factory, scenario, limits: options.limits, axes, points, runs, hasDraws };
}
