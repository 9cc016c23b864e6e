import { EMPTY } from "rxjs";
import { known } from "../common";
import type { Limits } from "../kernel";
import {
  type AnyScenario,
  asV2,
  type FactoryDefinition,
  type Model,
  parseFactory,
  readModel,
  type Scenario,
} from "../model";
import { emulate } from "../run";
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
  emulate({ factory: authored, scenario: given, limits, commands$: EMPTY });
  const factory = parseFactory(authored);
  const hasSchedules = factory.workstations?.some(({ cron }) => cron !== undefined);
  const hasUntil = "until" in given && given.until !== undefined && given.until !== null;
  // The server stands in for the hosted runtime, so it has hosted's rules under a scenario v1 too.
  const { ruleSet: _, ...settings } = asV2(given as AnyScenario);
  const scenario = structuredClone({
    ...settings,
    ...(hasSchedules && !hasUntil && { until: "forever" }),
  }) as Scenario;
  if (hasSchedules) emulate({ factory, scenario });
  return {
    factory,
    scenario,
    // An idle server's clock runs on, and no loop is to blame for that.
    limits: { ...limits, maxVirtualElapsedMs: limits?.maxVirtualElapsedMs ?? Infinity },
    model: known(readModel(factory, scenario).model),
  };
}
