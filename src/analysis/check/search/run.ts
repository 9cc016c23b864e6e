import { VirtualTimeScheduler } from "rxjs";
import { known } from "../../../common";
import { FactoryEmulatorExecutionPausedError, type Limits } from "../../../kernel";
import type { Model, ScenarioV2 } from "../../../model";
import { type Step, streamOf } from "../../../run";
import type { Ending, RunEnd } from "../../summary/summary";
import { Trace } from "./trace";

export interface TracedRun extends RunEnd {
  readonly scenario: ScenarioV2;
  readonly model: Model;
  readonly trace: Trace;
}

/** Runs to the end at once. A limit is an ending like any other. */
export function tracedRun(base: Model, scenario: ScenarioV2, limits: Limits): TracedRun {
  const model = base.under(scenario);
  const scheduler = new VirtualTimeScheduler();
  const trace = new Trace(base.net);
  const steps: { last?: Step; error?: unknown } = {};
  streamOf(model, undefined, {
    scheduler,
    limits,
    sink: (events) => {
      for (const event of events) trace.add(event);
    },
  }).subscribe({
    next: (step) => {
      steps.last = step;
    },
    error: (error: unknown) => {
      steps.error = error;
    },
  });
  scheduler.flush();
  if (steps.error !== undefined && !(steps.error instanceof FactoryEmulatorExecutionPausedError)) throw steps.error;
  const { status, snapshot } = known(steps.last);
  return { status: status as Ending, snapshot, scenario, model, trace };
}
