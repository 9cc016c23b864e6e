import { type Issue, isObject, quote, readJson } from "../../common";
import { declarationsOf } from "../factory/declarations";
import type { FactoryDefinition, FactoryInput } from "../factory/definition";
import { readFactory } from "../factory/parse";
import { compilePlaces, type Places } from "../factory/places";
import type { BatchPlan } from "./batch";
import { checkAllowances } from "./check-allowances";
import { checkLaterBatches } from "./check-later-batches";
import { checkRuleIds, checkRules, checkSelectors } from "./check-rules";
import { checkSettings } from "./check-settings";
import { planInitialBatches } from "./initial-batches";
import { type FactoryEmulatorScenarioIssue, FactoryEmulatorScenarioValidationError, reportInto } from "./issues";
import { type AnyScenario, type FactoryEmulatorScenario, SCENARIO_V2, type Scenario } from "./scenario";
import { normaliseScenario } from "./spelling";
import { readStartAt } from "./start-at";
import { scenarioStructureIssues } from "./structure";

interface ScenarioReading {
  /** Canonical and detached. Present only if there are no issues. */
  readonly scenario?: AnyScenario;
  readonly initialBatches?: readonly BatchPlan[];
  readonly issues: FactoryEmulatorScenarioIssue[];
}

/** Runs the semantic checks in upstream's order. */
function checkMeaning(scenario: AnyScenario, factory: FactoryDefinition, places: Places): ScenarioReading {
  const issues: FactoryEmulatorScenarioIssue[] = [];
  const report = reportInto(issues);
  const declared = declarationsOf(factory);
  const batchIssues: FactoryEmulatorScenarioIssue[] = [];
  const initialBatches = planInitialBatches(scenario, places, reportInto(batchIssues));
  const isRepeatedName = ({ code, path }: Issue): boolean => code === "duplicate_identity" && path.at(-1) === "name";

  if (scenario.factory && scenario.factory.name !== factory.name) {
    const message = `The scenario is for ${quote(scenario.factory.name)}, but the Factory is named ${quote(factory.name)}.`;
    report("invalid_factory_identity", ["factory", "name"], message);
  }
  if (scenario.startAt !== undefined && readStartAt(scenario.startAt) === "leap-second") {
    report("invalid_start_at", ["startAt"], "A run cannot start on a leap second.");
  }
  checkRuleIds(scenario, report);
  issues.push(...batchIssues.filter(isRepeatedName));
  checkRules(scenario, report);
  checkSelectors(scenario, factory, declared, report);
  issues.push(...batchIssues.filter((issue) => !isRepeatedName(issue)));
  checkSettings(scenario, factory, declared, places, report);
  checkAllowances(scenario, factory, declared, report);
  checkLaterBatches(scenario, places, report);
  return issues.length > 0 ? { issues } : { scenario, initialBatches, issues };
}

/** Without a Factory of the right shape, only the scenario's structure can be checked. */
export function checkScenario(input: unknown, factory: FactoryDefinition | undefined): ScenarioReading {
  const isV2 = isObject(input) && input.schemaVersion === SCENARIO_V2;
  const { json: canonical, issue } = readJson(isV2 ? normaliseScenario(input) : input);
  if (issue) return { issues: [{ category: "structure", ...issue }] };
  const issues = scenarioStructureIssues(canonical);
  if (issues.length > 0 || !factory) return { issues };
  return checkMeaning(canonical as AnyScenario, factory, compilePlaces(factory));
}

/** `diagnostics` is always empty: an unknown key is an issue. */
export type SafeParseFactoryEmulatorScenarioResult<Data extends Scenario = FactoryEmulatorScenario> =
  | { success: true; data: Data; diagnostics: readonly FactoryEmulatorScenarioIssue[] }
  | {
      success: false;
      issues: readonly FactoryEmulatorScenarioIssue[];
      diagnostics: readonly FactoryEmulatorScenarioIssue[];
    };

/** Checks a scenario of either version against its Factory. Pass `ScenarioV2` as `Data` to type a v2 result. */
export function safeParseFactoryEmulatorScenario<Data extends Scenario = FactoryEmulatorScenario>(
  input: unknown,
  factory: FactoryInput,
): SafeParseFactoryEmulatorScenarioResult<Data> {
  const { shaped, issues: factoryIssues } = readFactory(factory);
  const { scenario, issues } = checkScenario(input, shaped);
  if (scenario) return { success: true, data: scenario as Data, diagnostics: [] };
  if (issues.length === 0) {
    const message = `The Factory cannot be read, so the scenario cannot be checked against it: ${factoryIssues[0]?.message}`;
    reportInto(issues)("invalid_factory_identity", ["factory"], message);
  }
  return { success: false, issues, diagnostics: [] };
}

/** @throws FactoryEmulatorScenarioValidationError with every issue. */
export function parseFactoryEmulatorScenario<Data extends Scenario = FactoryEmulatorScenario>(
  input: unknown,
  factory: FactoryInput,
): Data {
  const result = safeParseFactoryEmulatorScenario<Data>(input, factory);
  if (!result.success) throw new FactoryEmulatorScenarioValidationError(result.issues, result.diagnostics);
  return result.data;
}
