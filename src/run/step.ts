import { deepFreeze } from "../common";
import type { FactoryEvent } from "../events";
import {
  type Batch,
  type Checkpoint,
  type CommandResult,
  type Run,
  type Snapshot,
  snapshotsOf,
  writeCheckpoint,
} from "../kernel";
import type { Model, Names } from "../model";

export type RunStatus = "running" | "idle" | "finished" | "stuck" | "horizon" | "limit";

/** One accepted batch of events, and the board after it. Deeply frozen. */
export interface Step<N extends Names = Names> {
  /** The batch's number, from 0. A Step without events repeats the one before. */
  readonly tick: number;
  readonly virtualElapsedMs: number;
  /** Empty for a refused command, a command that changed nothing, and a limit. */
  readonly events: readonly FactoryEvent[];
  readonly status: RunStatus;
  readonly command?: CommandResult;
  readonly snapshot: Snapshot<N>;
  /** The snapshot as JSON, to pass as `from`. */
  checkpoint(): Checkpoint;
}

const NO_EVENTS: readonly never[] = Object.freeze([]);

class LazyStep implements Step {
  /** Own properties, so that copies of a Step have them too, such as a worker posts. */
  static readonly #EVENTS: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyStep) {
      return this.#batch?.events ?? NO_EVENTS;
    },
  };
  static readonly #SNAPSHOT: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyStep) {
      this.#snapshot ??= this.#snapshotOf(this.#commit);
      return this.#snapshot;
    },
  };

  readonly tick: number;
  readonly virtualElapsedMs: number;
  declare readonly events: readonly FactoryEvent[];
  declare readonly command?: CommandResult;
  declare readonly snapshot: Snapshot;
  readonly #model: Model;
  readonly #commit: Run["latest"];
  readonly #snapshotOf: ReturnType<typeof snapshotsOf>;
  #snapshot: Snapshot | undefined;
  readonly #batch: Batch | undefined;

  constructor(
    model: Model,
    commit: Run["latest"],
    batch: Batch | undefined,
    readonly status: RunStatus,
    snapshotOf: ReturnType<typeof snapshotsOf>,
  ) {
    this.tick = Math.max(0, commit.counters.ticks - 1);
    this.virtualElapsedMs = commit.counters.nowMs;
    this.#model = model;
    this.#commit = commit;
    this.#snapshotOf = snapshotOf;
    this.#batch = batch;
    Object.defineProperty(this, "events", LazyStep.#EVENTS);
    Object.defineProperty(this, "snapshot", LazyStep.#SNAPSHOT);
    if (batch?.order.type === "command") {
      const { id, atMs } = batch.order;
      this.command = Object.freeze({ ...(id !== undefined && { id }), atMs, ...deepFreeze(batch.result) });
    }
    Object.freeze(this);
  }

  /** It needs no `this`, and is no own property, as a function cannot be cloned. */
  get checkpoint(): () => Checkpoint {
    return () => writeCheckpoint(this.#model, this.#commit);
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
    return new LazyStep(model, run.latest, batch, status, snapshotOf);
  };
}
