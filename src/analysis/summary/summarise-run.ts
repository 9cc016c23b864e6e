import { type Metrics, MetricsFold } from "../../../operators";
import { FactoryEmulatorExecutionPausedError, openRun, type Snapshot } from "../../kernel";
import type { Model } from "../../model";
import { batchesOf, type EmulateOptions, readInputs, type Step, stepsOf } from "../../run";
import { type FailureCause, FailureCauses } from "./failure-causes";
import { checkLoad } from "./load";
import { type Ending, type Summary, strandedWork, summarise } from "./summary";

export type SummaryOptions = Pick<EmulateOptions, "factory" | "scenario" | "limits" | "sink">;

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

interface Followed extends Pick<RunReport, "failures" | "limit"> {
  readonly last: Step;
  readonly metrics: Metrics;
}

/** A function of its own, so that the kernel and the fold are let go before the board is explained. */
async function follow(model: Model, { limits, sink }: Pick<SummaryOptions, "limits" | "sink">): Promise<Followed> {
  const fold = new MetricsFold(model.net);
  const failures = new FailureCauses(model.net);
  const run = openRun(model, { limits, sink });
  let limit: FactoryEmulatorExecutionPausedError | undefined;
  try {
    await batchesOf(run).forEach(({ changes, commit, eventCount }) => {
      fold.add(changes, commit.counters.nowMs, eventCount);
      failures.add(changes);
    });
  } catch (error) {
    if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
    // A copy, since the original's stack trace holds the kernel.
    limit = new FactoryEmulatorExecutionPausedError(error.diagnostic, error.workstations);
  }
  return { last: stepsOf(run)(limit ? "limit" : run.ending), metrics: fold.read(), failures: failures.read(), limit };
}

/**
 * Runs a Factory to its end, as fast as `sink` allows. A limit is an ending like any other, not a rejection.
 * @throws FactoryEmulatorConfigurationError for bad input, and whatever the sink throws.
 */
export async function summariseRun(options: SummaryOptions): Promise<RunReport> {
  return summariseModel(readInputs(options).model, options);
}

export async function summariseModel(
  model: Model,
  options: Pick<SummaryOptions, "limits" | "sink">,
): Promise<RunReport> {
  checkLoad(model.script, options.limits);
  const { last, metrics, failures, limit } = await follow(model, options);
  const { status, snapshot } = last;
  const end = { status: status as Ending, snapshot };
  const stranded = strandedWork(model, end);
  return {
    summary: summarise(model, end, metrics, stranded.size),
    snapshot,
    stranded,
    failures,
    limit,
  };
}
