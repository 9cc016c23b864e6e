import { type Command, InvalidArgumentError, Option } from "commander";
import {
  type CheckOptions,
  type CheckResult,
  checkUnloadable,
  DEFAULT_CHECK_RUNS,
  DEFAULT_WORKS,
  MAX_RUNS,
  MAX_WORKS,
  Review,
  WARNINGS_CHECKED,
} from "../../analysis";
import { countText } from "../../common";
import { type LoadedInputs, loadInputs, Output, writeFileWhole } from "../../files";
import { type FactoryDefinition, FactoryEmulatorDurationError } from "../../model";
import { fixFiles, fixNotice, safeDiff } from "../check/fix";
import { CHECK_FORMATS } from "../check/formats";
import { checkHtml } from "../check/page";
import { checkText } from "../check/report";
import { makeFolder, saveScenarios } from "../check/scenario-files";
import { annotatingBadInput, formatOption } from "../ci/format";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { printWarnings } from "../factory-argument";
import { examples } from "../help";
import { addInputs, inputOptions, once, wholeNumber } from "../inputs";
import { checkOutputPaths, isStandardOutput } from "../output-paths";
import { counted } from "../terminal/format";
import { Pacer } from "../terminal/pacer";
import { print, printJson, printNotice } from "../terminal/streams";

interface CheckFlags {
  works?: number;
  runs?: number;
  out?: string;
  report?: string;
  json?: boolean;
  format?: "text" | keyof typeof CHECK_FORMATS;
  fix?: boolean;
  dryRun?: boolean;
}

function countFrom(least: number, most: number) {
  return (text: string, previous: number | undefined): number => {
    const count = wholeNumber(once(text, previous?.toString()), least);
    if (count > most) throw new InvalidArgumentError(`The limit is ${countText(most)}.`);
    return count;
  };
}

export function define(command: Command): void {
  addInputs(command)
    .summary("find the ways in which a Factory can go wrong")
    .description(
      "Prove that no Work can be stranded, or show a shortest run that strands some, by searching every outcome and timing. It also finds endless loops and other faults. It needs no scenario; given one, it keeps its Work and its emitted Work. Errors exit with 1.",
    )
    .option("--works <n>", `Work to send in on each way in (default: ${DEFAULT_WORKS})`, countFrom(1, MAX_WORKS))
    .option(
      "--runs <n>",
      `random runs, if there are too many states (default: up to ${DEFAULT_CHECK_RUNS})`,
      countFrom(0, MAX_RUNS),
    )
    .option("--fix", "make the verified mends in the Factory's files, and report what is left")
    .addOption(
      new Option("--dry-run", "print what --fix would change as a diff, and change nothing").conflicts("format"),
    )
    .addOption(formatOption(...Object.keys(CHECK_FORMATS)))
    .option("--report <file>", "write a page that shows each finding on the graph, and plays its counterexample", once)
    .option("--out <folder>", "save each finding's scenario there, for `run`", once)
    .option("--json", "print the verdict, the findings and the coverage as JSON")
    .addHelpText(
      "after",
      examples([
        ["Check a Factory as it is", "check ./factory"],
        ["See the mends, then make them", "check ./factory --dry-run", "check ./factory --fix"],
        ["On a pull request, with each finding shown at its line", "check ./factory --format github"],
        ["Save the scenarios that show the findings", "check ./factory --out findings"],
        ["In CI, with real Work, `parked` places and a `waive` list", "check ./factory --scenario check.yaml --json"],
      ]),
    );
}

function withProgress<T>(task: (onProgress: CheckOptions["onProgress"]) => Promise<T>): Promise<T> {
  let done = 0;
  const pacer = new Pacer(() => `Checking: ${counted(done, "state")}. Ctrl-C stops it.`, process.stderr);
  let latest = 0;
  const onProgress = ({ states }: { states: number }): void => {
    // The check of each mend counts from 0 again.
    done += states < latest ? states : states - latest;
    latest = states;
    void pacer.pace();
  };
  return task(onProgress)
    .catch((error: unknown) => {
      if (!(error instanceof FactoryEmulatorDurationError)) throw error;
      throw new UsageError(`${error.message} Shorten the scenario's durations.`);
    })
    .finally(() => pacer.clear());
}

