import type { JsonObject } from "../common";
import { checkScenario, type FactoryDefinition, normaliseScenario, type Scenario } from "../model";
import { readObject } from "./document";
import { Findings, InputError, type Traced, traceIssues } from "./problem";
import { explainRespelling } from "./spellings";
import { SCENARIO_TEXT } from "./text-fields";

export async function readScenario(file: string): Promise<Traced<JsonObject>> {
  const { value, locate } = await readObject(file, "A scenario", SCENARIO_TEXT);
  const scenario = normaliseScenario(value);
  // Which other fields are wrong depends on the version that was meant.
  const { issues } = checkScenario({ schemaVersion: scenario.schemaVersion }, undefined);
  const unknownVersion = issues.filter(({ code }) => code === "unsupported_schema_version");
  if (unknownVersion.length > 0) throw new InputError(traceIssues(unknownVersion, locate));
  return { value: scenario, locate };
}

/**
 * Reads a scenario of either version from a JSON or YAML file, and checks it against `factory`.
 * @throws InputError with every problem, each at its line and column.
 */
export async function loadScenario(path: string, factory: FactoryDefinition): Promise<Scenario> {
  const { value, locate } = await readScenario(path);
  const { scenario, issues } = checkScenario(value, factory);
  const findings = new Findings();
  const explained = issues.map((issue) => explainRespelling(issue, value));
  findings.refuse(traceIssues(explained, locate));
  return findings.settle(scenario) as Scenario;
}
