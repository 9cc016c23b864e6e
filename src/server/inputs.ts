import type { Limits } from "../kernel";
import { type AnyScenario, asV2, type FactoryDefinition, type Model, parseFactory, type Scenario } from "../model";
import { readInputs as readRunInputs } from "../run";
import type { ServeOptions } from "./options";

/** What every run of one server is made from. */
export interface Inputs {
  /** These two hold the secrets, and are never shown: answers take theirs from `model`. */
  readonly factory: FactoryDefinition;
  readonly scenario: Scenario;
  readonly limits: Limits;
  readonly model: Model;
}

/** Throws a `FactoryEmulatorConfigurationError` if `emulate` would. */
export function readInputs({ factory: authored, scenario: given = {}, limits }: ServeOptions): Inputs {
  const { model } = readRunInputs({ factory: authored, scenario: given, limits });
  const factory = parseFactory(authored);
  const hasSchedules = factory.workstations?.some(({ cron }) => cron !== undefined);
  const hasUntil = "until" in given && given.until !== undefined && given.until !== null;
  // The server stands in for the hosted runtime, so it has hosted's rules under a scenario v1 too.
  const { ruleSet: _, ...settings } = asV2(given as AnyScenario);
  const scenario = structuredClone({
    ...settings,
    ...(hasSchedules && !hasUntil && { until: "forever" }),
  }) as Scenario;
  return {
    factory,
    scenario,
    // An idle server's clock runs on, and no loop is to blame for that.
    limits: { ...limits, maxVirtualElapsedMs: limits?.maxVirtualElapsedMs ?? Infinity },
    model: model.under(scenario as AnyScenario),
  };
}
