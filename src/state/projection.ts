import { type OperatorFunction, Subject, Subscription } from "rxjs";
import { isGauge, offerClock } from "../../operators";
import type { Step } from "../run";
import { stepOf } from "./history/event-step";
import type { Position, Source } from "./sources/source";

/** One subscription of the operator, from the start of the history. */
class Pass<Value> {
  readonly steps = new Subject<Step>();
  readonly clock = new Subject<number>();
  readonly subscription = new Subscription();
  /** The value after each Step, from `first` on. Dropped once one is seen that could change, or that came late. */
  values: (Value | undefined)[] | undefined = [];
  latest: Value | undefined;
  followsClock = false;
  isFinished = false;
  clockMs = -1;
  /** The number of the last Step that it was given. */
  fed: number;

  constructor(
    readonly generation: number,
    public first: number,
  ) {
    this.fed = first;
  }
}

/** An operator's value at the position. Going back is a look-up if its values are frozen, and else a new pass. */
export class Projection<Value> {
  value: Value | undefined;
  failure: { readonly error: unknown } | undefined;
  #pass: Pass<Value> | undefined;
  #isFeeding = false;

  /** `onLateValue` hears of an operator that has emitted in its own time. */
  constructor(
    private readonly operator: OperatorFunction<Step, Value>,
    private readonly source: Source,
    private readonly onLateValue: () => void,
  ) {}

  get followsClock(): boolean {
    return this.#pass?.followsClock === true;
  }

  moveTo({ index, atMs }: Position): void {
    if (this.failure || this.#isFeeding) return;
    this.#isFeeding = true;
    const { generation, tape } = this.source;
    let pass = this.#pass;
    const isAhead = pass && (index < pass.fed || (pass.followsClock && atMs < pass.clockMs));
    const canGoBack = pass?.followsClock ? isGauge(this.operator) : pass?.values !== undefined;
    if (pass?.generation !== generation || pass.fed < tape.first - 1 || (isAhead && !canGoBack)) pass = this.#begin();
    pass.values?.splice(0, tape.first - 1 - pass.first);
    pass.first = Math.max(pass.first, tape.first - 1);
    const fedBefore = pass.fed;
    while (pass.fed < index && this.source.generation === generation) {
      const step = this.source.stepAt(++pass.fed);
      if (step) pass.steps.next(step);
      pass.values?.push(pass.latest);
    }
    if (pass.followsClock && (atMs !== pass.clockMs || pass.fed > fedBefore)) pass.clock.next(atMs);
    pass.clockMs = atMs;
    this.value = index < pass.fed && !pass.followsClock ? pass.values?.[index - pass.first] : pass.latest;
    this.#isFeeding = false;
  }

  /** The run has no more Steps, which an operator such as `last` or `dispatchSpans` waits for. */
  finish(): void {
    const pass = this.#pass;
    if (!pass || pass.isFinished || this.#isFeeding) return;
    pass.isFinished = true;
    this.#isFeeding = true;
    pass.steps.complete();
    pass.values?.splice(-1, 1, pass.latest);
    this.value = pass.latest;
    this.#isFeeding = false;
  }

  stop(): void {
    this.#pass?.subscription.unsubscribe();
  }

  #begin(): Pass<Value> {
    this.stop();
    const { generation, tape } = this.source;
    const pass = new Pass<Value>(generation, tape.first - 1);
    this.#pass = pass;
    const next = (value: Value): void => {
      pass.latest = value;
      if (pass.followsClock || !this.#isFeeding || !Object.isFrozen(value)) pass.values = undefined;
      if (!this.#isFeeding) this.onLateValue();
    };
    const error = (cause: unknown): void => {
      this.failure = { error: cause };
      if (!this.#isFeeding) this.onLateValue();
    };
    pass.followsClock = offerClock(pass.clock, () =>
      pass.subscription.add(pass.steps.pipe(this.operator).subscribe({ next, error })),
    );
    // In place of the Steps that are forgotten.
    if (tape.first > 0 && tape.origin) {
      const { events } = tape.origin;
      pass.steps.next(
        stepOf({ tick: 0, virtualElapsedMs: 0, events }, "running", this.source.snapshotAt(tape.first - 1)),
      );
    }
    pass.values?.push(pass.latest);
    return pass;
  }
}
