import { VirtualTimeScheduler } from "rxjs";
import { FactoryEmulatorExecutionPausedError, type Limits, openRun } from "../../../kernel";
import type { Model, ScenarioV2 } from "../../../model";
import { batchesOf, stepsOf } from "../../../run";
import type { RunEnd } from "../../summary/summary";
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
  const run = openRun(model, { limits });
  const errors: unknown[] = [];
  batchesOf(run, scheduler).subscribe({
    next: ({ changes, commit }) => trace.add(changes, commit.counters.nowMs),
    error: (error: unknown) => errors.push(error),
  });
  scheduler.flush();
  for (const error of errors) if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
  const status = errors.length > 0 ? "limit" : run.ending;
  return { status, snapshot: stepsOf(run)(status).snapshot, scenario, model, trace };
}
