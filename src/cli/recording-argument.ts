import type { Command } from "commander";
import { FactoryEmulatorConfigurationError } from "../common";
import type { FactoryRecording } from "../events";
import {
  Findings,
  factoryOfRecording,
  fileProblem,
  InputError,
  loadFactory,
  loadRecording,
  type Problem,
} from "../files";
import type { FactoryDefinition } from "../model";
import { printWarnings } from "./factory-argument";
import { once } from "./inputs";

export const RECORDING_FORMATS = "a hosted replay, a saved event stream, or what `run --record` or `--events` wrote";

export function addRecordingArgument(command: Command): Command {
  return command
    .argument("<recording>", RECORDING_FORMATS)
    .option("--factory <path>", "the Factory's own folder or file, in place of the recorded one", once);
}

export async function readRecordingArgument(command: Command): Promise<FactoryRecording> {
  const warnings: Problem[] = [];
  const recording = await loadRecording(command.processedArgs[0], { onWarning: (warning) => warnings.push(warning) });
  printWarnings(warnings);
  return recording;
}

/** That of `--factory`, or else the recording's. */
export async function readRecordedFactory(command: Command, recording: FactoryRecording): Promise<FactoryDefinition> {
  const { factory } = command.opts<{ factory?: string }>();
  const findings = new Findings();
  try {
    if (factory === undefined) return factoryOfRecording(command.processedArgs[0], recording, findings);
    return await loadFactory(factory, { onWarning: (warning) => findings.warn([warning]) });
  } finally {
    printWarnings(findings.warnings);
  }
}

/** Names the file in place of the library's `recording`. */
export async function inTermsOfRecording<Result>(command: Command, task: () => Promise<Result>): Promise<Result> {
  try {
    return await task();
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError) || error.diagnostics[0]?.path[0] !== "recording")
      throw error;
    throw new InputError(
      error.diagnostics.map(({ code, message }) => fileProblem(command.processedArgs[0], code, message)),
    );
  }
}
