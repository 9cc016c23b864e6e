import { known } from "../common";
import { type FactoryDefinition, noteProvenance, provenanceOf, type ScenarioV2 } from "../model";
import { checkTogether } from "./check-together";
import { type FactorySource, readFactory } from "./factory-file";
import { withMockRules } from "./mock-rules";
import { Findings, type Locate, type Problem } from "./problem";
import { NO_FILE, readSettings, type Settings } from "./settings";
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
export async function loadInputs(
  options: InputOptions,
  leniency: { keepsRefusedSchedules?: boolean } = {},
): Promise<LoadedInputs> {
  const findings = new Findings();
  const source = await readFactory(options.factory, findings, undefined, leniency);
  const settings = await readSettings(options, source?.factory, findings);
  return findings.settle(await readRunInputs(source, settings, options, findings));
}

export interface LoadFactoryOptions {
  onWarning?: (warning: Problem) => void;
}

/**
 * Reads a Factory from a JSON or YAML file, its folder or a recording, into its canonical form as plain JSON.
 * @throws InputError with every problem, each at its file, line and column.
 */
export async function loadFactory(path: string, options: LoadFactoryOptions = {}): Promise<FactoryDefinition> {
  const findings = new Findings();
  const source = await readFactory(path, findings);
  for (const warning of findings.warnings) options.onWarning?.(warning);
  const { factory } = findings.settle(source);
  // For `check`. Seeds that are at fault are left out, since they are no fault of the Factory.
  const ofSeeds = new Findings();
  const seeded = await readRunInputs(source, { ...NO_FILE, isUnread: false }, {}, ofSeeds);
  if (seeded?.workSource === "seeds" && ofSeeds.problems.length === 0) {
    noteProvenance(factory, { ...known(provenanceOf(factory)), seeds: seeded.scenario.initialSubmissions });
  }
  return factory;
}
