import { at, FactoryEmulatorConfigurationError } from "../../common";
import type { Assumption } from "../summary/assumptions";
import { AdviceTally, type SweepAdvice } from "./advice";
import { Caveats, type SweepNote } from "./caveats";
import { type DesignOptions, designSweep } from "./design";
import { PointTally, type SweepPoint } from "./point-tally";
import { samplesInOrder } from "./samples";
import { inThreadRunner, type RunSample, type SweepRunner } from "./task";

export interface SweepOptions extends DesignOptions {
  /** Default: this thread. `createThreadRunner` in `factory-emulator/node` gives one with worker threads. */
  runner?: SweepRunner | undefined;
  /** Called after each run. */
  onProgress?: ((progress: { doneRuns: number; totalRuns: number }) => void) | undefined;
  /** Ends the sweep, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** What `factory-emulator sweep --json` prints. */
export interface SweepResult {
  readonly points: readonly SweepPoint[];
  /** For each pool with two or more capacities. Empty if no run at the largest point could be averaged. */
  readonly advice: readonly SweepAdvice[];
  readonly notes: readonly SweepNote[];
  readonly assumptions: readonly Assumption[];
}

function checkRunner(runner: SweepRunner): void {
  if (typeof runner?.run === "function" && Number.isSafeInteger(runner.jobs) && runner.jobs >= 1) return;
  const message = "Must have a run function, and jobs that is a whole number of at least 1.";
  throw new FactoryEmulatorConfigurationError([{ code: "invalid_sweep", path: ["runner"], message }]);
}

/**
 * Runs a scenario under many seeds at each combination of pool capacities, with the same seeds at every one. The result
 * is the same for any runner, and memory does not grow with `runs`.
 * @throws FactoryEmulatorConfigurationError for bad input, before any run.
 */
export async function sweep(options: SweepOptions): Promise<SweepResult> {
  const { signal, onProgress, runner = inThreadRunner(signal) } = options;
  const design = designSweep(options);
  checkRunner(runner);
  signal?.throwIfAborted();
  const { model, points, axes, runs } = design;
  const tallies = points.map((capacities) => new PointTally(capacities, model.varied({ capacities }).net));
  const advisers = axes.filter(({ capacities }) => capacities.length > 1).map((axis) => new AdviceTally(axis, design));
  const caveats = new Caveats(model);

  let doneRuns = 0;
  let ofSeed: RunSample[] = [];
  for await (const sample of samplesInOrder(design, runner, signal)) {
    at(tallies, ofSeed.length).add(sample);
    caveats.add(sample);
    if (ofSeed.push(sample) === points.length) {
      for (const adviser of advisers) adviser.add(ofSeed);
      ofSeed = [];
    }
    doneRuns++;
    onProgress?.({ doneRuns, totalRuns: points.length * runs });
    signal?.throwIfAborted();
  }

  const read = tallies.map((tally) => tally.read(design.hasDraws));
  const last = points.length - 1;
  const varies = tallies.some((tally) => tally.varies);
  return {
    points: read,
    advice: at(read, last).averagedRuns > 0 ? advisers.map((adviser) => adviser.read(at(tallies, last).pools)) : [],
    notes: caveats.notes(design, read, varies),
    assumptions: caveats.assumptions(),
  };
}
