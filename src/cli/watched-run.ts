import { type RunReport, type SummaryOptions, summariseRun } from "../analysis";
import type { FactoryEvent } from "../events";
import { EventClock } from "../events";
import { FactoryEmulatorDurationError } from "../model";
import { interruptibly, UsageError } from "./exit";
import type { RunOutput } from "./run-outputs";
import { counted, durationText } from "./terminal/format";
import { Pacer, type ProgressStream } from "./terminal/pacer";

type Batch = readonly FactoryEvent[];

function progressText(first: FactoryEvent | undefined, latest: FactoryEvent | undefined): string {
  const clock = new EventClock();
  for (const event of [first, latest]) if (event) clock.advance(event);
  const events = counted((latest?.context.sequence ?? 0) + 1, "event");
  return `Running: ${durationText(clock.elapsedMs)} of virtual time, ${events}. Ctrl-C stops it.`;
}

export function durationUsageError({ message }: FactoryEmulatorDurationError): UsageError {
  return new UsageError(`${message} Shorten the scenario's durations, or end the run sooner with --until.`);
}

/** Runs to the end with progress and Ctrl-C. If the run does not get there, no output is left behind. */
export async function watchedRun(
  options: Omit<SummaryOptions, "sink">,
  outputs: readonly RunOutput[],
  progress: ProgressStream | undefined,
): Promise<RunReport> {
  let first: FactoryEvent | undefined;
  let latest: FactoryEvent | undefined;
  const pacer = new Pacer(() => progressText(first, latest), progress);

  function pace(events: Batch): Promise<void> | undefined {
    first ??= events[0];
    latest = events.at(-1);
    return pacer.pace();
  }

  async function writeAndPace(events: Batch): Promise<void> {
    for (const output of outputs) await output.write(events);
    return pace(events);
  }

  function cleanUp(): void {
    pacer.clear();
    for (const output of outputs) output.abort();
  }

  try {
    return await interruptibly(async () => {
      const report = await summariseRun({ ...options, sink: outputs.length > 0 ? writeAndPace : pace });
      for (const output of outputs) await output.finish(report);
      return report;
    }, cleanUp);
  } catch (error) {
    throw error instanceof FactoryEmulatorDurationError ? durationUsageError(error) : error;
  } finally {
    cleanUp();
  }
}
