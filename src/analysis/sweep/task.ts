import { firstValueFrom, timer } from "rxjs";
import type { Limits } from "../../kernel";
import {
  compile,
  type FactoryDefinition,
  FactoryEmulatorDurationError,
  type Model,
  type ScenarioV2,
} from "../../model";
import { figuresOfRun } from "../summary/summarise-run";
import { type Figures, hasProblem, type Summary } from "../summary/summary";

export type Capacities = Readonly<Record<string, number>>;

/** A few runs of a sweep. It survives `structuredClone`; a runner only carries it, and its fields may change. */
export interface SweepTask {
  readonly factory: FactoryDefinition;
  readonly scenario: ScenarioV2;
  readonly limits: Limits | undefined;
  readonly runs: readonly { readonly seed: string; readonly capacities: Capacities }[];
}

/** What a sweep keeps of a run. Its size follows the Factory, not the run. */
export interface RunSample
  extends Pick<
    Summary,
    "status" | "virtualElapsedMs" | "events" | "cost" | "work" | "workTypes" | "workstations" | "resources"
  > {
  readonly seed: string;
  readonly hasProblem: boolean;
  readonly missesExpectation: boolean;
  readonly hasRefusals: boolean;
  readonly unroutable: number;
}

/** What a task gives. It survives `structuredClone`, which an error's class does not, so an error is a field. */
export type SweepTaskResult = { readonly samples: readonly RunSample[] } | { readonly invalidDurationMs: number };

/** Where a sweep's runs take place. */
export interface SweepRunner {
  /** How many tasks it works on at once. It is given a few more than that. */
  readonly jobs: number;
  /** Resolves with what `runSweepTask(task)` gives, wherever that is called. */
  run(task: SweepTask): Promise<SweepTaskResult>;
}

function sampleOf(seed: string, summary: Figures): RunSample {
  const { status, virtualElapsedMs, events, cost, work, workTypes, workstations, resources } = summary;
  return {
    seed,
    status,
    virtualElapsedMs,
    events,
    cost,
    work,
    workTypes,
    workstations,
    resources,
    hasProblem: hasProblem(summary),
    missesExpectation: summary.expect?.some(({ met }) => !met) ?? false,
    hasRefusals: summary.refused.length > 0,
    unroutable: summary.unroutable.length,
  };
}

let lastCompiled: { inputs: string; model: Model } | undefined;

/** The tasks of a sweep come as copies, so it is their text that shows them to have one Model. */
function modelOf({ factory, scenario }: SweepTask): Model {
  const inputs = JSON.stringify([factory, scenario]);
  if (lastCompiled?.inputs !== inputs) lastCompiled = { inputs, model: compile(factory, scenario) };
  return lastCompiled.model;
}

/** Does a task's runs in this thread. A runner of your own calls it in its workers. */
export async function runSweepTask(task: SweepTask): Promise<SweepTaskResult> {
  const { limits, runs } = task;
  const model = modelOf(task);
  const samples: RunSample[] = [];
  try {
    for (const { seed, capacities } of runs) {
      samples.push(sampleOf(seed, await figuresOfRun(model.varied({ seed, capacities }), limits)));
    }
  } catch (error) {
    if (error instanceof FactoryEmulatorDurationError) return { invalidDurationMs: error.durationMs };
    throw error;
  }
  return { samples };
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

/** A stuck or stopped run ends early, so its times and totals would flatter a mean. */
export function isAveraged({ status }: RunSample): boolean {
  return status === "finished" || status === "horizon";
}

/** The finished Work of all types, and its mean lead time. */
export function finishedWork({ workTypes }: RunSample): { count: number; leadTimeMs: number | undefined } {
  let count = 0;
  let totalMs = 0;
  for (const { finished, leadTimeMs } of workTypes) {
    count += finished;
    totalMs += finished * leadTimeMs.mean;
  }
  return { count, leadTimeMs: count > 0 ? totalMs / count : undefined };
}
