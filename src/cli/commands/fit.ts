import type { Command } from "commander";
import { type FitResult, fit as fitScenario } from "../../analysis";
import { FactoryEmulatorConfigurationError } from "../../common";
import { Findings, fileProblem, InputError, MAX_YAML_LENGTH, recordingsAt } from "../../files";
import { EXIT, type ExitCode } from "../exit";
import { printWarnings } from "../factory-argument";
import { examples } from "../help";
import { fittedScenario } from "../starter/fitted";
import { print, printJson } from "../terminal/streams";

const TOO_LONG = { code: "too-long", message: "The scenario is longer than a YAML file may be. Use --json." };

export function define(command: Command): void {
  command
    .argument("<recording...>", "recordings of one Factory, hosted or from `run --record`, or folders of them")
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
          "fit recordings/ > week.yaml",
          "run ./factory --scenario week.yaml --capacity agents=8",
        ],
        ["A recording also carries its Factory", "run monday.json --scenario week.yaml"],
      ]),
    );
}

async function fitPaths(paths: readonly string[]): Promise<FitResult> {
  const findings = new Findings();
  const found = [];
  for (const path of paths) found.push((await findings.attempt(() => recordingsAt(path, findings))) ?? []);
  printWarnings(findings.warnings);
  const files = findings.settle(found.flat());
  try {
    return fitScenario(files.map(({ recording }) => recording));
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
    throw new InputError(
      error.diagnostics.map(({ code, path: [, index], message }) =>
        fileProblem(`${files[Number(index)]?.file}`, code, message),
      ),
    );
  }
}

export async function execute(command: Command): Promise<ExitCode> {
  const result = await fitPaths(command.processedArgs[0]);
  const yaml = command.opts().json ? undefined : fittedScenario(result);
  const warnings = [...((yaml?.length ?? 0) > MAX_YAML_LENGTH ? [TOO_LONG] : []), ...result.warnings];
  printWarnings(warnings.map((warning) => ({ ...warning, path: [] })));
  await (yaml === undefined ? printJson(result.scenario) : print(yaml));
  return EXIT.ok;
}
