import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { lastValueFrom, of, tap } from "rxjs";
import { metrics, replayRecording } from "../../../operators";
import { failuresIn, type RunReport, summariseRun } from "../../analysis";
import { type FactoryEvent, type FactoryRecording, redactRecording } from "../../events";
import { loadRecording, type Problem, ReportFile, type ReportHeader } from "../../files";
import { actingSecrets } from "../../model";
import { EXIT, type ExitCode, interruptibly } from "../exit";
import { printWarnings } from "../factory-argument";
import { examples } from "../help";
import { once } from "../inputs";
import { checkOutputPaths, isStandardOutput } from "../output-paths";
import { RECORDING_FORMATS } from "../recording-argument";
import { explanationOf } from "../report/explanation";
import { recordingText, reportText } from "../report/report";
import { counted } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { print, printJson, printNotice } from "../terminal/streams";

const MOST_NOTICES = 5;

export function define(command: Command): void {
  command
    .argument("<recording>", RECORDING_FORMATS)
    .summary("say how a recorded run went")
    .description("Say how a recorded run went, hosted or emulated, and turn it into a dashboard.")
    .option("--json", "print the summary as JSON")
    .option("--report <file>", "write the dashboard, as one HTML file that opens offline", once)
    .addHelpText(
      "after",
      examples([
        ["Where did the time go?", "view last-night.replay.json"],
        ["Watch it in a browser", "view last-night.replay.json --report last-night.html"],
      ]),
    );
}

/** The report that `run` gave, if the recording holds inputs that give its very events again. */
async function rerunOf({ factory, emulator, events }: FactoryRecording): Promise<RunReport | undefined> {
  if (!factory || !emulator || actingSecrets(factory).length > 0) return undefined;
  let next = 0;
  function sink(batch: readonly FactoryEvent[]): void {
    if (!batch.every((event) => isDeepStrictEqual(event, events[next++]))) throw new Error("Another run.");
  }
  const rerun = await summariseRun({ factory, scenario: emulator.scenario, sink }).catch(() => undefined);
  return next === events.length ? rerun : undefined;
}

async function writeReport(report: string, recording: FactoryRecording, header: ReportHeader): Promise<void> {
  const file = new ReportFile(isStandardOutput(report) ? process.stdout : report);
  async function write(): Promise<string[]> {
    await lastValueFrom(replayRecording(recording).pipe(tap(({ events }) => file.add(events))), { defaultValue: null });
    return file.close(header);
  }
  const omissions = await interruptibly(write, () => file.abort()).finally(() => file.abort());
  for (const omission of omissions) printNotice(`warning: ${omission}`);
  if (!isStandardOutput(report))
    printNotice(`Wrote ${safeText(report)}: ${counted(recording.events.length, "event")}.`);
}

export async function execute(command: Command): Promise<ExitCode> {
  const path: string = command.processedArgs[0];
  const { report, json } = command.opts<{ report?: string; json?: boolean }>();
  checkOutputPaths({ "--report": report }, { factory: path });
  const warnings: Problem[] = [];
  const recording = redactRecording(await loadRecording(path, { onWarning: (warning) => warnings.push(warning) }));
  printWarnings(warnings);

  const { factory, emulator } = recording;
  const { scenario, ...ending } = emulator ?? {};
  const title = factory?.name || recording.title;
  const rerun = await rerunOf(recording);
  const totals = rerun?.summary ?? { ...(await lastValueFrom(of(recording).pipe(metrics()))), ...ending };
  const failures = rerun?.failures ?? failuresIn(recording);
  if (report !== undefined) {
    await writeReport(report, recording, {
      title,
      origin: `from ${basename(path)}`,
      factory,
      scenario: rerun && scenario,
      totals,
      notices: warnings.slice(0, MOST_NOTICES).map(({ message }) => message),
      ...explanationOf(rerun ?? { summary: ending, failures }),
    });
  }
  const stream = isStandardOutput(report) ? process.stderr : process.stdout;
  if (json) await printJson(totals, stream);
  else await print(rerun ? reportText(title, rerun) : recordingText(title, totals, failures), stream);
  return EXIT.ok;
}
