import { defer, type Observable, Subject, type Subscription } from "rxjs";
import type { Command, CommandResult } from "../kernel";
import type { RunStatus, Step } from "../run";

/** A run at this moment, as plain JSON, so that it can cross from a page to its test. */
export interface BridgeProbe {
  /** Its name in the manifest. */
  scenario: string;
  /** 1 for the first run, and one more for each reset. */
  generation: number;
  /** Whether nothing more will happen unless the test or the page does something. */
  isQuiet: boolean;
  /** The latest Step's; `starting` before the first, and `error` if the stream failed other than by a limit. */
  status: RunStatus | "starting" | "error";
  virtualElapsedMs: number;
  /** How many events there have been. */
  events: number;
  /** Waiting Work by place. */
  counts: Readonly<Record<string, number>>;
  /** How many dispatches are running. */
  running: number;
  /** How many sent commands and tracked promises have yet to settle. */
  pending: number;
  error?: string;
}

const NOT_LISTENING = { code: "run_ended", path: [], message: "The run has ended, or does not read commands$." };

/** One generation of a bridge. Once stopped, nothing of it reaches a later one. */
export class BridgeRun {
  readonly #identity: Pick<BridgeProbe, "scenario" | "generation">;
  readonly #onChange: () => void;
  readonly #commands = new Subject<Command>();
  readonly #awaited = new Set<{ id: string; resolve(result: CommandResult): void }>();
  #subscription: Subscription | undefined;
  #latest: Step | undefined;
  #events = 0;
  #sent = 0;
  #pending = 0;
  #hasEnded = false;
  #failure: { cause: unknown } | undefined;

  constructor(identity: Pick<BridgeProbe, "scenario" | "generation">, onChange: () => void) {
    this.#identity = identity;
    this.#onChange = onChange;
  }

  get failure(): { cause: unknown } | undefined {
    return this.#failure;
  }

  get isQuiet(): boolean {
    // A player's Steps go on from run to run, so their status must tell of the end too.
    const isResting = this.#hasEnded || (this.#latest?.status ?? "running") !== "running";
    return isResting && this.#pending + this.#awaited.size === 0;
  }

  start(run: (commands$: Observable<Command>) => Observable<Step>): void {
    this.#subscription = defer(() => run(this.#commands.asObservable())).subscribe({
      next: (step) => this.#note(step),
      error: (cause: unknown) => {
        this.#failure = { cause };
        this.stop();
      },
      complete: () => this.stop(),
    });
  }

  stop(): void {
    this.#subscription?.unsubscribe();
    this.#hasEnded = true;
    for (const { id, resolve } of this.#awaited) resolve(this.#refusal(id));
    this.#awaited.clear();
    this.#onChange();
  }

  send(command: Command): Promise<CommandResult> {
    const id = command.id ?? `bridge-${++this.#sent}`;
    if (this.#hasEnded || !this.#commands.observed) return Promise.resolve(this.#refusal(id));
    return new Promise((resolve) => {
      this.#awaited.add({ id, resolve });
      this.#commands.next({ ...command, id });
    });
  }

  async track<Result>(work: PromiseLike<Result>): Promise<Result> {
    this.#pending += 1;
    try {
      return await work;
    } finally {
      this.#pending -= 1;
      this.#onChange();
    }
  }

  probe(): BridgeProbe {
    const latest = this.#latest;
    const failure = this.#failure;
    return {
      ...this.#identity,
      isQuiet: this.isQuiet,
      status: failure && latest?.status !== "limit" ? "error" : (latest?.status ?? "starting"),
      virtualElapsedMs: latest?.virtualElapsedMs ?? 0,
      events: this.#events,
      counts: { ...latest?.snapshot.counts },
      running: latest?.snapshot.dispatches().length ?? 0,
      pending: this.#pending + this.#awaited.size,
      ...(failure && { error: failure.cause instanceof Error ? failure.cause.message : String(failure.cause) }),
    };
  }

  #note(step: Step): void {
    this.#latest = step;
    this.#events += step.events.length;
    const { command } = step;
    const waiter = command && [...this.#awaited].find(({ id }) => id === command.id);
    if (waiter) {
      this.#awaited.delete(waiter);
      waiter.resolve(command);
    }
    this.#onChange();
  }

  #refusal(id: string): CommandResult {
    return { id, atMs: this.#latest?.virtualElapsedMs ?? 0, refused: [NOT_LISTENING] };
  }
}
