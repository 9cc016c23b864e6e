import { realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type JsonObject, quote } from "../common";
import { checkScenario, type FactoryDefinition, normaliseScenario, SCENARIO_V2, type Scenario } from "../model";
import { readObject } from "./document";
import { extended } from "./extends";
import { Findings, InputError, type Traced, traceIssues } from "./problem";
import { explainRespelling } from "./spellings";
import { systemCause } from "./system-error";
import { SCENARIO_TEXT } from "./text-fields";

/** A scenario with all that it `extends` folded in. */
export interface ScenarioFile extends Traced<JsonObject> {
  /** The real paths of the files that it extends, the nearest first. */
  readonly bases: readonly string[];
}

/** Equal for two paths to one file. A pipe has no real path. */
export function identityOf(file: string): Promise<string> {
  return realpath(file).catch(() => resolve(file));
}

async function readOneScenario(file: string): Promise<Traced<JsonObject>> {
  const { value, locate } = await readObject(file, "A scenario", SCENARIO_TEXT);
  const scenario = normaliseScenario(value);
  // Which other fields are wrong depends on the version that was meant.
  const { issues } = checkScenario({ schemaVersion: scenario.schemaVersion }, undefined);
  const unknownVersion = issues.filter(({ code }) => code === "unsupported_schema_version");
  if (unknownVersion.length > 0) throw new InputError(traceIssues(unknownVersion, locate));
  return { value: scenario, locate };
}

/** `chain` has the files that led here, each under its identity. */
async function readChain(file: string, chain: Map<string, string>): Promise<ScenarioFile> {
  const own = await readOneScenario(file);
  const { extends: named, schemaVersion } = own.value;
  // Anything else is left to the check, which says what is wrong with it.
  if (typeof named !== "string" || named === "" || schemaVersion !== SCENARIO_V2) return { ...own, bases: [] };
  const refusal = (code: string, message: string): InputError =>
    new InputError([{ ...own.locate(["extends"]), code, message }]);
  const path = isAbsolute(named) ? named : join(dirname(file), named);
  const cause = await stat(path).then((stats) => (stats.isFile() ? undefined : "it is not a file"), systemCause);
  if (cause) throw refusal("unreadable_file", `${quote(path)} cannot be read: ${cause}.`);
  const identity = await identityOf(path);
  if (chain.set(await identityOf(file), file).has(identity)) {
    const circle = [...chain.values()].slice([...chain.keys()].indexOf(identity));
    throw refusal("extends_cycle", `This closes a cycle: ${[...circle, path].map(quote).join(" extends ")}.`);
  }
  const base = await readChain(path, chain);
  return { ...extended(own, base), bases: [identity, ...base.bases] };
}

export function readScenario(file: string): Promise<ScenarioFile> {
  return readChain(file, new Map());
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
