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
import { explanationOf } from "../report/explanation";
import { counted } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { printNotice } from "../terminal/streams";

const MOST_NOTICES = 5;

export function define(command: Command): void {
  command
    .argument("<recording>", "a hosted replay, a saved event stream, or what `run --record` or `--events` wrote")
    .summary("turn a recording into a dashboard")
    .description("Turn a recording, hosted or emulated, into a dashboard: one HTML file that opens offline.")
    .requiredOption("--report <file>", "the HTML file to write", once)
    .addHelpText("after", examples([["Look at a hosted run", "view last-night.replay.json --report last-night.html"]]));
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

async function headerOf(path: string, recording: FactoryRecording, warnings: Problem[]): Promise<ReportHeader> {
  const { factory, title, emulator } = recording;
  const { scenario, ...ending } = emulator ?? {};
  const rerun = await rerunOf(recording);
  return {
    title: factory?.name || title,
    origin: `from ${basename(path)}`,
    factory,
    scenario: rerun && scenario,
    totals: rerun?.summary ?? { ...(await lastValueFrom(of(recording).pipe(metrics()))), ...ending },
    notices: warnings.slice(0, MOST_NOTICES).map(({ message }) => message),
    ...explanationOf(rerun ?? { summary: ending, failures: failuresIn(recording) }),
  };
}

export async function execute(command: Command): Promise<ExitCode> {
  const path: string = command.processedArgs[0];
  const { report } = command.opts<{ report: string }>();
  checkOutputPaths({ "--report": report }, { factory: path });
  const warnings: Problem[] = [];
  const recording = redactRecording(await loadRecording(path, { onWarning: (warning) => warnings.push(warning) }));
  printWarnings(warnings);

  const file = new ReportFile(isStandardOutput(report) ? process.stdout : report);
  async function write(): Promise<string[]> {
    await lastValueFrom(replayRecording(recording).pipe(tap(({ events }) => file.add(events))), { defaultValue: null });
    return file.close(await headerOf(path, recording, warnings));
  }
  const omissions = await interruptibly(write, () => file.abort()).finally(() => file.abort());
  for (const omission of omissions) printNotice(`warning: ${omission}`);
  if (!isStandardOutput(report))
    printNotice(`Wrote ${safeText(report)}: ${counted(recording.events.length, "event")}.`);
  return EXIT.ok;
}
