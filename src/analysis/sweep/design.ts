import { FactoryEmulatorConfigurationError, isObject, type Path, quote, suggestion } from "../../common";
import {
  asV2,
  declarationsOf,
  defaultWork,
  type Model,
  normaliseScenario,
  parameterNamed,
  parseFactory,
  type ScenarioV2,
  withoutSecretModels,
} from "../../model";
import { type EmulateOptions, readInputs } from "../../run";
import { checkLoad } from "../summary/load";
import { isWhole, type Refusals } from "./plan";
import { modelWith, type Settings, type Subject } from "./runs-task";

export const MAX_POINTS = 1_000;
const MOST_FACTOR = 1_000;

export type SubjectOptions = Pick<EmulateOptions, "factory" | "scenario" | "limits">;

/** Every combination of these is a point. With none there is one, as the scenario has it. */
export interface AxisOptions {
  /** The capacities to try for each pool. */
  vary?: Readonly<Record<string, readonly number[]>> | undefined;
  /** For each workstation, how many times as fast it works. */
  varySpeed?: Readonly<Record<string, readonly number[]>> | undefined;
  /** How many times as fast the arrivals come. */
  varyLoad?: readonly number[] | undefined;
  /** The values to try for each invocation argument. */
  varyArg?: Readonly<Record<string, readonly (string | number | boolean)[]>> | undefined;
}

/** What is varied, and its values: numbers rise, and texts keep their order. */
export interface Axis<Value = number> {
  readonly name: string;
  readonly values: readonly Value[];
}

export interface Design {
  readonly pools: readonly Axis[];
  /** Pools change fastest, so the points that differ in capacities alone lie together, and their last has the most. */
  readonly points: readonly Settings[];
  /** By point. */
  readonly models: readonly Model[];
}

/** @throws FactoryEmulatorConfigurationError for bad input. */
export function readSubject({ factory: given, scenario, limits }: SubjectOptions): Subject & { model: Model } {
  const { model } = readInputs({ factory: given, scenario, limits });
  const factory = parseFactory(given);
  checkLoad(model.script, limits);
  const whole = asV2(scenario ?? { initialSubmissions: defaultWork(factory) });
  // A result names the quotas that hold the run up.
  const shown = withoutSecretModels(normaliseScenario({ ...whole }) as ScenarioV2, factory);
  return { model, factory, scenario: shown, limits };
}

interface ValueKind<Value> {
  readonly wanted: string;
  accepts(item: unknown): boolean;
  arrange(items: readonly unknown[]): Value[];
}

const rising = (items: readonly unknown[]): number[] => [...new Set(items as number[])].sort((a, b) => a - b);

const CAPACITIES: ValueKind<number> = {
  wanted: "whole numbers, each at least 0",
  accepts: (item) => isWhole(item, 0),
  arrange: rising,
};
const FACTORS: ValueKind<number> = {
  wanted: `numbers, each from ${1 / MOST_FACTOR} to ${MOST_FACTOR}`,
  accepts: (item) => typeof item === "number" && item >= 1 / MOST_FACTOR && item <= MOST_FACTOR,
  arrange: rising,
};
const TEXTS: ValueKind<string> = {
  wanted: "texts",
  accepts: (item) => ["string", "number", "boolean"].includes(typeof item),
  arrange: (items) => [...new Set(items.map(String))],
};

class AxisReader {
  constructor(
    private readonly subject: Subject & { model: Model },
    private readonly options: AxisOptions,
    private readonly refusals: Refusals,
  ) {}

