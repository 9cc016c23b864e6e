import type { Command } from "commander";
import { type DispatchDifference, type VerifyResult, verify } from "../../analysis";
import { countText } from "../../common";
import { type FactoryRecording, worksIn } from "../../events";
import { EXIT, type ExitCode } from "../exit";
import { examples } from "../help";
import {
  addRecordingArgument,
  inTermsOfRecording,
  readRecordedFactory,
  readRecordingArgument,
} from "../recording-argument";
import { counted, durationText, wrap } from "../terminal/format";
import { Pacer } from "../terminal/pacer";
import { print, printJson } from "../terminal/streams";
import { table } from "../terminal/table";

const MOST_LISTED = 10;

export function define(command: Command): void {
  addRecordingArgument(command)
    .summary("test whether the emulator predicts a recorded run")
    .description(
      "Run a recording's own submissions, outcomes and durations through the emulator, and compare each dispatch. Exits 1 on a difference.",
    )
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      examples([
        ["Can its forecasts be trusted for this Factory?", "verify last-night.replay.json"],
        ["Is this still the Factory that ran?", "verify last-night.replay.json --factory ./factory"],
      ]),
    );
}

function verifyText({ events }: FactoryRecording, result: VerifyResult): string {
  const { dispatches, matched, recordedMs, emulatedMs, latencyMs, differences } = result;
  const names = new Map(events.flatMap(worksIn).map(({ workId, name }) => [workId, name]));
  const workOf = ({ workIds }: DispatchDifference): string =>
    workIds.map((id) => names.get(id) ?? id).join(", ") || "its schedule";
  const [first, ...later] = differences;
  const lines =
    dispatches === 0
      ? ["The recording holds no dispatches, so there is nothing to compare."]
      : [
          `${countText(matched)} of ${counted(dispatches, "recorded dispatch matches", "recorded dispatches match")}.`,
          `The recording took ${durationText(recordedMs)}, and the emulator ${durationText(emulatedMs)}.`,
          ...(latencyMs > 0
            ? [`Ties, and up to ${durationText(latencyMs)} of latency before a dispatch, are no differences.`]
            : []),
        ];
  if (first) {
    lines.push(
      "",
      ...wrap(`First difference, at ${durationText(first.atMs)}: ${first.workstation} for ${workOf(first)}`),
      ...wrap(first.recorded, "    ", "  Recorded: "),
      ...wrap(first.emulated, "    ", "  Emulated: "),
      ...(first.cause ? wrap(first.cause, "    ", "  Likely cause: ") : []),
    );
  }
  if (later.length > 0) {
    const rows = table<DispatchDifference>(
      [
        { heading: "Workstation", cell: ({ workstation }) => workstation },
        { heading: "Work", align: "left", cell: workOf },
        { heading: "Recorded", align: "left", cell: ({ recorded }) => recorded },
        { heading: "Emulated", align: "left", cell: ({ emulated }) => emulated },
      ],
      later.slice(0, MOST_LISTED),
    );
    const rest = later.length > MOST_LISTED ? " --json lists them all." : "";
    lines.push("", `${counted(later.length, "later difference")} may follow from that one.${rest}`, ...rows);
  }
  return `${lines.join("\n")}\n`;
}

export async function execute(command: Command): Promise<ExitCode> {
  const recording = await readRecordingArgument(command);
  const factory = await readRecordedFactory(command, recording);
  let latest = { reached: 0, dispatches: 0 };
  const pacer = new Pacer(
    () =>
      `Verifying: ${countText(latest.reached)} of ${counted(latest.dispatches, "dispatch", "dispatches")}. Ctrl-C stops it.`,
    process.stderr,
  );
  const onProgress = (progress: typeof latest): void => {
    latest = progress;
    void pacer.pace();
  };
  const result = await inTermsOfRecording(command, async () => verify(recording, { factory, onProgress })).finally(() =>
    pacer.clear(),
  );
  await (command.opts().json ? printJson(result) : print(verifyText(recording, result)));
  return result.differences.length > 0 ? EXIT.problem : EXIT.ok;
}
