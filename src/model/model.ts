import {
  contentHash,
  deepFreeze,
  type FactoryEmulatorConfigurationDiagnostic,
  isObject,
  sortKeys,
  underPath,
} from "../common";
import { earlierReadings } from "./untyped-yaml";
import { resolveArguments } from "./factory/arguments";
import type { FactoryDefinition } from "./factory/definition";
import { hostedEcho } from "./factory/echo";
import { compileNet, type Net } from "./factory/net";
import { readFactory } from "./factory/parse";
import { redactFactory, redactScenario } from "./factory/secrets";
import { Ids, idHashOf } from "./ids";
import { factoryHash, scenarioHash } from "./input-hash";
import type { BatchPlan } from "./scenario/batch";
import { checkScenario } from "./scenario/parse";
import { type AnyScenario, FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION, SCENARIO_V2 } from "./scenario/scenario";
import { compileScript, type Script } from "./scenario/script";

/**
 * All that is fixed for a run: its checked and compiled inputs. It is a class because V8 widens a literal's field types
 * when the second one is made, and then drops the first run's compiled code that reads them.
 *
 * Secrets stop here. They act as the net is compiled, and no text in a Model holds one, so no output can.
 */
export class Model {
  readonly net: Net;
  readonly script: Script;
  readonly isV1: boolean;
  /** The Factory that events carry. */
  readonly echo: FactoryDefinition;
  /** The scenario, to be shown. */
  readonly scenario: AnyScenario;
  /** Of the inputs without their secrets, since a short one could be found by trying values against a hash or an id. */
  readonly hashes: { readonly factory: string; readonly scenario: string };
  readonly ids: Ids;
  readonly #given: { readonly factory: FactoryDefinition; readonly scenario: AnyScenario };

  constructor(
    factoryInput: unknown,
    factory: FactoryDefinition,
    scenario: AnyScenario,
    readonly initialBatches: readonly BatchPlan[],
    from: unknown,
  ) {
    this.#given = { factory, scenario };
    const shown = deepFreeze(redactFactory(factory));
    const args = Object.fromEntries(resolveArguments(factory, scenario.args));
    this.scenario = redactScenario(scenario, factory);
    this.net = compileNet(shown, { ...scenario, args });
    this.script = compileScript(this.scenario, this.net);
    this.isV1 = scenario.schemaVersion !== SCENARIO_V2;
    // Upstream echoes the Factory as it was given, and its programs may look for their own spellings there.
    const asGiven = this.net.ruleSet.echoesAsGiven && isObject(factoryInput);
    this.echo = deepFreeze(
      asGiven
        ? redactFactory(sortKeys(factoryInput as unknown as FactoryDefinition))
        : sortKeys(hostedEcho(shown, this.net.pools)),
    );
    this.hashes = { factory: factoryHash(shown), scenario: scenarioHash(this.scenario) };
    this.ids = new Ids(idHashOf(from) ?? contentHash(this.hashes));
  }

  /**
   * Whether a stored hash stands for this input. Checkpoints v1 hashed the secrets too, their server ran a scenario
   * v1 as such, and they knew no `ruleSet`.
   */
  wasHashedAs(input: "factory" | "scenario", hash: unknown): boolean {
    const { factory, scenario } = this.#given;
    if (hash === this.hashes[input]) return true;
    if (input === "factory") return [factory, ...earlierReadings(factory)].some((read) => hash === factoryHash(read));
    const { ruleSet: _, ...asRead } = scenario;
    const asV1 = { ...asRead, schemaVersion: FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION };
    return [asRead, asV1].some((read) => hash === scenarioHash(read));
  }
}

export interface ModelReading {
  readonly model?: Model;
  readonly factoryIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
  readonly scenarioIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
}

/** A run that goes on `from` a checkpoint keeps that one's ids. */
export function readModel(factoryInput: unknown, scenarioInput: unknown, from?: unknown): ModelReading {
  const { shaped: factory, issues } = readFactory(factoryInput);
  const { scenario, initialBatches = [], issues: scenarioIssues } = checkScenario(scenarioInput, factory);
  const factoryIssues = underPath(["factory"], issues);
  if (!factory || !scenario || issues.length > 0) return { factoryIssues, scenarioIssues };
  return { model: new Model(factoryInput, factory, scenario, initialBatches, from), factoryIssues, scenarioIssues };
}
