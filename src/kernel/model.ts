import type { FactoryEmulatorConfigurationDiagnostic } from "../common/configuration-error";
import { contentHash } from "../common/hash";
import { underPath } from "../common/issue";
import { deepFreeze, isObject, sortKeys } from "../common/json";
import type { FactoryDefinition } from "../factory/definition";
import { compileNet, type Net } from "../factory/net";
import { readFactory } from "../factory/parse";
import type { BatchPlan } from "../scenario/batch";
import { checkScenario } from "../scenario/parse";
import { type AnyScenario, SCENARIO_V2 } from "../scenario/scenario";
import { compileScript, type Script } from "../scenario/script";
import { Ids } from "./ids";

/**
 * All that is fixed for a run: its checked and compiled inputs. It is a class because V8 widens a literal's field types
 * when the second one is made, and then drops the first run's compiled code that reads them.
 */
export class Model {
  readonly net: Net;
  readonly script: Script;
  readonly isV1: boolean;
  /** The Factory that events carry. */
  readonly echo: FactoryDefinition;
  readonly hashes: { readonly factory: string; readonly scenario: string };
  readonly ids: Ids;

  constructor(
    factoryInput: unknown,
    factory: FactoryDefinition,
    scenario: AnyScenario,
    readonly initialBatches: readonly BatchPlan[],
  ) {
    this.net = compileNet(deepFreeze(factory), scenario);
    this.script = compileScript(scenario, this.net);
    this.isV1 = scenario.schemaVersion !== SCENARIO_V2;
    // Upstream echoes the Factory as it was given, and its programs may look for their own spellings there.
    this.echo =
      this.net.ruleSet.echoesAsGiven && isObject(factoryInput)
        ? deepFreeze(sortKeys(factoryInput as unknown as FactoryDefinition))
        : factory;
    this.hashes = {
      factory: contentHash({ ...factory, $schema: undefined }),
      scenario: contentHash({ ...scenario, $schema: undefined }),
    };
    this.ids = new Ids(contentHash(this.hashes));
  }
}

export interface ModelReading {
  readonly model?: Model;
  readonly factoryIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
  readonly scenarioIssues: readonly FactoryEmulatorConfigurationDiagnostic[];
}

export function readModel(factoryInput: unknown, scenarioInput: unknown): ModelReading {
  const { shaped: factory, issues } = readFactory(factoryInput);
  const { scenario, initialBatches = [], issues: scenarioIssues } = checkScenario(scenarioInput, factory);
  const factoryIssues = underPath(["factory"], issues);
  if (!factory || !scenario || issues.length > 0) return { factoryIssues, scenarioIssues };
  return { model: new Model(factoryInput, factory, scenario, initialBatches), factoryIssues, scenarioIssues };
}
