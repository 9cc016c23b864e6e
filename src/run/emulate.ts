import {
  catchError,
  concat,
  defer,
  isObservable,
  map,
  type Observable,
  of,
  type RetryConfig,
  type SchedulerLike,
  throwError,
} from "rxjs";
import { abortSink, type Sink } from "../../operators";
import type { Policy } from "../../schedulers";
import { type FactoryEmulatorConfigurationDiagnostic, FactoryEmulatorConfigurationError } from "../common";
import {
  type Checkpoint,
  type Command,
  FactoryEmulatorExecutionPausedError,
  type Limits,
  limitIssues,
  openRun,
  type RunState,
  readCheckpoint,
} from "../kernel";
import { type FactoryInput, type Model, type NamesOf, readModel, type Scenario, type Typed } from "../model";
import { scenarioOf } from "./default-scenario";
import { type Step, stepsOf } from "./step";
import { batchesOf, StreamAgenda } from "./stream-agenda";

export interface EmulateOptions {
  factory: FactoryInput;
  /** Default: every dispatch is accepted after 1 minute and, without `commands$`, one Work is made up. */
  scenario?: Scenario | undefined;
  /** One of its milliseconds is one virtual millisecond. Default: an `InstantScheduler`. */
  scheduler?: SchedulerLike | undefined;
  /** The one point of backpressure: the run goes on only once the sink has accepted a batch. */
  sink?: Sink | undefined;
  /** Rewrites a batch that the sink refused. Without it the stream errors with the sink's error. */
  retry?: RetryConfig | undefined;
  /** The run stays open until this completes, or until the scenario's `until`. */
  commands$?: Observable<Command> | undefined;
  limits?: Limits | undefined;
  /** Which Work goes first. Default: the checkpoint's policy, or else the scenario's. */
  policy?: Policy | undefined;
  /** Goes on from a checkpoint of a run with the same Factory and scenario. */
  from?: Checkpoint | undefined;
}

function optionIssues({
  sink,
  scheduler,
  commands$,
  limits,
  policy,
}: EmulateOptions): FactoryEmulatorConfigurationDiagnostic[] {
  const issues = limitIssues(limits);
  if (sink !== undefined && typeof sink !== "function" && typeof sink?.write !== "function") {
    issues.push({
      code: "invalid_sink",
      path: ["sink"],
      message: "Must be a function, or an object with a write function.",
    });
  }
  if (scheduler !== undefined && typeof scheduler?.schedule !== "function") {
    issues.push({ code: "invalid_scheduler", path: ["scheduler"], message: "Must be an RxJS scheduler." });
  }
  if (commands$ !== undefined && !isObservable(commands$)) {
    issues.push({ code: "invalid_commands", path: ["commands$"], message: "Must be an Observable of commands." });
  }
  if (policy !== undefined && typeof policy !== "function") {
    issues.push({ code: "invalid_policy", path: ["policy"], message: "Must be a function that ranks Work." });
  }
  return issues;
}

/**
 * The Model, and the board that a run of it goes on from.
 * @throws FactoryEmulatorConfigurationError with every problem of the options.
 */
export function readInputs(options: EmulateOptions): { model: Model; from: RunState | undefined } {
  const scenario = scenarioOf(options.factory, options.scenario, Boolean(options.commands$));
  const { model, factoryIssues, scenarioIssues } = readModel(options.factory, scenario, options.from);
  const policy = typeof options.policy === "function" ? options.policy : undefined;
  const resumed = model && options.from !== undefined ? readCheckpoint(options.from, model, policy) : undefined;
  const issues = [...factoryIssues, ...scenarioIssues, ...optionIssues(options), ...(resumed?.issues ?? [])];
  if (model && issues.length === 0) return { model, from: resumed?.state };
  abortSink(options.sink);
  throw new FactoryEmulatorConfigurationError(issues);
}

function streamOf(
  model: Model,
  from: RunState | undefined,
  options: Omit<EmulateOptions, "factory">,
): Observable<Step> {
  const { policy, limits, sink, retry, scheduler, commands$ } = options;
  const run = openRun(model, { from, policy, limits, sink, retry });
  const agenda = new StreamAgenda(run, commands$);
  const stepOf = stepsOf(run);
  return batchesOf(run, scheduler, agenda).pipe(
    map((batch) => stepOf(batch.order.type === "close" ? run.ending : agenda.isIdle ? "idle" : "running", batch)),
    catchError((error: unknown) => {
      const failure$ = throwError(() => error);
      return error instanceof FactoryEmulatorExecutionPausedError ? concat(of(stepOf("limit")), failure$) : failure$;
    }),
  );
}

/**
 * Runs a Factory in virtual time, and emits a Step for each batch of events that the sink accepted. It is cold: each
 * subscription is a run of its own, with the same bytes, and unsubscribing stops it.
 *
 * ```text
 * (sr) 96ms (dc|)    s: start and Work    r: dispatch    d: its response, after 100 ms    c: SESSION_COMPLETED
 * ```
 *
 * A limit gives a last Step with the status `limit`, and then a `FactoryEmulatorExecutionPausedError`.
 * @throws FactoryEmulatorConfigurationError at once, with every problem of the inputs.
 */
export function emulate<Factory extends FactoryInput, const Given = Scenario>(
  options: Typed<EmulateOptions, Factory, Given>,
): Observable<Step<NamesOf<Factory>>>;
export function emulate(options: EmulateOptions): Observable<Step> {
  const given = { ...options };
  const { model, from } = readInputs(given);
  return defer(() => streamOf(model, from, given));
}
