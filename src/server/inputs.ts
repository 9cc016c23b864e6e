import type { Limits } from "../kernel";
import { type AnyScenario, asV2, type FactoryDefinition, type Model, parseFactory, type ScenarioV2 } from "../model";
import { readInputs as readRunInputs } from "../run";
import type { ServeOptions } from "./options";

/** What every run of one server is made from. */
export interface Inputs {
  /** These two hold the secrets, and are never shown: answers take theirs from `model`. */
  readonly factory: FactoryDefinition;
  readonly scenario: ScenarioV2;
  /** The scenario, before it is fitted to a Factory. */
  readonly settings: ScenarioV2;
  readonly limits: Limits;
  readonly model: Model;
}

/** Schedules fire only in a run that has an `until`. */
export function scenarioFor({ workstations }: FactoryDefinition, settings: ScenarioV2): ScenarioV2 {
  const hasSchedules = workstations?.some(({ cron }) => cron !== undefined);
  return hasSchedules ? { ...settings, until: settings.until ?? "forever" } : settings;
}

/** Throws a `FactoryEmulatorConfigurationError` if `emulate` would. */
export function readInputs({ factory: authored, scenario: given = {}, limits }: ServeOptions): Inputs {
  const { model } = readRunInputs({ factory: authored, scenario: given, limits });
  const factory = parseFactory(authored);
  // The server stands in for the hosted runtime, so it has hosted's rules and events under a scenario v1 too.
  const { ruleSet: _, ...rest } = asV2(given as AnyScenario);
  const settings = structuredClone({ ...rest, attempts: true }) as ScenarioV2;
  const scenario = scenarioFor(factory, settings);
  return {
    factory,
    scenario,
    settings,
    // An idle server's clock runs on, and no loop is to blame for that.
    limits: { ...limits, maxVirtualElapsedMs: limits?.maxVirtualElapsedMs ?? Infinity },
    model: model.under(scenario as AnyScenario),
  };
}
