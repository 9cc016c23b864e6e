import { firstValueFrom, fromEvent, merge } from "rxjs";
import { at, known } from "../../common";
import { DEFAULT_SEED, FactoryEmulatorDurationError } from "../../model";
import type { Plan } from "./plan";
import type { RunSample } from "./run-sample";
import type { Subject, Trial } from "./runs-task";
import type { SweepTask, SweepTaskResult } from "./task";

/** Enough to outweigh a task's messages, and few enough for progress to be smooth and for the jobs to end together. */
const EVENTS_PER_TASK = 50_000;
const MOST_RUNS_PER_TASK = 32;

/** Tasks given out and not yet folded. Enough that one slow task does not idle the other jobs. */
const WINDOW_TASKS_PER_JOB = 8;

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
 * is what makes the result the same for any runner. `taskOf` makes the task for `length` runs, counted from 0.
 */
export async function* samplesInOrder<Sample extends RunSample = RunSample>(
  totalRuns: number,
  taskOf: (first: number, length: number) => SweepTask,
  { runner, signal }: Pick<Plan, "runner" | "signal">,
): AsyncGenerator<Sample, void> {
  const window: Promise<SweepTaskResult>[] = [];
  const done = { runs: 0, events: 0 };
  let givenRuns = 0;

  while (done.runs < totalRuns) {
    signal?.throwIfAborted();
    while (givenRuns < totalRuns && window.length < runner.jobs * WINDOW_TASKS_PER_JOB) {
      const fitting = Math.floor((EVENTS_PER_TASK * done.runs) / (done.events + 1));
      const length = Math.min(Math.max(1, fitting), MOST_RUNS_PER_TASK, totalRuns - givenRuns);
      const task = runner.run(taskOf(givenRuns, length));
      // A failure is thrown in its turn. Until then, and if an earlier one ends the sweep, it must not go unhandled.
      task.catch(() => {});
      window.push(task);
      givenRuns += length;
    }
    for (const sample of await samplesOf(known(window.shift()), signal)) {
      done.runs++;
      done.events += sample.events;
      yield sample as Sample;
    }
  }
}

/** The seed of the run with this index, from 0. */
export function seedAt({ seed = DEFAULT_SEED }: { seed?: string | number | undefined }, index: number): string {
  return `${seed}-${index + 1}`;
}

/** For each of the plan's seeds in turn, its samples under each of `settings`. */
export async function* samplesBySeed(
  { factory, scenario, limits }: Subject,
  settings: readonly Trial[],
  plan: Plan,
  afterRun?: () => void,
): AsyncGenerator<readonly RunSample[], void> {
  const taskOf = (first: number, length: number): SweepTask => {
    const runs = Array.from({ length }, (_, offset) => ({
      seed: seedAt(scenario, Math.floor((first + offset) / settings.length)),
      ...at(settings, (first + offset) % settings.length),
    }));
    return { kind: "runs", factory, scenario, limits, warmUpMs: plan.warmUpMs, runs };
  };
  let ofSeed: RunSample[] = [];
  for await (const sample of samplesInOrder(settings.length * plan.runs, taskOf, plan)) {
    afterRun?.();
    if (ofSeed.push(sample) < settings.length) continue;
    yield ofSeed;
    ofSeed = [];
  }
}
