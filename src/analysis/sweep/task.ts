import { firstValueFrom, timer } from "rxjs";
import { FactoryEmulatorDurationError } from "../../model";
import { type ForecastTask, samplesOfForecast } from "../forecast/forecast-task";
import type { RunSample } from "./run-sample";
import { type RunsTask, samplesOfRuns } from "./runs-task";

/** A few runs. It survives `structuredClone`; a runner only carries it, and its fields may change. */
export type SweepTask = RunsTask | ForecastTask;

/** What a task gives. It survives `structuredClone`, which an error's class does not, so an error is a field. */
export type SweepTaskResult = { readonly samples: readonly RunSample[] } | { readonly invalidDurationMs: number };

/** Where a sweep's runs take place. */
export interface SweepRunner {
  /** How many tasks it works on at once. It is given a few more than that. */
  readonly jobs: number;
  /** Resolves with what `runSweepTask(task)` gives, wherever that is called. */
  run(task: SweepTask): Promise<SweepTaskResult>;
}

/** A new kind of task joins `SweepTask`, and gets its case here. Its samples may add fields of their own. */
function samplesOf(task: SweepTask): Promise<readonly RunSample[]> {
  switch (task.kind) {
    case "runs":
      return samplesOfRuns(task);
    case "forecast":
      return samplesOfForecast(task);
  }
}

/** Does a task's runs in this thread. A runner of your own calls it in its workers. */
export async function runSweepTask(task: SweepTask): Promise<SweepTaskResult> {
  try {
    return { samples: await samplesOf(task) };
  } catch (error) {
    if (error instanceof FactoryEmulatorDurationError) return { invalidDurationMs: error.durationMs };
    throw error;
  }
}

/** Takes one task at a time. Short runs never give way to timers, so each task first lets the host paint or abort. */
export function inThreadRunner(signal: AbortSignal | undefined): SweepRunner {
  let previous: Promise<unknown> = Promise.resolve();
  return {
    jobs: 1,
    run(task) {
      const result = previous.then(async () => {
        await firstValueFrom(timer(0));
        signal?.throwIfAborted();
        return runSweepTask(task);
      });
      previous = result;
      return result;
    },
  };
}
