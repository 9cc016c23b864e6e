import { defaultWork, readFactory, SCENARIO_V2, withVersion } from "../model";

/** Without a scenario, a run that takes no commands makes up one Work. */
export function scenarioOf(factory: unknown, scenario: unknown, hasCommands: boolean): unknown {
  if (scenario !== undefined) return withVersion(scenario);
  const { shaped } = readFactory(factory);
  return { schemaVersion: SCENARIO_V2, initialSubmissions: shaped && !hasCommands ? defaultWork(shaped) : undefined };
}
