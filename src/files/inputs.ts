import type { FactoryDefinition, ScenarioV2 } from "../model";
import { checkTogether } from "./check-together";
import { readFactory } from "./factory-file";
import { withMockRules } from "./mock-rules";
import { Findings, type Problem } from "./problem";
import { readSettings } from "./settings";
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
  warnings: readonly Problem[];
}

/** Reads and checks all the inputs of a run. Throws one `InputError` with every problem of every file. */
export async function loadInputs(options: InputOptions): Promise<LoadedInputs> {
  const findings = new Findings();
  const source = await readFactory(options.factory, findings);
  const settings = await readSettings(options, source?.factory, findings);
  const workFiles = options.work?.length ? await readWorkFiles(options.work, findings) : undefined;
  const mocks =
    options.mockWorkers === undefined
      ? undefined
      : await (await import("./mock-file")).readMockFile(options.mockWorkers, findings);
  const { batches, workSource } = await chooseWork(source, settings, workFiles, findings);
  const checked = checkTogether(source?.factory, settings, batches, findings);
  const scenario = mocks && source ? withMockRules(mocks, source.factory, checked, settings.locate, findings) : checked;
  return findings.settle(
    source && scenario && { factory: source.factory, scenario, workSource, warnings: findings.warnings },
  );
}
