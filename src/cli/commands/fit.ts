import type { Command } from "commander";
import { type FitResult, fit as fitScenario } from "../../analysis";
import { FactoryEmulatorConfigurationError } from "../../common";
import type { FactoryRecording } from "../../events";
import { Findings, fileProblem, InputError, loadRecording, MAX_YAML_LENGTH, type Problem } from "../../files";
import { EXIT, type ExitCode } from "../exit";
import { printWarnings } from "../factory-argument";
import { examples } from "../help";
import { fittedScenario } from "../starter/fitted";
import { print, printJson } from "../terminal/streams";

const TOO_LONG = { code: "too-long", message: "The scenario is longer than a YAML file may be. Use --json." };

export function define(command: Command): void {
  command
    .argument("<recording...>", "recordings of one Factory, hosted or from `run --record`")
    .summary("print a scenario fitted to recordings")
    .description(
      "Print a scenario with each workstation's recorded outcome shares and durations, and the recorded submissions.",
    )
    .option("--json", "print the scenario as JSON, in place of YAML with comments")
    .addHelpText(
      "after",
      examples([
        [
          "What would last week have been with more agents?",
          "fit recordings/*.json > week.yaml",
          "run ./factory --scenario week.yaml --capacity agents=8",
        ],
        ["A recording also carries its Factory", "run monday.json --scenario week.yaml"],
      ]),
    );
}

async function readRecordings(files: readonly string[]): Promise<FactoryRecording[]> {
  const findings = new Findings();
  const recordings: FactoryRecording[] = [];
  for (const file of files) {
    const onWarning = (warning: Problem): void => findings.warn([warning]);
    const recording = await findings.attempt(() => loadRecording(file, { onWarning }));
    if (recording) recordings.push(recording);
  }
  printWarnings(findings.warnings);
  return findings.settle(recordings);
}

async function fitFiles(files: readonly string[]): Promise<FitResult> {
  const recordings = await readRecordings(files);
  try {
    return fitScenario(recordings);
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
    throw new InputError(
      error.diagnostics.map(({ code, path: [, index], message }) =>
        fileProblem(`${files[Number(index)]}`, code, message),
      ),
    );
  }
}

export async function execute(command: Command): Promise<ExitCode> {
  const result = await fitFiles(command.processedArgs[0]);
  const yaml = command.opts().json ? undefined : fittedScenario(result);
  const warnings = [...((yaml?.length ?? 0) > MAX_YAML_LENGTH ? [TOO_LONG] : []), ...result.warnings];
  printWarnings(warnings.map((warning) => ({ ...warning, path: [] })));
  await (yaml === undefined ? printJson(result.scenario) : print(yaml));
  return EXIT.ok;
}
