import { isObject, type JsonObject, type Path } from "../common";
import { asV2, type FactoryDefinition, type Origin, parameterNamed, SCENARIO_V2 } from "../model";
import type { Findings } from "./problem";
import { readScenario, type ScenarioFile } from "./scenario-file";

interface SettingOptions {
  scenario?: string;
  until?: string;
  seed?: string;
  args?: Record<string, string>;
  capacities?: Record<string, number>;
}

/** The scenario file, as v2, with the flags laid over it. */
export interface Settings extends ScenarioFile {
  /** The file was refused, so what the scenario lacks is no news. */
  readonly isUnread: boolean;
}

export const NO_FILE: ScenarioFile = { value: { schemaVersion: SCENARIO_V2 }, locate: (path) => ({ path }), bases: [] };

/** `given` over `authored`, whose keys may be other names for the same things. */
function layOver(authored: unknown, given: object, meaningOf: (key: string) => unknown): unknown {
  if (authored !== undefined && !isObject(authored)) return authored;
  const overridden = new Set(Object.keys(given).map(meaningOf));
  const kept = Object.entries(authored ?? {}).filter(([key]) => !overridden.has(meaningOf(key)));
  return { ...Object.fromEntries(kept), ...given };
}

function withFlags(file: JsonObject, flags: SettingOptions, factory: FactoryDefinition | undefined): JsonObject {
  const { until, seed, args = {}, capacities = {} } = flags;
  const value: JsonObject = { ...asV2(file) };
  if (until !== undefined) value.until = /^\d{1,15}$/.test(until) ? Number(until) : until;
  if (seed !== undefined) value.seed = seed;
  if (Object.keys(args).length > 0) {
    value.args = layOver(file.args, args, (key) => (factory && parameterNamed(factory, key)) ?? key);
  }
  if (Object.keys(capacities).length > 0) {
    const poolOf = (key: string) => factory?.resources?.find(({ name, id }) => name === key || id === key) ?? key;
    value.capacities = layOver(file.capacities, capacities, poolOf);
  }
  return value;
}

function flagAt([field, key]: Path, { until, seed, args = {}, capacities = {} }: SettingOptions): string | undefined {
  if (field === "until" && until !== undefined) return "--until";
  if (field === "seed" && seed !== undefined) return "--seed";
  if (key === undefined) return undefined;
  if (field === "args" && Object.hasOwn(args, key)) return `--arg ${key}`;
  return field === "capacities" && Object.hasOwn(capacities, key) ? `--capacity ${key}` : undefined;
}

/** `read` is undefined if the file was refused. */
export function settingsOf(
  read: ScenarioFile | undefined,
  flags: SettingOptions,
  factory: FactoryDefinition | undefined,
): Settings {
  const file = read ?? NO_FILE;
  function locate(path: Path): Origin {
    const flag = flagAt(path, flags);
    return flag === undefined ? file.locate(path) : { file: flag, path: [] };
  }
  return { value: withFlags(file.value, flags, factory), locate, bases: file.bases, isUnread: read === undefined };
}

export async function readSettings(
  options: SettingOptions,
  factory: FactoryDefinition | undefined,
  findings: Findings,
): Promise<Settings> {
  const { scenario } = options;
  const read = scenario === undefined ? NO_FILE : await findings.attempt(() => readScenario(scenario));
  return settingsOf(read, options, factory);
}
