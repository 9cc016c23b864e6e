import { EMPTY } from "rxjs";
import { known } from "../../common/collections";
import type { FactoryInput } from "../../factory/definition";
import { parseFactory } from "../../factory/parse";
import { emulate } from "../../kernel/emulate";
import type { Limits } from "../../kernel/limits";
import { type Model, readModel } from "../../kernel/model";
import { SCENARIO_V2, type Scenario } from "../../scenario/scenario";
import type { ServeOptions } from "./options";

/** What every run of one server is made from. */
export interface Inputs {
  readonly factory: FactoryInput;
  readonly scenario: Scenario;
  readonly limits: Limits;
  readonly model: Model;
}

/** Throws a `FactoryEmulatorConfigurationError` if `emulate` would. */
export function readInputs({ factory, scenario: given = {}, limits }: ServeOptions): Inputs {
  emulate({ factory, scenario: given, limits, commands$: EMPTY });
  const hasSchedules = parseFactory(factory).workstations?.some(({ cron }) => cron !== undefined);
  const hasUntil = "until" in given && given.until !== undefined && given.until !== null;
  // Ids follow from the scenario, so it is changed only where schedules need that.
  const scenario = structuredClone(
    hasSchedules && !hasUntil
      ? { ...given, schemaVersion: SCENARIO_V2, until: "forever" }
      : { ...given, schemaVersion: given.schemaVersion ?? SCENARIO_V2 },
  ) as Scenario;
  if (hasSchedules) emulate({ factory, scenario });
  return {
    factory: structuredClone(factory),
    scenario,
    // An idle server's clock runs on, and no loop is to blame for that.
    limits: { ...limits, maxVirtualElapsedMs: limits?.maxVirtualElapsedMs ?? Infinity },
    model: known(readModel(factory, scenario).model),
  };
}