/** The Work that `run` would have assumed is not the author's, so it does not confine the search. */
function reviewer(inputs: LoadedInputs, options: Omit<CheckOptions, "factory">, isFixing: boolean) {
  const { initialSubmissions, ...settings } = inputs.scenario;
  const scenario = inputs.workSource === "given" ? inputs.scenario : settings;
  const seeds = inputs.workSource === "seeds" ? initialSubmissions : undefined;
  return (factory: FactoryDefinition): Review => new Review({ ...options, factory, scenario }, { seeds, isFixing });
}

/** A waiver that is not used lies in the scenario, of which a check knows no file. */
function withWaiverPositions(result: CheckResult, { scenario, locateSetting }: LoadedInputs): CheckResult {
  const findings = result.findings.map((finding) => {
    if (finding.code !== "unused-waiver") return finding;
    const index = (scenario.waive ?? []).findIndex(({ at, cause }) => at === finding.at && cause === finding.cause);
    const { file, line, column } = locateSetting(["waive", index]);
    return { ...finding, file, line, column };
  });
  return { ...result, findings };
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { works, runs, out, report, json, format = "text", fix, dryRun } = command.opts<CheckFlags>();
  const inputs = await annotatingBadInput(format, () => loadInputs(options, { keepsRefusedSchedules: true }));
  const protectedFiles = { ...options, bases: inputs.bases };
  // An old spelling is one finding, and its warnings have the line of every use.
  printWarnings(inputs.warnings.filter(({ code }) => code === "legacy_spelling" || !WARNINGS_CHECKED.has(code)));
  checkOutputPaths({ "--report": report }, protectedFiles);
  if (isStandardOutput(report))
    throw new UsageError("--report needs a file, since the findings go to standard output.");
  // Tried first, so that a bad path wastes no search; and not kept open, since Ctrl-C ends a search outright.
  if (report !== undefined) new Output(report).abort();
  if (out !== undefined) await makeFolder(out);
  const { factory, result, fixing } = await withProgress(async (onProgress) => {
    const unloadable = checkUnloadable({ factory: inputs.factory, works });
    if (unloadable) {
      if (fix || dryRun) printNotice("Nothing can be mended until each `cron` can be read, and nothing was changed.");
      return { factory: unloadable.drawable, result: unloadable.result, fixing: undefined };
    }
    const reviewOf = reviewer(inputs, { works, runs, limits: options.limits, onProgress }, Boolean(fix || dryRun));
    const first = reviewOf(inputs.factory);
    const fixing = fix || dryRun ? await fixFiles(options.factory, first, reviewOf, Boolean(dryRun)) : undefined;
    // The result is always of the files as they now are.
    const review = fixing && !dryRun ? fixing.last : first;
    return { factory: review.factory, result: withWaiverPositions(review.result(), inputs), fixing };
  });
  if (fixing) printNotice(fixNotice(fixing, Boolean(dryRun)));
  const files = out === undefined ? new Map() : await saveScenarios(result.findings, out, protectedFiles, factory);
  if (report !== undefined) await writeFileWhole(report, await checkHtml(factory, inputs.scenario.args, result));
  if (json) await printJson({ ...result, fixed: fixing?.fixed, diff: fixing?.diff });
  else if (dryRun) await print(safeDiff(fixing?.diff ?? ""));
  else
    await print(
      format === "text" ? checkText(factory.name, result, files) : CHECK_FORMATS[format](result, factory.name),
    );
  return result.findings.some(({ severity }) => severity === "error") ? EXIT.problem : EXIT.ok;
}