  pools(): Axis[] {
    const { pools } = declarationsOf(this.subject.factory);
    return this.#axes("vary", "pool", CAPACITIES, (key, refuse) => {
      const hint = pools.size > 0 ? suggestion(key, pools.keys()) : " It declares no resources.";
      return pools.get(key)?.name ?? refuse(`The Factory has no pool ${quote(key)}.${hint}`);
    });
  }

  speeds(): Axis[] {
    const stations = new Map(this.subject.model.net.stations.map((station) => [station.name, station]));
    return this.#axes("varySpeed", "workstation", FACTORS, (key, refuse) => {
      const kind = stations.get(key)?.kind;
      if (!kind) return refuse(`The Factory has no workstation ${quote(key)}.${suggestion(key, stations.keys())}`);
      return kind === "logical" ? refuse("A logical move takes no time, so it has no speed.") : key;
    });
  }

  loads(): number[] | undefined {
    const { varyLoad } = this.options;
    if (varyLoad === undefined) return undefined;
    if (this.subject.model.script.arrivals.length === 0) {
      this.refusals.add(["varyLoad"], "The load is the pace of the scenario's `arrivals`, and it has none.");
    }
    return this.#values(["varyLoad"], varyLoad, FACTORS);
  }

  args(): Axis<string>[] {
    const { factory } = this.subject;
    return this.#axes("varyArg", "argument", TEXTS, (key, refuse) => {
      const parameter = parameterNamed(factory, key);
      if (!parameter?.sensitive) return parameter?.name ?? key;
      return refuse("The argument is sensitive, and a sweep's results would show its values.");
    });
  }

  #axes<Value>(
    option: "vary" | "varySpeed" | "varyArg",
    noun: string,
    kind: ValueKind<Value>,
    resolve: (key: string, refuse: (message: string) => undefined) => string | undefined,
  ): Axis<Value>[] {
    const { [option]: given = {} } = this.options;
    if (!isObject(given)) {
      this.refusals.add([option], `Must map each ${noun} to a list of ${kind.wanted}.`);
      return [];
    }
    const axes: Axis<Value>[] = [];
    for (const [key, list] of Object.entries(given)) {
      const refuse = (message: string): undefined => void this.refusals.add([option, key], message);
      const name = resolve(key, refuse);
      if (name === undefined) continue;
      if (axes.some((axis) => axis.name === name)) refuse(`The ${noun} ${quote(name)} is varied twice.`);
      else axes.push({ name, values: this.#values([option, key], list, kind) });
    }
    return axes;
  }

  #values<Value>(path: Path, list: unknown, { wanted, accepts, arrange }: ValueKind<Value>): Value[] {
    if (Array.isArray(list) && list.length > 0 && [...list].every(accepts)) return arrange(list);
    this.refusals.add(path, `Must be a list of one or more ${wanted}.`);
    return [];
  }
}

/** Each step gives the points that one point becomes along one more axis. */
type Step = (point: Settings) => Settings[];

function along<Value>(field: "capacities" | "speeds" | "args", { name, values }: Axis<Value>): Step {
  return (point) => values.map((value) => ({ ...point, [field]: { ...point[field], [name]: value } }));
}

function modelsOf(subject: Subject & { model: Model }, points: readonly Settings[], refusals: Refusals): Model[] {
  try {
    return points.map((point) => modelWith(subject.model, subject.scenario, point));
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
    for (const { path, message } of error.diagnostics) refusals.add(["varyArg", ...path.slice(1)], message);
    return [];
  }
}

/** @throws FactoryEmulatorConfigurationError for bad input. */
export function designSweep(subject: Subject & { model: Model }, options: AxisOptions, refusals: Refusals): Design {
  const reader = new AxisReader(subject, options, refusals);
  const [args, loads, speeds, pools] = [reader.args(), reader.loads(), reader.speeds(), reader.pools()];
  const steps: Step[] = [
    ...args.map((axis) => along("args", axis)),
    (point) => loads?.map((load) => ({ ...point, load })) ?? [point],
    ...speeds.map((axis) => along("speeds", axis)),
    ...pools.map((axis) => along("capacities", axis)),
  ];
  const first: Settings = { capacities: {} };
  const count = steps.reduce((product, step) => product * step(first).length, 1);
  if (count > MAX_POINTS) {
    refusals.add(["vary"], `That is ${count} combinations, and the limit is ${MAX_POINTS}. Try fewer values first.`);
  }
  refusals.throwIfAny();
  const points = steps.reduce((sofar, step) => sofar.flatMap(step), [first]);
  const models = modelsOf(subject, points, refusals);
  refusals.throwIfAny();
  if (loads) for (const { script } of models) checkLoad(script, subject.limits);
  return { pools, points, models };
}
