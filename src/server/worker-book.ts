import { oncePer } from "../common";
import { LedgerSnapshot, type StateV1 } from "../kernel";
import {
  type FactoryDefinition,
  type FactoryWorker,
  fillIn,
  type Model,
  type OwnArguments,
  placeholdersIn,
  resolveArguments,
  secretNamesOf,
  storedArguments,
  takesSecret,
} from "../model";
import type { Step } from "../run";

export type ShownWorker = Pick<FactoryWorker, "type" | "model" | "modelProvider">;

/** What tells a dispatch's first input. An event's context is one. */
interface Inputs {
  readonly workIds?: readonly string[] | undefined;
  readonly traceIds?: readonly string[] | undefined;
}

const NO_ARGUMENTS: OwnArguments = {};
const hasPlaceholder = (text: string | undefined): boolean => placeholdersIn(text).length > 0;

const indexOf = oncePer(({ workstations = [], workers = [] }: FactoryDefinition) => ({
  workerNames: new Map(workstations.map(({ name, worker }) => [name, worker])),
  workers: new Map(workers.map((worker) => [worker.name, worker])),
  takesArguments:
    workstations.some(({ worker }) => hasPlaceholder(worker)) ||
    workers.some(({ model, modelProvider }) => hasPlaceholder(model) || hasPlaceholder(modelProvider)),
}));

/** Which worker and model ran a dispatch. Events do not say, and the arguments of its first input may decide. */
export class WorkerBook {
  readonly #byWork = new Map<string, OwnArguments>();
  /** For Work that had left the board before a restart: those of other Work of its trace. */
  readonly #byTrace = new Map<string, OwnArguments>();
  #ofRun: Model["scenario"]["args"];

  constructor({ scenario }: Model, stored: StateV1["works"] = []) {
    this.#ofRun = scenario.args;
    for (const { workId, traceId, args, secretArgs } of stored) {
      const own = (args ?? secretArgs) ? storedArguments(args ?? {}, secretArgs ?? []) : NO_ARGUMENTS;
      this.#byWork.set(workId, own);
      this.#byTrace.set(traceId, own);
    }
  }

  /** For each new Step. Its snapshot is read only if the Factory leaves a worker to arguments. */
  note(step: Step, factory: FactoryDefinition): void {
    if (!indexOf(factory).takesArguments) return;
    for (const { type, context } of step.events) {
      const workId = type === "DISPATCH_REQUEST" ? context.workIds?.[0] : undefined;
      if (workId === undefined) continue;
      this.#ofRun = LedgerSnapshot.modelOf(step.snapshot).scenario.args;
      this.#byWork.set(workId, LedgerSnapshot.argumentsOf(step.snapshot, workId) ?? NO_ARGUMENTS);
    }
  }

  /** A value is left out if a sensitive argument fills it in, or one that is not known. */
  workerOf(factory: FactoryDefinition, workstation: string, { workIds, traceIds }: Inputs): ShownWorker {
    const { workerNames, workers } = indexOf(factory);
    const shown = (text: string | undefined): string | undefined => {
      if (!hasPlaceholder(text)) return text || undefined;
      // A schedule's time Work, which is on no board, has none of its own.
      const isTimeWork = workIds?.[0]?.startsWith("time-") ?? true;
      const own = this.#byWork.get(workIds?.[0] ?? "") ?? this.#byTrace.get(traceIds?.[0] ?? "");
      if (!own && !isTimeWork) return undefined;
      const args = resolveArguments(factory, { ...this.#ofRun, ...own });
      const secrets = own ? secretNamesOf(own) : [];
      const isSecret = takesSecret(text, args) || placeholdersIn(text).some((name) => secrets.includes(name));
      return isSecret ? undefined : fillIn(text, args);
    };
    const { type, model, modelProvider } = workers.get(shown(workerNames.get(workstation)) ?? "") ?? {};
    return { type, model: shown(model), modelProvider: shown(modelProvider) };
  }
}
