import { type Command, InvalidArgumentError } from "commander";
import { type CheckResult, checkLoaded, DEFAULT_CHECK_RUNS, MAX_RUNS, WARNINGS_CHECKED } from "../../analysis";
import { countText } from "../../common";
import { type LoadedInputs, loadInputs } from "../../files";
import type { Limits } from "../../kernel";
import { FactoryEmulatorDurationError } from "../../model";
import { checkText } from "../check/report";
import { makeFolder, saveScenarios } from "../check/scenario-files";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { printWarnings } from "../factory-argument";
import { examples } from "../help";
import { addInputs, inputOptions, once, wholeNumber } from "../inputs";
import { counted } from "../terminal/format";
import { Pacer } from "../terminal/pacer";
import { print, printJson } from "../terminal/streams";

interface CheckFlags {
  runs?: number;
  out?: string;
  json?: boolean;
}

function runCount(text: string, previous: number | undefined): number {
  const runs = wholeNumber(once(text, previous?.toString()), 0);
  if (runs > MAX_RUNS) throw new InvalidArgumentError(`The limit is ${countText(MAX_RUNS)}.`);
  return runs;
}

export function define(command: Command): void {
  addInputs(command)
    .summary("find the ways in which a Factory can go wrong")
    .description(
      "Look for stranded Work, endless loops and other faults: in the Factory's structure, and by running it under many outcomes and timings. It needs no scenario; given one, it keeps its Work and its emitted Work. Errors exit with 1.",
    )
    .option(
      "--runs <n>",
      `random runs, after those that aim at each route (default: up to ${DEFAULT_CHECK_RUNS})`,
      runCount,
    )
    .option("--out <folder>", "save each finding's scenario there, for `run`", once)
    .option("--json", "print the findings and the coverage as JSON")
    .addHelpText(
      "after",
      examples([
        ["Check a Factory as it is", "check ./factory"],
        ["Save the scenarios that show the findings", "check ./factory --out findings"],
        ["In CI, with real Work, `parked` places and a `waive` list", "check ./factory --scenario check.yaml --json"],
      ]),
    );
}

/** The Work that `run` would have assumed is not the author's, so it does not confine the search. */
function search(inputs: LoadedInputs, runs: number | undefined, limits: Limits | undefined): CheckResult {
  const { factory, workSource, warnings } = inputs;
  const { initialSubmissions, ...settings } = inputs.scenario;
  let done = 0;
  const pacer = new Pacer(() => `Checking: ${counted(done, "run")}. Ctrl-C stops it.`, process.stderr);
  const onProgress = ({ doneRuns }: { doneRuns: number }): void => {
    done = doneRuns;
    void pacer.pace();
  };
  try {
    return checkLoaded(
      { factory, scenario: workSource === "given" ? inputs.scenario : settings, runs, limits, onProgress },
      {
        spellings: warnings.filter(({ code }) => code === "legacy_spelling"),
        seeds: workSource === "seeds" ? initialSubmissions : undefined,
      },
    );
  } catch (error) {
    if (!(error instanceof FactoryEmulatorDurationError)) throw error;
    throw new UsageError(`${error.message} Shorten the scenario's durations.`);
  } finally {
    pacer.clear();
  }
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { runs, out, json } = command.opts<CheckFlags>();
  const inputs = await loadInputs(options);
  // An old spelling is a finding too, but only its warning has the line.
  printWarnings(inputs.warnings.filter(({ code }) => code === "legacy_spelling" || !WARNINGS_CHECKED.has(code)));
  if (out !== undefined) await makeFolder(out);
  const result = search(inputs, runs, options.limits);
  const files = out === undefined ? new Map() : await saveScenarios(result.findings, out, options, inputs.factory);
  await (json ? printJson(result) : print(checkText(inputs.factory.name, result, files)));
  return result.findings.some(({ severity }) => severity === "error") ? EXIT.problem : EXIT.ok;
}
