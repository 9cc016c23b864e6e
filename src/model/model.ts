import {
  compareText,
  contentHash,
  deepFreeze,
  type FactoryEmulatorConfigurationDiagnostic,
  FactoryEmulatorConfigurationError,
  hashText,
  type Issue,
  isObject,
  known,
  quote,
  sortKeys,
  underPath,
} from "../common";
import { parameterNamed, resolveArguments } from "./factory/arguments";
import type { FactoryDefinition } from "./factory/definition";
import { hostedEcho } from "./factory/echo";
import type { GuardedWork } from "./factory/guards/guard";
import { compileNet, type Net, type Station } from "./factory/net";
import { type OwnArguments, ownArguments } from "./factory/own-arguments";
import { readFactory } from "./factory/parse";
import { RULE_SETS, ruleSetName } from "./factory/rule-set";
import { redactScenario } from "./factory/scenario-secrets";
import { redactFactory, sensitiveKeys } from "./factory/secrets";
import { Ids, idHashOf } from "./ids";
import { factoryHash, scenarioHash } from "./input-hash";
import type { BatchPlan } from "./scenario/batch";
import { argumentsRead } from "./scenario/check-settings";
import { type Pace, pacedScript } from "./scenario/pace";
import { checkScenario } from "./scenario/parse";
import {
  type AnyScenario,
  FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION,
  SCENARIO_V2,
  type ScenarioRule,
} from "./scenario/scenario";
import { compileScript, DEFAULT_SEED, type Script } from "./scenario/script";
import { unpricedQuotas } from "./scenario/unpriced";
import { earlierReadings } from "./untyped-yaml";

/** What may differ between the runs of one Model. */
export interface Variation {
  readonly seed?: string | undefined;
  /** By pool, over the scenario's. */
  readonly capacities?: Readonly<Record<string, number>> | undefined;
}

/** Checked and canonical, with their secrets. */
interface Inputs {
  /** A copy as it was spelt, if it is to be echoed so. */
  readonly factoryInput: unknown;
  readonly factory: FactoryDefinition;
  readonly scenario: AnyScenario;
  readonly initialBatches: readonly BatchPlan[];
  /** By settings. All the Models that come of one reading of a Factory share it. */
  readonly compiled: Map<string, Compiled>;
  /** Capacities that the host set in the run. They are part of its state, and of no hash. */
  readonly resized?: Readonly<Record<string, number>>;
}

/** The part of a Model that only a scenario's settings have an effect on. */
interface Compiled {
  readonly net: Net;
  readonly factoryHash: string;
  echo: FactoryDefinition | undefined;
}

/** A copy with sorted keys, as hashes need them. Only the top level changes. */
function withFields(scenario: AnyScenario, fields: AnyScenario): AnyScenario {
  return Object.fromEntries(Object.entries({ ...scenario, ...fields }).sort(([a], [b]) => compareText(a, b)));
}

function compileFactory({ factory, scenario, compiled, resized }: Inputs): Compiled {
  const { args: given, workerResources, prices, quotas, calendars } = scenario;
  const capacities = resized ? { ...scenario.capacities, ...resized } : scenario.capacities;
  const key = JSON.stringify([given, capacities, workerResources, ruleSetName(scenario), prices, quotas, calendars]);
  if (!compiled.has(key)) {
    const args = Object.fromEntries(resolveArguments(factory, given));
    const net = compileNet(deepFreeze(redactFactory(factory)), { ...scenario, args, capacities });
    compiled.set(key, { net, factoryHash: factoryHash(net.factory), echo: undefined });
  }
  return known(compiled.get(key));
}

/**
 * A Factory and a scenario, checked and compiled once for any number of runs.
 *
 * Secrets stop here. They act as the net is compiled, and no text in a Model holds one, so no output can.
 */
export class Model {
  readonly net: Net;
  readonly script: Script;
  readonly initialBatches: readonly BatchPlan[];
  /** The scenario, to be shown. */
  readonly scenario: AnyScenario;
  /** What all draws start from. */
  readonly seed: number;
  /** Of the inputs without their secrets, since a short one could be found by trying values against a hash or an id. */
  readonly hashes: { readonly factory: string; readonly scenario: string };
  readonly ids: Ids;
  readonly #given: Inputs;
  readonly #compiled: Compiled;
  readonly #byCapacities = new Map<string, Model>();

