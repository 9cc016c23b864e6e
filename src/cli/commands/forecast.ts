import type { Command } from "commander";
import { type ForecastOptions, forecast } from "../../analysis";
import { FactoryEmulatorConfigurationError } from "../../common";
import { type InputOptions, loadInputs } from "../../files";
import type { Submission } from "../../model";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { forecastReport, forecastRows } from "../forecast/report";
import { examples } from "../help";
import { addInputFlags, inputOptions, readInputs } from "../inputs";
import { executePlan } from "../plan/execute";
import { addPlanFlags, spanFlag } from "../plan/flags";
import {
  addRecordingArgument,
  inTermsOfRecording,
  readRecordedFactory,
  readRecordingArgument,
} from "../recording-argument";
import { safeText } from "../terminal/safe-text";

export function define(command: Command): void {
  addRecordingArgument(command)
    .summary("find out when a run under way will end")
    .description(
      "Fit a recording so far, and run on from its board under many seeds. A scenario overrides the fit, and --work is sent in at the cut. Times count from the recording's start, and costs include what is spent.",
    )
    .option(
      "--at <span>",
      "the cut: how long after the recording's start to go on from (default: its last event)",
      spanFlag,
    );
  addPlanFlags(addInputFlags(command)).addHelpText(
    "after",
    examples([
      [
        "Will it be done 12 hours after its start, for under 200?",
        "forecast live.replay.json --deadline 12h --budget 200",
      ],
      ["Would more agents help now?", "forecast live.replay.json --capacity agents=8"],
      ["What would it have said after two hours?", "forecast last-night.replay.json --at 2h"],
    ]),
  );
}

/** The scenario's own first Work is in the recording, and that of `--work` is not. */
async function readGiven({ work, ...options }: InputOptions) {
  const { factory, scenario, bases } = await readInputs(options);
  const added = work && (await loadInputs({ factory: options.factory, args: options.args, work }));
  const batches = added ? [added.scenario.initialSubmissions ?? []].flat() : [];
  return { factory, bases, given: { scenario, work: batches as Submission[] } satisfies ForecastOptions };
}

/** Names the flag or the file that gave an `until` before the cut. */
function namingUntil(error: unknown, { until, scenario }: Omit<InputOptions, "factory">): unknown {
  const [issue] = error instanceof FactoryEmulatorConfigurationError ? error.diagnostics : [];
  if (issue?.code !== "until_before_cut") return error;
  return new UsageError(safeText(`${until === undefined ? `${scenario} until` : "--until"}: ${issue.message}`));
}

export async function execute(command: Command): Promise<ExitCode> {
  const { factory: path, limits, ...flags } = inputOptions(command);
  const { factory: ownPath, at: atMs } = command.opts<{ factory?: string; at?: number }>();
  const recording = await readRecordingArgument(command);
  const options = { ...flags, factory: ownPath ?? path };
  const { factory, bases, given } = Object.values(flags).some((value) => value !== undefined)
    ? await readGiven(options)
    : { factory: await readRecordedFactory(command, recording), bases: [], given: {} };
  const result = await executePlan(command, {
    activity: "Forecasting",
    inputs: [{ ...options, bases }, { factory: path }],
    analyse: (plan) =>
      inTermsOfRecording(command, () =>
        forecast(recording, { ...given, ...plan, factory: ownPath === undefined ? undefined : factory, atMs, limits }),
      ).catch((error) => Promise.reject(namingUntil(error, flags))),
    report: (forecasted, planFlags) => forecastReport(factory.name, forecasted, planFlags),
    rows: forecastRows,
  });
  return result.point.problemRuns > 0 ? EXIT.problem : EXIT.ok;
}
