import { type RetryConfig, Subject, type Subscription } from "rxjs";
import type { WriteFunction } from "../../../operators";
import { known } from "../../common";
import type { Change } from "../../events";
import { type Batch, type Commit, type Order, openRun, type Run, type Snapshot, snapshotsOf } from "../../kernel";
import type { Model } from "../../model";
import type { Settings } from "./options";
import type { Moment } from "./state";

interface Connection {
  readonly run: Run;
  readonly orders: Subject<Order>;
  readonly subscription: Subscription;
}

/** A session's run, from start to reset. The host's commands are its clock. */
export class Link {
  /** Undefined until the run has started. */
  moment: Moment | undefined;
  readonly #log: (readonly Change[])[] = [];
  /** That of the last commit. */
  model: Model;
  #snapshotOf: (commit: Commit) => Snapshot;
  #connection: Connection | undefined;
  #waiter: { resolve(batch: Batch): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly write: WriteFunction,
    private readonly retry: RetryConfig,
  ) {
    this.model = settings.model.resized(settings.stored?.facts.capacities ?? []);
    this.#snapshotOf = snapshotsOf(this.model);
  }

  /** A limit ends a run half way through a batch, so the next use opens another from the last commit. */
  get run(): Run {
    return this.#connect().run;
  }

  send(order: Order): Promise<Batch> {
    const { orders } = this.#connect();
    return new Promise((resolve, reject) => {
      this.#waiter = { resolve, reject };
      orders.next(order);
    });
  }

  unsubscribe(): void {
    this.#connection?.subscription.unsubscribe();
  }

  #connect(): Connection {
    if (this.#connection) return this.#connection;
    const { limits, stored } = this.settings;
    const run = openRun(this.model, {
      from: this.moment?.commit.state() ?? stored,
      limits,
      sink: this.write,
      retry: this.retry,
    });
    const orders = new Subject<Order>();
    const subscription = orders.pipe(run.batchesFor).subscribe({
      next: (batch) => {
        this.#log.push(batch.changes);
        if (run.model !== this.model) this.#snapshotOf = snapshotsOf(run.model);
        this.model = run.model;
        this.#show(batch.commit);
        known(this.#waiter).resolve(batch);
      },
      error: (error: unknown) => {
        this.#connection = undefined;
        known(this.#waiter).reject(error);
      },
    });
    if (run.latest.counters.ticks > 0) this.#show(run.latest);
    this.#connection = { run, orders, subscription };
    return this.#connection;
  }

  #show(commit: Commit): void {
    const { stored } = this.settings;
    this.moment = {
      model: this.model,
      commit,
      snapshot: this.#snapshotOf(commit),
      stored,
      log: this.#log,
      logLength: this.#log.length,
    };
  }
}
