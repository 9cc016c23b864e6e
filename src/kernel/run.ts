import { Observable, type Observer, type OperatorFunction, type RetryConfig, type Subscription } from "rxjs";
import type { Sink } from "../../operators";
import { type Policy, policyWithId } from "../../schedulers";
import { known } from "../common";
import type { Model, Variation } from "../model";
import type { Batch } from "./batch";
import type { Blockage } from "./blockage";
import { blockagesOf } from "./blocked";
import type { Commit } from "./ledger/commit";
import { Ledger } from "./ledger/ledger";
import type { RunState } from "./ledger/rows";
import { pipeline } from "./pipeline";
import { policyIdUnder, scenarioPolicy } from "./policy-id";
import type { Order } from "./stages/turn";
import { World, type WorldOptions } from "./world";

export interface RunOptions extends Variation, WorldOptions {
  /** A board to go on from, in place of the scenario's start. */
  readonly from?: RunState | undefined;
  /** Default: that of `from`, or else the scenario's. */
  readonly policy?: Policy | undefined;
  /** Each batch is committed once this has accepted it. */
  readonly sink?: Sink | undefined;
  readonly retry?: RetryConfig | undefined;
}

/** One run: a subscription to the pipeline, which takes one order at a time. After an error it takes no more. */
export class Run {
  #world: World;
  readonly #ledger: Ledger;
  readonly #subscription: Subscription;
  #orders!: Observer<Order>;
  #reader: Observer<Batch> | undefined;
  #judged: { commit: Commit; ending: "finished" | "stuck" | undefined } | undefined;
  /** Whether the board that it was opened from left the breaker and the cascade nothing to do. */
  readonly wasSettled: boolean = true;

  constructor(
    model: Model,
    readonly policy: Policy,
    private readonly options: RunOptions,
  ) {
    const { from, sink, retry } = options;
    this.#world = new World(model, from, policy, options);
    this.#ledger = new Ledger(this.#world.counters, policyIdUnder(model, policy));
    this.#subscription = new Observable<Order>((orders) => {
      this.#orders = orders;
    })
      .pipe(pipeline(this.#world, this.#ledger, policy, sink, retry))
      .subscribe({
        next: (batch) => {
          this.#world = this.#world.successor ?? this.#world;
          this.#reader?.next(batch);
        },
        error: (error: unknown) => this.#reader?.error(error),
        complete: () => this.#reader?.complete(),
      });
    if (from) this.wasSettled = this.take({ type: "resume", atMs: from.counters.nowMs }).eventCount === 0;
  }

  /** That of the last accepted batch: a command may replace it. */
  get model(): Model {
    return this.#world.model;
  }

  /** The last accepted batch's ledger; before the first, an empty one. */
  get latest(): Commit {
    return this.#ledger.latest;
  }

  /** When the next step is due, whatever the scenario's `until`; Infinity if nothing more can happen. */
  get nextStepMs(): number {
    return this.#ledger.nextStepMs;
  }

  /** How `endWhen` ends it, if it does. That is judged when an instant is quiet, since its next step may take finished Work on. */
  get backlogEnding(): "finished" | "stuck" | undefined {
    const { backlog, counters } = this.#world;
    if (!backlog || this.nextStepMs <= counters.nowMs || counters.ticks === 0) return undefined;
    if (this.#judged?.commit !== this.latest) {
      this.#judged = { commit: this.latest, ending: backlog.endingAt(counters.nowMs, this.nextStepMs, this) };
    }
    return this.#judged.ending;
  }

  /** How it ends if it is closed now. */
  get ending(): "finished" | "stuck" | "horizon" {
    const { model, board, approvals, facts } = this.#world;
    const { backlogEnding } = this;
    if (backlogEnding) return facts.unroutable.size > 0 ? "stuck" : backlogEnding;
    if (this.nextStepMs !== Infinity) return "horizon";
    const hasLeftovers = model.net.places.some(
      (place) => !place.isFinished && !model.script.parked.has(place.id) && board.countIn(place) > 0,
    );
    return hasLeftovers || approvals.size > 0 || facts.unroutable.size > 0 ? "stuck" : "finished";
  }

  /** The pipeline as an operator, to be subscribed to once. Its end closes the sink, and unsubscribing aborts it. */
  readonly batchesFor: OperatorFunction<Order, Batch> = (orders$) =>
    new Observable((reader) => {
      this.#reader = reader;
      reader.add(this.#subscription);
      return orders$.subscribe(this.#orders);
    });

  /** Carries out an order at once, which needs a sink that answers at once, or none. */
  take(order: Order): Batch {
    let outcome: { batch: Batch } | { error: unknown } | undefined;
    this.#reader = {
      next: (batch) => {
        outcome = { batch };
      },
      error: (error: unknown) => {
        outcome = { error };
      },
      complete() {},
    };
    this.#orders.next(order);
    const taken = known(outcome);
    if ("error" in taken) throw taken.error;
    return taken.batch;
  }

  /** The board as it stands between two orders. It costs a step for each row, and makes no snapshot. */
  state(): RunState {
    return { ...this.#world.state(), policyId: this.latest.policyId };
  }

  /** Another run that goes on from here, with no sink. The two share their rows, and neither affects the other. */
  branch(): Run {
    const { limits, keepsRows } = this.options;
    return openRun(this.model, { from: this.state(), policy: this.policy, limits, keepsRows });
  }

  /** Why each unfinished Work waits, between two orders. */
  blockages(): readonly Blockage[] {
    return blockagesOf(this.#world);
  }

  /** Throws if a request of this many Work is too large. */
  checkRequestSize(workCount: number): void {
    const { watch } = this.#world;
    watch.enforce(watch.limits.synchronousWorkItems, workCount);
  }
}

/** The only way to make a run. One without `from` waits for the order to start. */
export function openRun(compiled: Model, options: RunOptions = {}): Run {
  const varied = compiled.varied(options);
  const model = options.from?.facts.capacities.length ? varied.resized(options.from.facts.capacities) : varied;
  const policyId = options.from?.policyId;
  const policy = options.policy ?? (policyId === undefined ? scenarioPolicy(model) : known(policyWithId(policyId)));
  return new Run(model, policy, options);
}
