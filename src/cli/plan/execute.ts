import type { Command } from "commander";
import type { PlanOptions, RunRow } from "../../analysis";
import { Output } from "../../files";
import { createThreadRunner } from "../../threads";
import { interruptibly } from "../exit";
import { checkOutputPaths, type InputFiles, isStandardOutput } from "../output-paths";
import { print, printJson } from "../terminal/streams";
import { type Cell, csvLines, csvText, runCells } from "./csv";
import { Distributions } from "./distribution";
import { inTermsOfFlags, type PlanFlags } from "./flags";
import { PlanProgress } from "./progress";
import { type PlanReport, planHtml, planText } from "./report";

/** What sets apart one command with `addPlanFlags`. */
export interface PlanCommand<Result> {
  /** For the progress line, such as `Sweeping`. */
  readonly activity: string;
  /** What no output may overwrite. */
  readonly inputs: readonly InputFiles[];
  /** Gives what `--json` prints. */
  analyse(options: PlanOptions): Promise<Result>;
  report(result: Result, flags: PlanFlags): PlanReport;
  /** For `--csv`. */
  rows(result: Result): readonly (readonly Cell[])[];
}

interface Writer {
  write(text: string): Promise<void>;
  close(): Promise<void>;
}

/** A file is opened before the runs, so that a bad path wastes no time. Exiting drops it if it is unfinished. */
function openOutput(path: string | undefined): Writer | undefined {
  if (path === undefined) return undefined;
  return isStandardOutput(path) ? { write: (text) => print(text), close: async () => {} } : new Output(path);
}

function runWriter(output: Writer): (row: RunRow) => Promise<void> {
  let isFirst = true;
  return (row) => {
    const cells = runCells(row);
    const headings = isFirst ? [cells.map(([heading]) => heading)] : [];
    isFirst = false;
    return output.write(csvLines([...headings, cells.map(([, value]) => value)]));
  };
}

/** Does the runs on threads, with progress, then writes the files and prints the result. */
export async function executePlan<Result>(command: Command, plan: PlanCommand<Result>): Promise<Result> {
  const flags = command.opts<PlanFlags>();
  const { runs, jobs, deadline, budget, warmUp, json } = flags;
  const paths = { "--csv": flags.csv, "--runs-csv": flags.runsCsv, "--report": flags.report };
  for (const inputs of plan.inputs) checkOutputPaths(paths, inputs);
  const progress = new PlanProgress(plan.activity, process.stderr);
  // Even one job gets a thread, so that this one hears Ctrl-C however long a run is.
  const runner = createThreadRunner({ jobs });

  async function analyseToFiles(): Promise<Result> {
    const [csv, runsCsv, page] = Object.values(paths).map(openOutput);
    const writeRun = runsCsv && runWriter(runsCsv);
    const distributions = new Distributions();
    function onRun(row: RunRow): unknown {
      if (page) distributions.add(row);
      return writeRun?.(row);
    }
    const options = { runs, deadline, budget, warmUp, runner, onProgress: progress.update };
    const result = await plan
      .analyse({ ...options, onRun: page || runsCsv ? onRun : undefined })
      .catch((error) => Promise.reject(inTermsOfFlags(error)))
      .finally(progress.stop);
    await csv?.write(csvText(plan.rows(result)));
    await page?.write(planHtml(plan.report(result, flags), distributions.read(deadline, budget)));
    for (const output of [csv, runsCsv, page]) await output?.close();
    return result;
  }

  const result = await interruptibly(analyseToFiles, progress.stop).finally(runner.close);
  const stream = Object.values(paths).some(isStandardOutput) ? process.stderr : process.stdout;
  await (json ? printJson(result, stream) : print(planText(plan.report(result, flags)), stream));
  return result;
}
