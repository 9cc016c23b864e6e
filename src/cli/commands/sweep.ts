import type { Command } from "commander";
import { DEFAULT_RUNS, MAX_POINTS, MAX_TOTAL_RUNS, type SweepResult, sweep } from "../../analysis";
import { countText } from "../../common";
import { Output } from "../../files";
import { createThreadRunner, MAX_JOBS } from "../../threads";
import { EXIT, type ExitCode, interruptibly } from "../exit";
import { examples } from "../help";
import { addInputs, inputOptions, once, pairs, readInputs, workAssumptions } from "../inputs";
import { checkOutputPaths, isStandardOutput } from "../output-paths";
import { csvText } from "../sweep/csv";
import { capacityList, countUpTo, inTermsOfFlags, refuseFixedAndVaried } from "../sweep/flags";
import { SweepProgress } from "../sweep/progress";
import { sweepHtml, sweepText } from "../sweep/report";
import { print, printJson } from "../terminal/streams";

interface SweepFlags {
  vary?: Record<string, number[]>;
  runs?: number;
  jobs?: number;
  csv?: string;
  report?: string;
  json?: boolean;
}

export function define(command: Command): void {
  addInputs(command)
    .summary("find out how much capacity a workload needs")
    .description(
      "Run many seeds at each combination of pool capacities. Gives means with 95% intervals, the bottleneck, and the capacity past which more stops helping.",
    )
    .option(
      "--vary <pool=list>",
      `capacities to try, as 1,2,4 or 1..8; repeatable, up to ${countText(MAX_POINTS)} combinations`,
      pairs("--vary agents=1,2,4", capacityList),
    )
    .option(
      "--runs <n>",
      `seeds at each combination, up to ${countText(MAX_TOTAL_RUNS)} runs in all (default: ${DEFAULT_RUNS}, or 1 if the scenario has no draws)`,
      countUpTo(MAX_TOTAL_RUNS),
    )
    .option("--jobs <n>", `threads, up to ${MAX_JOBS} (default: one for each processor)`, countUpTo(MAX_JOBS))
    .option("--json", "print the result as JSON")
    .option("--csv <file>", "write a row for each combination; with -, to standard output", once)
    .option("--report <file>", "write one self-contained HTML page, with charts", once)
    .addHelpText(
      "after",
      examples([
        ["How many agents does a week's Work need?", "sweep ./factory --scenario week.yaml --vary agents=1,2,4,8"],
        [
          "Two pools at once, with charts",
          "sweep ./factory --scenario week.yaml --vary agents=1..6 --vary gpus=1,2 --report sweep.html",
        ],
        ["How often does it get stuck as it is?", "sweep ./factory --scenario week.yaml --runs 1000"],
      ]),
    );
}

/** A file is opened before the sweep, so that a bad path wastes no time. Exiting drops it if it is unfinished. */
function openOutput(path: string | undefined): ((text: () => string) => Promise<void>) | undefined {
  if (path === undefined) return undefined;
  if (isStandardOutput(path)) return (text) => print(text());
  const output = new Output(path);
  return async (text) => {
    await output.write(text());
    await output.close();
  };
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { vary = {}, runs, jobs, csv, report, json } = command.opts<SweepFlags>();
  checkOutputPaths({ "--csv": csv, "--report": report }, options);
  const inputs = await readInputs(options);
  const { factory, scenario } = inputs;
  refuseFixedAndVaried(factory, options.capacities ?? {}, vary);
  const progress = new SweepProgress(process.stderr);
  // Even one job gets a thread, so that this one hears Ctrl-C however long a run is.
  const runner = createThreadRunner({ jobs });

  async function sweepToFiles(): Promise<SweepResult> {
    const [writeCsv, writeReport] = [csv, report].map(openOutput);
    const swept = await sweep({
      factory,
      scenario,
      limits: options.limits,
      vary,
      runs,
      runner,
      onProgress: progress.update,
    })
      .catch((error) => Promise.reject(inTermsOfFlags(error)))
      .finally(progress.stop);
    const result = { ...swept, assumptions: [...workAssumptions(inputs), ...swept.assumptions] };
    await writeCsv?.(() => csvText(result.points));
    await writeReport?.(() => sweepHtml(factory.name, result));
    return result;
  }

  const result = await interruptibly(sweepToFiles, progress.stop).finally(runner.close);
  const stream = [csv, report].some(isStandardOutput) ? process.stderr : process.stdout;
  await (json ? printJson(result, stream) : print(sweepText(factory.name, result), stream));
  return result.points.some(({ problemRuns }) => problemRuns > 0) ? EXIT.problem : EXIT.ok;
}