  constructor(given: Inputs, idHash?: string, script?: Script) {
    this.#given = given;
    this.scenario = redactScenario(given.scenario, given.factory);
    this.#compiled = compileFactory(given);
    this.net = this.#compiled.net;
    this.script = script ?? compileScript(this.scenario, this.net);
    this.initialBatches = given.initialBatches;
    this.seed = hashText(String(this.scenario.seed ?? DEFAULT_SEED));
    this.hashes = { factory: this.#compiled.factoryHash, scenario: scenarioHash(this.scenario) };
    this.ids = new Ids(idHash ?? contentHash(this.hashes));
  }

  /** The Factory that events carry. */
  get echo(): FactoryDefinition {
    const { factoryInput, resized } = this.#given;
    // Upstream echoes the Factory as it was given, and its programs may look for their own spellings there.
    this.#compiled.echo ??= deepFreeze(
      factoryInput && !resized && this.net.ruleSet.echoesAsGiven
        ? redactFactory(factoryInput as FactoryDefinition)
        : sortKeys(hostedEcho(this.net.factory, this.net.pools)),
    );
    return this.#compiled.echo;
  }

  /** The Model of the same inputs with another seed or other capacities. Each set of capacities is compiled once. */
  varied({ seed, capacities = {} }: Variation): Model {
    const base = Object.keys(capacities).length > 0 ? this.#withCapacities(capacities) : this;
    if (seed === undefined) return base;
    return new Model({ ...base.#given, scenario: withFields(base.#given.scenario, { seed }) }, undefined, base.script);
  }

  /** The Model in which each Work has the same luck, at another pace. Vary its capacities first, and its seed after. */
  paced(pace: Pace): Model {
    return new Model(this.#given, undefined, pacedScript(this.script, this.net, pace));
  }

  /**
   * The Model of the same Factory, secrets and all, under another scenario.
   * @throws FactoryEmulatorConfigurationError unless it `accepts` that.
   */
  under(other: AnyScenario): Model {
    const { scenario, initialBatches = [], issues } = checkScenario(other, this.#given.factory);
    if (!scenario) throw new FactoryEmulatorConfigurationError(issues);
    const model = new Model({ ...this.#given, scenario, initialBatches });
    const unpriced = unpricedQuotas(model);
    if (unpriced.length > 0) throw new FactoryEmulatorConfigurationError(unpriced);
    return model;
  }

  /** The station as it is for a dispatch, whose arguments are those of its first input. */
  stationFor({ station, inputs }: { readonly station: number; readonly inputs: readonly GuardedWork[] }): Station {
    const usual = known(this.net.stations[station]);
    const args = inputs[0]?.work.args;
    return args ? usual.under(args) : usual;
  }

  /**
   * Checks a submission's arguments as a scenario's are, and keeps those that act on a run, if any do. `hidden` names
   * some to keep secret that the Factory does not call sensitive. Paths start at `args`.
   */
  readArguments(given: unknown, hidden: readonly string[] = []): { args?: OwnArguments; issues: Issue[] } {
    const { factory, scenario } = this.#given;
    // The run's come first, as they may fill other placeholders of one field.
    const isGiven = (key: string): boolean => Object.keys(Object(given)).some((own) => nameOf(own) === nameOf(key));
    const nameOf = (key: string): string => parameterNamed(factory, key)?.name ?? key;
    const others = Object.entries(scenario.args ?? {}).filter(([key]) => !isGiven(key));
    const args = isObject(given) ? { ...Object.fromEntries(others), ...given } : given;
    const { issues } = checkScenario({ schemaVersion: SCENARIO_V2, args }, factory);
    if (issues.length > 0 || !isObject(given)) return { issues };
    const acting = new Set(argumentsRead(factory));
    const kept = Object.entries(given)
      .map(([key, value]) => [nameOf(key), String(value)] as const)
      .filter(([name]) => acting.has(name));
    const secrets = new Set([...sensitiveKeys(factory), ...hidden]);
    return kept.length > 0 ? { args: ownArguments(new Map(kept), (name) => secrets.has(name)), issues } : { issues };
  }

  /** A submission's arguments may choose a model that has no price, which a quota of cost could not count. */
  unpricedUnder(own: OwnArguments): Issue[] {
    const stations = this.net.quotas.length > 0 ? this.net.stations.map((station) => station.under(own)) : [];
    const issues = unpricedQuotas({ net: { stations }, script: this.script, scenario: this.#given.scenario });
    return issues.map((issue) => ({ ...issue, path: ["args"] }));
  }

  /** The same run's Model once the host has set these capacities, by pool name. */
  resized(capacities: readonly (readonly [string, number])[]): Model {
    const resized = Object.fromEntries(capacities);
    if (JSON.stringify(resized) === JSON.stringify(this.#given.resized ?? {})) return this;
    return new Model({ ...this.#given, resized, compiled: new Map() }, this.ids.hash, this.script);
  }

  /** The same run's Model under another Factory, and another scenario if one is given. Paths start at those two. */
  replaced(factory: unknown, scenario: unknown = this.#given.scenario): { model?: Model; issues: Issue[] } {
    // First, since a message on an argument that is no longer sensitive could quote its value.
    const [secrets, kept] = [sensitiveKeys(this.#given.factory), sensitiveKeys(factory)];
    const issues = Object.keys(isObject(scenario) && isObject(scenario.args) ? scenario.args : {})
      .filter((key) => secrets.has(key) && !kept.has(key))
      .map((key) => ({
        code: "invalid_factory",
        path: ["factory", "invocationSignature"],
        message: `The run holds a value for the sensitive argument ${quote(key)}, so that must stay sensitive.`,
      }));
    if (issues.length > 0) return { issues };
    const { model, factoryIssues, scenarioIssues } = readModel(factory, withVersion(scenario), {
      idHash: this.ids.hash,
    });
    return model ? { model, issues } : { issues: [...factoryIssues, ...underPath(["scenario"], scenarioIssues)] };
  }

  accepts(scenario: AnyScenario): boolean {
    return checkScenario(scenario, this.#given.factory).issues.length === 0;
  }

  #withCapacities(given: Readonly<Record<string, number>>): Model {
    const { scenario } = this.#given;
    const capacities = sortKeys({ ...scenario.capacities, ...given });
    const key = JSON.stringify(capacities);
    const model =
      this.#byCapacities.get(key) ?? new Model({ ...this.#given, scenario: withFields(scenario, { capacities }) });
    this.#byCapacities.set(key, model);
    return model;
  }

  /**
   * Whether a stored hash stands for this input. Checkpoints v1 hashed the secrets too, their server ran a scenario
   * v1 as such, and they knew no `ruleSet`, nor the `tokens` that a mock file's `usage` now gives.
   */
  wasHashedAs(input: "factory" | "scenario", hash: unknown): boolean {
    const { factory, scenario } = this.#given;
    if (hash === this.hashes[input]) return true;
    if (input === "factory") return [factory, ...earlierReadings(factory)].some((read) => hash === factoryHash(read));
    const { ruleSet: _, ...asRead } = scenario;
    const asV1 = { ...asRead, schemaVersion: FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION };
    const withoutTokens = (outcomes: ScenarioRule["outcomes"]) => outcomes?.map(({ tokens: _, ...outcome }) => outcome);
    const rules = asRead.rules?.map((rule) =>
      rule.outcomes ? { ...rule, outcomes: withoutTokens(rule.outcomes) } : rule,
    );
    return [asRead, asV1, { ...asRead, rules }].some((read) => hash === scenarioHash(read));
  }
}

interface ModelReading {
  readonly model?: Model;
  readonly factoryIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
  readonly scenarioIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
}

/**
 * A run that goes on `from` a checkpoint keeps that one's ids. A Model that is read `onlyToLeave` it takes no step, so it
 * may have a schedule that an earlier release accepted.
 */
export function readModel(
  factoryInput: unknown,
  scenarioInput: unknown,
  from?: unknown,
  { onlyToLeave = false } = {},
): ModelReading {
  const { shaped: factory, issues: found } = readFactory(factoryInput);
  const issues = found.filter(
    ({ code, path }) => !(onlyToLeave && code === "invalid_cron" && path.at(-1) === "schedule"),
  );
  const { scenario, initialBatches = [], issues: scenarioIssues } = checkScenario(scenarioInput, factory);
  const factoryIssues = underPath(["factory"], issues);
  if (!factory || !scenario || issues.length > 0) return { factoryIssues, scenarioIssues };
  const asSpelt = RULE_SETS[ruleSetName(scenario)].echoesAsGiven ? sortKeys(factoryInput) : undefined;
  const model = new Model(
    { factoryInput: asSpelt, factory, scenario, initialBatches, compiled: new Map() },
    idHashOf(from),
  );
  const unpriced = unpricedQuotas(model);
  return unpriced.length > 0 ? { factoryIssues, scenarioIssues: unpriced } : { model, factoryIssues, scenarioIssues };
}

/**
 * A scenario without a version is v2.
 * @throws FactoryEmulatorConfigurationError with every problem of the inputs.
 */
export function compile(factory: unknown, scenario: AnyScenario = {}, from?: unknown): Model {
  const { model, factoryIssues, scenarioIssues } = readModel(factory, withVersion(scenario), from);
  if (!model) throw new FactoryEmulatorConfigurationError([...factoryIssues, ...scenarioIssues]);
  return model;
}

export function withVersion(scenario: unknown): unknown {
  return isObject(scenario) ? { ...scenario, schemaVersion: scenario.schemaVersion ?? SCENARIO_V2 } : scenario;
}
