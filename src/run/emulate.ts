import {
  catchError,
  concat,
  defer,
  EMPTY,
  filter,
  isObservable,
  map,
  type Observable,
  of,
  type RetryConfig,
  type SchedulerLike,
  throwError,
} from "rxjs";
import { abortSink, type Sink } from "../../operators";
import { drive, InstantScheduler, outlastFlush } from "../../schedulers";
import {
  deepFreeze,
  type FactoryEmulatorConfigurationDiagnostic,
  FactoryEmulatorConfigurationError,
  isObject,
} from "../common";
import {
  type Accepted,
  type Checkpoint,
  type Command,
  type CommandResult,
  Commit,
  checkpointOf,
  FactoryEmulatorExecutionPausedError,
  FIRST_HEAD,
  Kernel,
  keepCompiledCode,
  LedgerSnapshot,
  type Limits,
  limitIssues,
  pipeline,
  type RunStatus,
  readCheckpoint,
  type Snapshot,
  type Step,
  type StoredState,
  Views,
} from "../kernel";
import {
  defaultWork,
  type FactoryInput,
  type Model,
  readFactory,
  readModel,
  SCENARIO_V2,
  type Scenario,
} from "../model";
import { StreamAgenda } from "./stream-agenda";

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
  /** Goes on from a checkpoint of a run with the same Factory and scenario. */
  from?: Checkpoint | undefined;
}

const NO_EVENTS: readonly never[] = Object.freeze([]);

export function scenarioOf({ factory, scenario, commands$ }: EmulateOptions): unknown {
  if (isObject(scenario)) return { ...scenario, schemaVersion: scenario.schemaVersion ?? SCENARIO_V2 };
  if (scenario !== undefined) return scenario;
  const { shaped } = readFactory(factory);
  return { schemaVersion: SCENARIO_V2, initialSubmissions: shaped && !commands$ ? defaultWork(shaped) : undefined };
}

function optionIssues({
  sink,
  scheduler,
  commands$,
  limits,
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
  return issues;
}

export function finalStatus(kernel: Kernel, snapshot: Snapshot): RunStatus {
  const { model, approvals } = kernel.world;
  if (kernel.nextStepMs !== Infinity) return "horizon";
  const { counts } = snapshot;
  const hasLeftovers = model.net.places.some(
    ({ id, isFinished }) => !isFinished && !model.script.parked.has(id) && counts[id] !== 0,
  );
  return hasLeftovers || approvals.size > 0 || snapshot.unroutable().length > 0 ? "stuck" : "finished";
}

function commandResult({ order, result }: Accepted): CommandResult | undefined {
  if (order.type !== "command") return undefined;
  return Object.freeze({ ...(order.id !== undefined && { id: order.id }), atMs: order.atMs, ...deepFreeze(result) });
}

/** A function of its own, so that a Step's closure holds its commit and nothing of the running kernel. */
function stepOf(
  commit: Commit,
  model: Model,
  snapshot: Snapshot,
  events: Step["events"],
  status: RunStatus,
  command?: CommandResult,
): Step {
  const tick = Math.max(0, commit.head.ticks - 1);
  const step = {
    tick,
    virtualElapsedMs: commit.head.nowMs,
    events,
    status,
    snapshot,
    checkpoint: () => checkpointOf(model, commit),
  };
  return Object.freeze(command ? { ...step, command } : step);
}

function run(model: Model, options: EmulateOptions, stored: StoredState | undefined): Observable<Step> {
  const kernel = new Kernel(model, options.limits ?? {}, stored);
  const agenda = new StreamAgenda(kernel, options.commands$ ?? EMPTY);
  const views = new Views(model);
  const toStep = (accepted: Accepted): Step => {
    const { commit, order, events } = accepted;
    if (order.type === "close") keepCompiledCode(commit.head.events, emulate);
    const snapshot = new LedgerSnapshot(commit, views);
    const status = order.type === "close" ? finalStatus(kernel, snapshot) : agenda.isIdle ? "idle" : "running";
    return stepOf(commit, model, snapshot, events, status, commandResult(accepted));
  };
  const { scheduler = new InstantScheduler(), sink, retry } = options;
  return drive(agenda, scheduler, outlastFlush(scheduler, pipeline(kernel, sink, retry))).pipe(
    filter(({ order }) => order.type !== "resume"),
    map(toStep),
    catchError((error: unknown) => {
      if (!(error instanceof FactoryEmulatorExecutionPausedError)) return throwError(() => error);
      const commit = kernel.committed ?? new Commit(FIRST_HEAD, [], undefined);
      const last = stepOf(commit, model, new LedgerSnapshot(commit, views), NO_EVENTS, "limit");
      return concat(
        of(last),
        throwError(() => error),
      );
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
export function emulate(options: EmulateOptions): Observable<Step> {
  const given = { ...options };
  const { model, factoryIssues, scenarioIssues } = readModel(given.factory, scenarioOf(given), given.from);
  const resumed = model && given.from !== undefined ? readCheckpoint(given.from, model) : undefined;
  const issues = [...factoryIssues, ...scenarioIssues, ...optionIssues(given), ...(resumed?.issues ?? [])];
  if (!model || issues.length > 0) {
    abortSink(given.sink);
    throw new FactoryEmulatorConfigurationError(issues);
  }
  return defer(() => run(model, given, resumed?.state));
}
