import type { Command } from "commander";
import { at, FactoryEmulatorConfigurationError } from "../../common";
import { fileProblem, InputError, loadSuite } from "../../files";
import { annotatingBadInput, formatOption } from "../ci/format";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { addFactoryArgument, printWarnings } from "../factory-argument";
import { examples } from "../help";
import { addLimitOption, inputOptions } from "../inputs";
import { limitSection } from "../report/notices";
import { safeText } from "../terminal/safe-text";
import { print, printJson, printNotice } from "../terminal/streams";
import { TEST_FORMATS } from "../test/formats";
import { type TestResult, testResult } from "../test/result";
import { watchedRun } from "../watched-run";

interface TestFlags {
  format?: keyof typeof TEST_FORMATS;
  json?: boolean;
}

export function define(command: Command): void {
  addLimitOption(addFactoryArgument(command))
    .argument("<scenarios...>", "scenario files, or folders of them")
    .summary("run scenarios against what they expect")
    .description(
      "Run each scenario, and print what it expects beside what happened. One without `expect` passes if `run` would exit with 0.",
    )
    .addOption(formatOption("github", "junit"))
    .option("--json", "print the results as JSON")
    .addHelpText(
      "after",
      examples([
        ["Every scenario in a folder", "test ./factory scenarios"],
        ["On a pull request, with each miss shown at its line", "test ./factory scenarios --format github"],
        ["For any other CI service", "test ./factory scenarios --format junit > junit.xml"],
      ]),
    );
}

async function runSuite(command: Command): Promise<{ name: string; results: TestResult[] }> {
  const { factory, limits } = inputOptions(command);
  const { tests, warnings } = await loadSuite(factory, command.processedArgs[1]);
  printWarnings(warnings);
  const results: TestResult[] = [];
  for (const { file, inputs } of tests) {
    const options = { factory: inputs.factory, scenario: inputs.scenario, limits };
    const report = await watchedRun(options, [], process.stderr).catch((error: unknown) => {
      const isBadInput = error instanceof UsageError || error instanceof FactoryEmulatorConfigurationError;
      throw isBadInput ? new InputError([fileProblem(file, "invalid_value", error.message)]) : error;
    });
    const result = testResult(file, inputs, report);
    const notes = result.passed ? [] : limitSection(report.limit).passages;
    for (const { text } of notes) printNotice(safeText(`warning: ${file}: ${text}`));
    results.push(result);
  }
  return { name: at(tests, 0).inputs.factory.name, results };
}

export async function execute(command: Command): Promise<ExitCode> {
  const { format = "text", json } = command.opts<TestFlags>();
  const { name, results } = await annotatingBadInput(format, () => runSuite(command));
  const failed = results.filter(({ passed }) => !passed).length;
  await (json
    ? printJson({ passed: results.length - failed, failed, scenarios: results })
    : print(TEST_FORMATS[format](results, name)));
  return failed > 0 ? EXIT.problem : EXIT.ok;
}
