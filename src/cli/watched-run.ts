import { type RunReport, type SummaryOptions, summariseRun } from "../analysis";
import type { FactoryEvent } from "../events";
import { FactoryEmulatorDurationError } from "../model";
import { interruptibly, UsageError } from "./exit";
import type { RunOutput } from "./run-outputs";
import { counted, durationText } from "./terminal/format";
import { Pacer, type ProgressStream } from "./terminal/pacer";

export function durationUsageError({ message }: FactoryEmulatorDurationError): UsageError {
  return new UsageError(`${message} Shorten the scenario's durations, or end the run sooner with --until.`);
}

/** Runs to the end with progress and Ctrl-C. If the run does not get there, no output is left behind. */
export async function watchedRun(
  options: Omit<SummaryOptions, "sink">,
  outputs: readonly RunOutput[],
  progress: ProgressStream | undefined,
): Promise<RunReport> {
  const reached = { elapsedMs: 0, events: 0 };
  const describe = (): string =>
    `Running: ${durationText(reached.elapsedMs)} of virtual time, ${counted(reached.events, "event")}. Ctrl-C stops it.`;
  const pacer = new Pacer(describe, progress);

  function onProgress(elapsedMs: number, events: number): void {
    reached.elapsedMs = elapsedMs;
    reached.events = events;
    // The run's scheduler gives way to signals by itself.
    void pacer.pace();
  }

  async function write(events: readonly FactoryEvent[]): Promise<void> {
    for (const output of outputs) await output.write(events);
  }

  function cleanUp(): void {
    pacer.clear();
    for (const output of outputs) output.abort();
  }

  try {
    return await interruptibly(async () => {
      const report = await summariseRun({ ...options, onProgress, sink: outputs.length > 0 ? write : undefined });
      for (const output of outputs) await output.finish(report);
      return report;
    }, cleanUp);
  } catch (error) {
    throw error instanceof FactoryEmulatorDurationError ? durationUsageError(error) : error;
  } finally {
    cleanUp();
  }
}
