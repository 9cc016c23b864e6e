import type { Metrics } from "../../../operators";
import {
  FactoryEmulatorExecutionPausedError,
  LedgerSnapshot,
  type Limits,
  openRun,
  type RunState,
  type Snapshot,
  strandedOn,
} from "../../kernel";
import type { Model } from "../../model";
import { batchesOf, type EmulateOptions, readInputs, type Step, stepsOf } from "../../run";
import { type FailureCause, FailureCauses } from "./failure-causes";
import { checkLoad } from "./load";
import { type RunFigures, RunFold } from "./run-fold";
import { type Ending, type Summary, summarise } from "./summary";

export type SummaryOptions = Pick<EmulateOptions, "factory" | "scenario" | "limits" | "sink"> & {
  /** Called after each batch. */
  onProgress?(virtualElapsedMs: number, events: number): void;
};

/** A run's summary, and what a report needs beyond it. */
export interface RunReport {
  readonly summary: Summary;
  /** The board at the end. */
  readonly snapshot: Snapshot;
  /** The ids of the Work that `summary.work.stranded` counts. */
  readonly stranded: ReadonlySet<string>;
  /** Why dispatches failed, where their responses say. */
  readonly failures: readonly FailureCause[];
  /** Set if the status is `limit`. */
  readonly limit: FactoryEmulatorExecutionPausedError | undefined;
}

interface FigureOptions {
  readonly limits?: Limits | undefined;
  readonly warmUpMs?: number;
  /** A board to go on from, with a maker of folds that know what came before it. */
  readonly from?: RunState;
  readonly newFold?: () => RunFold;
}

interface Followed extends Pick<RunReport, "failures" | "limit"> {
  readonly last: Step;
  readonly metrics: Metrics;
}

/** A function of its own, so that the kernel and the fold are let go before the board is explained. */
async function follow(
  model: Model,
  fold: RunFold,
  { limits, sink, onProgress, from }: Omit<SummaryOptions, "factory"> & Pick<FigureOptions, "from">,
): Promise<Followed> {
  const failures = new FailureCauses(model.net);
  const run = openRun(model, { limits, sink, from });
  let limit: FactoryEmulatorExecutionPausedError | undefined;
  try {
    await batchesOf(run).forEach((batch) => {
      const { changes, commit } = batch;
      fold.add(batch);
      failures.add(changes);
      onProgress?.(commit.counters.nowMs, commit.counters.events);
    });
  } catch (error) {
    if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
    // A copy, since the original's stack trace holds the kernel.
    limit = new FactoryEmulatorExecutionPausedError(error.diagnostic, error.workstations);
  }
  return {
    last: stepsOf(run)(limit ? "limit" : run.ending),
    metrics: fold.metrics.read(),
    failures: failures.read(),
    limit,
  };
}

/**
 * Runs a Factory to its end, as fast as `sink` allows. A limit is an ending like any other, not a rejection.
 * @throws FactoryEmulatorConfigurationError for bad input, and whatever the sink throws.
 */
export async function summariseRun(options: SummaryOptions): Promise<RunReport> {
  const { model } = readInputs(options);
  checkLoad(model.script, options.limits);
  const { last, metrics, failures, limit } = await follow(model, new RunFold(model), options);
  const { status, snapshot } = last;
  const end = { status: status as Ending, snapshot };
  const stranded = strandedOn(model, status, LedgerSnapshot.boardOf(snapshot));
  return { summary: summarise(model, end, metrics, stranded.size), snapshot, stranded, failures, limit };
}

/** A run's figures alone. It makes no event and keeps no ledger, which is most of what a summary costs. */
export async function figuresOfRun(
  model: Model,
  { limits, warmUpMs, from, newFold = () => new RunFold(model, warmUpMs) }: FigureOptions,
): Promise<RunFigures> {
  const run = openRun(model, { limits, from, keepsRows: false });
  try {
    const fold = newFold();
    await batchesOf(run).forEach((batch) => {
      fold.add(batch);
    });
    return fold.figures(run.ending, run);
  } catch (error) {
    if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
    // A limit leaves a run half way through a batch, and only a ledger has the board before that.
    const fold = newFold();
    const { last } = await follow(model, fold, { limits, from });
    return fold.figures("limit", LedgerSnapshot.boardOf(last.snapshot));
  }
}
