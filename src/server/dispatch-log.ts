import { type FactoryEvent, factoryIn } from "../events";
import type { RunningDispatch } from "../kernel";
import type { FactoryDefinition } from "../model";
import type { EventLog } from "./event-log";
import type { ShownWorker, WorkerBook } from "./worker-book";

type Response = FactoryEvent<"DISPATCH_RESPONSE">["payload"];

export interface DispatchRow {
  readonly id: string;
  readonly workstation: string;
  readonly workIds: readonly string[];
  readonly worker: ShownWorker;
  /** Absent while it runs. A logical move's has no `completionId`. */
  readonly end?: Pick<
    Response,
    "outcome" | "completionId" | "durationMillis" | "usage" | "failureDetail" | "providerFailure"
  >;
}

const MAY_MATTER = /"type":"(DISPATCH_RESPONSE|FACTORY_CHANGE)"/;

export function usageOf({ usage, metrics }: Response): Response["usage"] {
  return usage ?? (metrics?.cost === undefined ? undefined : { costUsd: metrics.cost });
}

/** The dispatches that have ended in the history. It reads events only when asked, so it costs other clients nothing. */
export class DispatchLog {
  readonly #ended = new Map<number, DispatchRow>();
  #factory: FactoryDefinition | undefined;
  #next = 0;

  constructor(
    private readonly history: EventLog,
    private readonly workers: WorkerBook,
  ) {}

  /** Those that have ended, in that order, and then those that run under the `present` Factory. */
  rows(present: FactoryDefinition, running: readonly RunningDispatch[]): DispatchRow[] {
    const { history } = this;
    if (this.#next === 0 || this.#next < history.start) {
      const opening = history.start === 0 && factoryIn(history.opening.map((text) => JSON.parse(text)));
      this.#factory = opening || present;
      this.#next = history.start;
    }
    for (; this.#next < history.end; this.#next++) {
      const text = history.text(this.#next) ?? "";
      if (MAY_MATTER.test(text)) this.#read(JSON.parse(text));
    }
    for (const sequence of this.#ended.keys()) {
      if (sequence >= history.start) break;
      this.#ended.delete(sequence);
    }
    const open = running.map(({ dispatchId, workstation, workIds }) => this.#row(dispatchId, workstation, workIds));
    return [...this.#ended.values(), ...open];
  }

  #read(event: FactoryEvent): void {
    const factory = factoryIn([event]);
    if (factory) this.#factory = factory;
    if (event.type !== "DISPATCH_RESPONSE") return;
    const { dispatchId, workIds = [], traceIds, sequence } = event.context;
    // A state that an earlier release stored has logical moves without an id.
    if (dispatchId === undefined) return;
    const { transitionId, outcome, completionId, durationMillis, failureDetail, providerFailure } = event.payload;
    const usage = usageOf(event.payload);
    const end = { outcome, completionId, durationMillis, usage, failureDetail, providerFailure };
    this.#ended.set(sequence, { ...this.#row(dispatchId, transitionId, workIds, traceIds), end });
  }

  #row(id: string, workstation: string, workIds: readonly string[], traceIds?: readonly string[]): DispatchRow {
    const worker = this.#factory ? this.workers.workerOf(this.#factory, workstation, { workIds, traceIds }) : {};
    return { id, workstation, workIds, worker };
  }
}
