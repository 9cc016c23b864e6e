import type { Command } from "commander";
import { hasProblem } from "../../analysis";
import { quote } from "../../common";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { examples } from "../help";
import { addInputs, inputOptions, once, readInputs } from "../inputs";
import { checkOutputPaths, isStandardOutput } from "../output-paths";
import { noticeLines } from "../report/notices";
import { reportText } from "../report/report";
import { eventsOutput, type RunOutput, recordingOutput, reportOutput, wholeSummary } from "../run-outputs";
import { isClosedPipe, print, printJson, printNotice } from "../terminal/streams";
import { watchedRun } from "../watched-run";

interface RunFlags {
  events?: string;
  record?: string;
  report?: string;
  json?: boolean;
}

export function define(command: Command): void {
  addInputs(command)
    .summary("run a Factory and say how it went")
    .description("Run a Factory in virtual time. Says how it ended, where the time went and why unfinished Work waits.")
    .option("--json", "print the summary as JSON")
    .option(
      "--events <file>",
      "write the events, one a line; with -, to standard output, and the summary to standard error",
      once,
    )
    .option("--record <file>", "write a factory-recording/v1 file", once)
    .option("--report <file>", "write the dashboard, as one HTML file that opens offline", once)
    .addHelpText(
      "after",
      examples([
        ["Every dispatch accepted after a minute", "run ./factory --work batch.json"],
        [
          "A week under a scenario, with a smaller pool",
          "run ./factory --scenario week.yaml --until 7d --capacity agents=2",
        ],
        [
          "In CI: the scenario's `expect` decides the exit code",
          "run ./factory --scenario smoke.yaml --json > summary.json",
        ],
        ["Watch it in a browser", "run ./factory --scenario week.yaml --report week.html"],
        ["Feed the events to another tool", "run ./factory --events - | jq .type"],
      ]),
    );
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { events, record, report, json } = command.opts<RunFlags>();
  const inputs = await readInputs(options);
  checkOutputPaths({ "--events": events, "--record": record, "--report": report }, { ...options, bases: inputs.bases });
  const { factory, scenario } = inputs;

  const paths = [events, record, report].filter((path) => path !== undefined);
  const isStreaming = paths.some(isStandardOutput);
  const outputs: RunOutput[] = [];
  try {
    if (events !== undefined) outputs.push(eventsOutput(events));
    if (record !== undefined) outputs.push(recordingOutput(record, inputs));
    if (report !== undefined) outputs.push(reportOutput(report, inputs));
  } catch (error) {
    for (const output of outputs) output.abort();
    throw error;
  }
  const progress = isStreaming && process.stdout.isTTY ? undefined : process.stderr;
  const run = await watchedRun({ factory, scenario, limits: options.limits }, outputs, progress).catch((error) => {
    const file = paths.find((path) => !isStandardOutput(path));
    if (file === undefined || !isStreaming || !isClosedPipe(error)) throw error;
    throw new UsageError(`Standard output was closed before the run ended, so ${quote(file)} was not written.`);
  });

  const summary = wholeSummary(run, inputs);
  const stream = isStreaming ? process.stderr : process.stdout;
  if (json) {
    for (const line of noticeLines(run)) printNotice(line);
    await printJson(summary, stream);
  } else await print(reportText(factory.name, { ...run, summary }), stream);
  return hasProblem(summary) ? EXIT.problem : EXIT.ok;
}
