import type { FactoryDefinition, ScenarioV2 } from "../model";
import { checkTogether } from "./check-together";
import { type FactorySource, readFactory } from "./factory-file";
import { withMockRules } from "./mock-rules";
import { Findings, type Locate, type Problem } from "./problem";
import { readSettings, type Settings } from "./settings";
import { chooseWork, readWorkFiles, type WorkSource } from "./starting-work";

export interface InputOptions {
  /** A Factory's file or folder. */
  factory: string;
  scenario?: string;
  work?: readonly string[];
  until?: string;
  seed?: string;
  args?: Record<string, string>;
  capacities?: Record<string, number>;
  mockWorkers?: string;
}

export interface LoadedInputs {
  factory: FactoryDefinition;
  /** Whole and checked, with the flags, the Work and the mock workers folded in. */
  scenario: ScenarioV2;
  workSource: WorkSource;
  /** The files that the scenario extends. */
  bases: readonly string[];
  /** Where a field of the scenario was written. */
  locateSetting: Locate;
  warnings: readonly Problem[];
}

/** All that a run needs beside its Factory and its settings; undefined once the problems are noted. */
export async function readRunInputs(
  source: FactorySource | undefined,
  settings: Settings,
  options: Pick<InputOptions, "work" | "mockWorkers">,
  findings: Findings,
): Promise<LoadedInputs | undefined> {
  const workFiles = options.work?.length ? await readWorkFiles(options.work, findings) : undefined;
  const mocks =
    options.mockWorkers === undefined
      ? undefined
      : await (await import("./mock-file")).readMockFile(options.mockWorkers, findings);
  const { batches, workSource } = await chooseWork(source, settings, workFiles, findings);
  const checked = checkTogether(source?.factory, settings, batches, findings);
  const scenario = mocks && source ? withMockRules(mocks, source.factory, checked, settings.locate, findings) : checked;
  if (!source || !scenario) return undefined;
  const { bases, locate: locateSetting } = settings;
  return { factory: source.factory, scenario, workSource, bases, locateSetting, warnings: findings.warnings };
}

/** Reads and checks all the inputs of a run. Throws one `InputError` with every problem of every file. */
export async function loadInputs(options: InputOptions): Promise<LoadedInputs> {
  const findings = new Findings();
  const source = await readFactory(options.factory, findings);
  const settings = await readSettings(options, source?.factory, findings);
  return findings.settle(await readRunInputs(source, settings, options, findings));
}
