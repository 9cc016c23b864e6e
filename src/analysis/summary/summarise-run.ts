import type { Observable } from "rxjs";
import { type Metrics, MetricsFold } from "../../../operators";
import { known } from "../../common";
import { FactoryEmulatorExecutionPausedError, type Snapshot } from "../../kernel";
import type { Model } from "../../model";
import { type EmulateOptions, readInputs, type Step, streamOf } from "../../run";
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
async function follow(steps$: Observable<Step>, model: Model): Promise<Followed> {
  const fold = new MetricsFold(model.net);
  const failures = new FailureCauses();
  let last: Step | undefined;
  let limit: FactoryEmulatorExecutionPausedError | undefined;
  try {
    await steps$.forEach((step) => {
      last = step;
      for (const event of step.events) {
        fold.add(event);
        failures.add(event);
      }
    });
  } catch (error) {
    if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
    // A copy, since the original's stack trace holds the kernel.
    limit = new FactoryEmulatorExecutionPausedError(error.diagnostic, error.workstations);
  }
  return { last: known(last), metrics: fold.read(), failures: failures.read(), limit };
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
  const { last, metrics, failures, limit } = await follow(streamOf(model, undefined, options), model);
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
