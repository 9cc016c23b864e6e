import { deepFreeze } from "../common";
import type { FactoryEvent } from "../events";
import {
  type Batch,
  type Checkpoint,
  type CommandResult,
  checkpointOf,
  type Run,
  type Snapshot,
  snapshotsOf,
} from "../kernel";
import type { Model } from "../model";

export type RunStatus = "running" | "idle" | "finished" | "stuck" | "horizon" | "limit";

/** One accepted batch of events, and the board after it. Deeply frozen. */
export interface Step {
  /** The batch's number, from 0. A Step without events repeats the one before. */
  readonly tick: number;
  readonly virtualElapsedMs: number;
  /** Empty for a refused command, a command that changed nothing, and a limit. */
  readonly events: readonly FactoryEvent[];
  readonly status: RunStatus;
  readonly command?: CommandResult;
  readonly snapshot: Snapshot;
  /** The snapshot as JSON, to pass as `from`. */
  checkpoint(): Checkpoint;
}

const NO_EVENTS: readonly never[] = Object.freeze([]);

class LazyStep implements Step {
  /** An own property, so that copies of a Step have it too. */
  static readonly #EVENTS: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyStep) {
      return this.#batch?.events ?? NO_EVENTS;
    },
  };

  readonly tick: number;
  readonly virtualElapsedMs: number;
  declare readonly events: readonly FactoryEvent[];
  declare readonly command?: CommandResult;
  readonly checkpoint: () => Checkpoint;
  readonly #batch: Batch | undefined;

  constructor(
    model: Model,
    commit: Run["latest"],
    batch: Batch | undefined,
    readonly status: RunStatus,
    readonly snapshot: Snapshot,
  ) {
    this.tick = Math.max(0, commit.counters.ticks - 1);
    this.virtualElapsedMs = commit.counters.nowMs;
    this.checkpoint = () => checkpointOf(model, commit);
    this.#batch = batch;
    Object.defineProperty(this, "events", LazyStep.#EVENTS);
    if (batch?.order.type === "command") {
      const { id, atMs } = batch.order;
      this.command = Object.freeze({ ...(id !== undefined && { id }), atMs, ...deepFreeze(batch.result) });
    }
    Object.freeze(this);
  }
}

/** Makes the Step for a run's latest commit. A Step holds nothing of the running kernel. */
export function stepsOf(run: Run): (status: RunStatus, batch?: Batch) => Step {
  let { model } = run;
  let snapshotOf = snapshotsOf(model);
  return (status, batch) => {
    if (run.model !== model) {
      model = run.model;
      snapshotOf = snapshotsOf(model);
    }
    return new LazyStep(model, run.latest, batch, status, snapshotOf(run.latest));
  };
}
