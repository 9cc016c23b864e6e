import { type RetryConfig, Subject, type Subscription } from "rxjs";
import type { WriteFunction } from "../../../operators";
import { known } from "../../common";
import {
  type Accepted,
  type Changes,
  Kernel,
  LedgerSnapshot,
  type Order,
  pipeline,
  type StoredState,
  Views,
} from "../../kernel";
import type { Settings } from "./options";
import type { Moment } from "./state";

interface Connection {
  readonly kernel: Kernel;
  readonly orders: Subject<Order>;
  readonly subscription: Subscription;
}

/** A session's subscription to the kernel's pipeline, from start to reset. The host's commands are its clock. */
export class Link {
  /** Undefined until the first batch is committed. */
  moment: Moment | undefined;
  readonly #log: Changes[] = [];
  readonly #views: Views;
  #connection: Connection | undefined;
  #waiter: { resolve(accepted: Accepted): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly write: WriteFunction,
    private readonly retry: RetryConfig,
  ) {
    this.#views = new Views(settings.model);
  }

  /** A limit leaves the kernel half way through a batch, so the next use rebuilds it from the last commit. */
  get kernel(): Kernel {
    return this.#connect().kernel;
  }

  send(order: Order): Promise<Accepted> {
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
    this.#connection ??= this.#subscribe(this.moment?.commit.state() ?? this.settings.stored);
    return this.#connection;
  }

  #subscribe(stored: StoredState | undefined): Connection {
    const kernel = new Kernel(this.settings.model, this.settings.limits, stored);
    const orders = new Subject<Order>();
    const subscription = orders.pipe(pipeline(kernel, this.write, this.retry)).subscribe({
      next: (accepted) => this.#accept(accepted),
      error: (error: unknown) => {
        this.#connection = undefined;
        known(this.#waiter).reject(error);
      },
    });
    if (stored?.head.ticks) orders.next({ type: "resume", atMs: stored.head.nowMs });
    return { kernel, orders, subscription };
  }

  #accept(accepted: Accepted): void {
    const { order, changes, commit } = accepted;
    // A rebuilt kernel restates the board, which is news only to a session that starts from a checkpoint.
    if (order.type !== "resume" || !this.moment) this.#log.push(changes);
    this.moment = {
      commit,
      snapshot: new LedgerSnapshot(commit, this.#views),
      log: this.#log,
      logLength: this.#log.length,
    };
    if (order.type !== "resume") known(this.#waiter).resolve(accepted);
  }
}
