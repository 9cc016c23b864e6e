import { firstValueFrom, fromEvent, merge } from "rxjs";
import { at, known } from "../../common";
import { DEFAULT_SEED, FactoryEmulatorDurationError } from "../../model";
import type { Design } from "./design";
import type { RunSample, SweepRunner, SweepTask, SweepTaskResult } from "./task";

/** Enough to outweigh a task's messages, and few enough for progress to be smooth and for the jobs to end together. */
const EVENTS_PER_TASK = 50_000;
const MOST_RUNS_PER_TASK = 32;

/** Tasks given out and not yet folded. Enough that one slow task does not idle the other jobs. */
const WINDOW_TASKS_PER_JOB = 8;

/** Runs are numbered seed by seed, and within a seed point by point. */
function taskOf({ factory, scenario, limits, points }: Design, first: number, length: number): SweepTask {
  const runs = Array.from({ length }, (_, offset) => ({
    seed: `${scenario.seed ?? DEFAULT_SEED}-${Math.floor((first + offset) / points.length) + 1}`,
    capacities: at(points, (first + offset) % points.length),
  }));
  return { factory, scenario, limits, runs };
}

async function samplesOf(
  task: Promise<SweepTaskResult>,
  signal: AbortSignal | undefined,
): Promise<readonly RunSample[]> {
  if (signal) await firstValueFrom(merge(task, fromEvent(signal, "abort")));
  signal?.throwIfAborted();
  const result = await task;
  if ("invalidDurationMs" in result) throw new FactoryEmulatorDurationError(result.invalidDurationMs);
  return result.samples;
}

/**
 * Every run's sample in the order of the runs, whichever task ends first. Sums of floats depend on their order, so this
 * is what makes the result the same for any runner.
 */
export async function* samplesInOrder(
  design: Design,
  runner: SweepRunner,
  signal: AbortSignal | undefined,
): AsyncGenerator<RunSample> {
  const totalRuns = design.points.length * design.runs;
  const window: Promise<SweepTaskResult>[] = [];
  const done = { runs: 0, events: 0 };
  let givenRuns = 0;

  while (done.runs < totalRuns) {
    signal?.throwIfAborted();
    while (givenRuns < totalRuns && window.length < runner.jobs * WINDOW_TASKS_PER_JOB) {
      const fitting = Math.floor((EVENTS_PER_TASK * done.runs) / (done.events + 1));
      const length = Math.min(Math.max(1, fitting), MOST_RUNS_PER_TASK, totalRuns - givenRuns);
      const task = runner.run(taskOf(design, givenRuns, length));
      // A failure is thrown in its turn. Until then, and if an earlier one ends the sweep, it must not go unhandled.
      task.catch(() => {});
      window.push(task);
      givenRuns += length;
    }
    for (const sample of await samplesOf(known(window.shift()), signal)) {
      done.runs++;
      done.events += sample.events;
      yield sample;
    }
  }
}
