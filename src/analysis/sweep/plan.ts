import { FactoryEmulatorConfigurationError, type Issue, type Path, parseSpan } from "../../common";
import { type AnyScenario, isFixed, outcomesOf, type ScenarioOutcome } from "../../model";
import type { RunRow, Targets } from "./run-row";
import { inThreadRunner, type SweepRunner } from "./task";

export const DEFAULT_RUNS = 100;
export const MAX_TOTAL_RUNS = 10_000_000;

/** What every analysis over many seeds takes. */
export interface PlanOptions {
  /** Seeds. Default: 100, or 1 if the scenario has no draws. */
  runs?: number | undefined;
  /** A span from the start. Gives `withinDeadline`. */
  deadline?: number | string | undefined;
  /** Gives `withinBudget`. */
  budget?: number | undefined;
  /** A span at the start that lead times, the failed share and utilization leave out. */
  warmUp?: number | string | undefined;
  /** Default: this thread. `createThreadRunner` in `factory-emulator/node` gives one with worker threads. */
  runner?: SweepRunner | undefined;
  /** Called after each run. A sweep's `totalRuns` grows as it comes to try its bottlenecks. */
  onProgress?: ((progress: { doneRuns: number; totalRuns: number }) => void) | undefined;
  /** Called with each run, in an order that no runner changes. A promise is waited for. */
  onRun?: ((row: RunRow) => unknown) | undefined;
  /** Ends the analysis, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Checked `PlanOptions`. */
export interface Plan extends Targets, Pick<PlanOptions, "onProgress" | "onRun" | "signal"> {
  readonly runs: number;
  readonly hasDraws: boolean;
  readonly warmUpMs: number;
  readonly runner: SweepRunner;
}

/** Gathers what is wrong with the options, so that all of it is told at once. */
export class Refusals {
  readonly #issues: Issue[] = [];

  add(path: Path, message: string): void {
    this.#issues.push({ code: "invalid_sweep", path, message });
  }

  throwIfAny(): void {
    if (this.#issues.length > 0) throw new FactoryEmulatorConfigurationError(this.#issues);
  }
}

export function isWhole(value: unknown, least: number): value is number {
  return Number.isSafeInteger(value) && Number(value) >= least;
}

function isDrawn({ duration = 0, tokens = {}, spawn, submit }: ScenarioOutcome): boolean {
  const items = [spawn, submit].flatMap((batch) => batch?.works ?? []);
  return ![duration, ...Object.values(tokens)].every(isFixed) || items.some(({ count }) => typeof count === "object");
}

/** Whether the seed can make any difference. */
export function hasDraws(scenario: AnyScenario): boolean {
  const { rules = [], arrivals = [], policy } = scenario;
  return (
    policy === "shuffled-ties" ||
    rules.some(({ choices = [] }) => choices.filter(({ weight }) => weight !== 0).length > 1) ||
    outcomesOf(scenario).some(([, outcome]) => isDrawn(outcome)) ||
    arrivals.some((arrival) => "every" in arrival && !isFixed(arrival.every))
  );
}

interface PlanSubject {
  readonly hasDraws: boolean;
  /** How many runs each seed takes. */
  readonly runsPerSeed?: number;
  /** The earliest `until`. */
  readonly untilMs?: number | undefined;
}

/** @throws FactoryEmulatorConfigurationError for bad options, and for what `refusals` already holds. */
export function readPlan(options: PlanOptions, subject: PlanSubject, refusals = new Refusals()): Plan {
  const { hasDraws, runsPerSeed = 1, untilMs = Infinity } = subject;
  const { runs = hasDraws ? DEFAULT_RUNS : 1, budget, onProgress, onRun, signal } = options;
  const { runner = inThreadRunner(signal) } = options;
  const [deadlineMs, warmUpMs = 0] = (["deadline", "warmUp"] as const).map((key) => {
    const ms = parseSpan(options[key]);
    if (ms === undefined && options[key] !== undefined) refusals.add([key], "Must be a span, such as 90m, 8h or 5d.");
    return ms;
  });
  if (warmUpMs > 0 && warmUpMs >= untilMs) refusals.add(["warmUp"], "Must be shorter than until, or nothing is left.");
  if (budget !== undefined && !(Number.isFinite(budget) && budget >= 0)) {
    refusals.add(["budget"], "Must be a number of at least 0.");
  }
  if (!isWhole(runs, 1)) refusals.add(["runs"], "Must be a whole number of at least 1.");
  else if (runs * runsPerSeed > MAX_TOTAL_RUNS) {
    refusals.add(["runs"], `That is ${runs * runsPerSeed} runs in all, and the limit is ${MAX_TOTAL_RUNS}.`);
  }
  if (typeof runner?.run !== "function" || !isWhole(runner.jobs, 1)) {
    refusals.add(["runner"], "Must have a run function, and jobs that is a whole number of at least 1.");
  }
  refusals.throwIfAny();
  signal?.throwIfAborted();
  return { runs, hasDraws, deadlineMs, budget, warmUpMs, runner, onProgress, onRun, signal };
}

export interface Progress {
  (): void;
  /** Adds runs of which only the earlier ones could tell. */
  expect(moreRuns: number): void;
}

/** A function to call after each run. It tells the host, and throws if the host has had enough. */
export function progressOf({ onProgress, signal }: Plan, totalRuns: number): Progress {
  let doneRuns = 0;
  function afterRun(): void {
    doneRuns++;
    onProgress?.({ doneRuns, totalRuns });
    signal?.throwIfAborted();
  }
  afterRun.expect = (moreRuns: number): void => {
    totalRuns += moreRuns;
  };
  return afterRun;
}
