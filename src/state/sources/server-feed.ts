import { asyncScheduler, defer, retry, Subscription, throwError, timer } from "rxjs";
import { groupedSteps, type ReplayStep } from "../../../operators";
import { ConnectionError, type Endpoint, type Signal, signalsOf } from "../../connect";
import { EventClock, type FactoryEvent } from "../../events";
import { snapshotOf } from "../history/event-step";
import { Tape } from "../history/tape";
import type { PlayerSource } from "../types";

/** Events come one at a time, and are shown together. */
const GATHER_MS = 15;
/** A server that does not say how long its history is has sent it once it falls silent. */
const SILENCE_MS = 200;

/** What has come of one run. */
class Received {
  tape = new Tape<ReplayStep>();
  readonly clock = new EventClock();
  readonly unfiled: FactoryEvent[] = [];
  generation: string | undefined;
  nextSequence = 0;
  /** How many events of the history have yet to come. Undefined until the server says, or if it never does. */
  owed: number | undefined;
  /** Whether the history has come, once. */
  isCaughtUp = false;
  /** Past 0 if the server had dropped the events between the opening ones and this. */
  firstSequence: number | undefined;
  hasEnded = false;
}

/** A server's events on a tape. A reset starts another. */
export class ServerFeed {
  run = new Received();
  resets = 0;
  isHosted = false;
  connection: PlayerSource["connection"] = "connecting";
  /** Set once the connection has ended for good. */
  failure: Error | undefined;
  readonly #subscription = new Subscription();
  #filing: Subscription | undefined;
  #silence: Subscription | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly keepEvents: number,
    private readonly onChange: () => void,
  ) {}

  start(): void {
    const onReset = (error: unknown): ReturnType<typeof timer> => {
      if (!(error instanceof ConnectionError && error.code === "reset")) return throwError(() => error);
      this.run = new Received();
      this.resets++;
      this.onChange();
      return timer(0);
    };
    const signals$ = defer(() => signalsOf(this.endpoint)).pipe(retry({ delay: onReset }));
    this.#subscription.add(
      signals$.subscribe({ next: (signal) => this.#take(signal), error: (error) => this.#fail(error) }),
    );
  }

  stop(): void {
    for (const subscription of [this.#subscription, this.#filing, this.#silence]) subscription?.unsubscribe();
  }

  #take(signal: Signal): void {
    const { run } = this;
    if (signal.type === "event") {
      run.unfiled.push(signal.event);
      if (run.owed) run.owed--;
    } else if (signal.type === "open") {
      this.connection = "open";
      run.generation = signal.generation;
      run.owed = signal.retained;
      run.firstSequence ??= signal.firstSequence;
      this.isHosted = signal.firstSequence === undefined;
    } else this.connection = "unreachable";
    if (this.#filing?.closed !== false) this.#filing = asyncScheduler.schedule(() => this.#file(), GATHER_MS);
  }

  #file(): void {
    const { run } = this;
    this.#filing = undefined;
    if (run.tape.eventCount > this.keepEvents) {
      const { tape } = run;
      run.tape = tape.newerHalf((index) => snapshotOf(tape, index, () => []));
    }
    const events = run.unfiled.splice(0);
    for (const step of groupedSteps({ events }, run.clock, run.tape.step(run.tape.last)?.tick)) run.tape.push(step);
    run.nextSequence = (events.at(-1)?.context.sequence ?? run.nextSequence - 1) + 1;
    run.hasEnded ||= events.some(({ type }) => type === "SESSION_COMPLETED" || type === "RUN_RESPONSE");
    run.isCaughtUp ||= run.owed === 0;
    if (run.isCaughtUp) run.nextSequence = Math.max(run.nextSequence, run.firstSequence ?? 0);
    this.#silence?.unsubscribe();
    if (run.owed === undefined && !run.isCaughtUp && this.connection === "open") {
      this.#silence = asyncScheduler.schedule(() => {
        run.isCaughtUp = true;
        this.onChange();
      }, SILENCE_MS);
    }
    this.onChange();
  }

  #fail(error: ConnectionError): void {
    this.failure = error;
    this.connection = error.code === "needs-token" || error.code === "wrong-token" ? error.code : "refused";
    this.onChange();
  }
}
