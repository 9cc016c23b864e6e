import { type Observable, Subject, Subscription } from "rxjs";
import type { Sink } from "../../../operators";
import { PlaybackScheduler } from "../../../schedulers";
import { type Command, type CommandResult, FactoryEmulatorExecutionPausedError } from "../../kernel";
import type { FactoryEmulatorScenarioIssue } from "../../model";
import { emulate, type Step } from "../../run";
import { FactoryEmulatorCommandError, FactoryEmulatorSubmissionError } from "../../upstream";
import type { PlayerInputs, PlayerStatus } from "../types";
import { type Opening, openingOf } from "./opening";
import { isOpen, runEnded, type Settings } from "./source";

interface Pending {
  readonly sent: Command;
  resolve(result: CommandResult): void;
  reject(error: unknown): void;
}

function settle({ sent: { type }, resolve, reject }: Pending, result: CommandResult): void {
  const { refused } = result;
  if (!refused) resolve(result);
  else if (type !== "submit" || refused[0]?.code === "run_ended") reject(new FactoryEmulatorCommandError(refused));
  else reject(new FactoryEmulatorSubmissionError(refused as readonly FactoryEmulatorScenarioIssue[]));
}

/** Tells of a sink's use. It has no `abort`: a player's sink outlives each run, so it is the player that aborts it. */
function watched(sink: Sink | undefined, onWrite: () => void, onClose: () => void): Sink | undefined {
  if (typeof sink === "function") return watched({ write: sink }, onWrite, onClose);
  if (typeof sink?.write !== "function") return sink;
  return {
    write: (events) => {
      onWrite();
      return sink.write(events);
    },
    close: () => {
      onClose();
      return sink.close?.();
    },
  };
}

/** One run of a player, with a clock and commands of its own, so that stopping it leaves nothing behind. */
export class PlayerRun {
  readonly scheduler: PlaybackScheduler;
  readonly opening: Opening;
  phase: PlayerStatus["phase"];
  error: unknown;
  isSinkClosed = false;

  readonly #commands = new Subject<Command>();
  readonly #pending = new Map<string | undefined, Pending>();
  readonly #subscription = new Subscription();
  #run$: Observable<Step> | undefined;
  #commandCount = 0;
  #lastResult: CommandResult | undefined;
  readonly #startMs: number;
  /** Where the clock stands once the run is over. */
  #endMs: number;
  /** Calls of `step` that wait for a write, or for the Step in hand. */
  #stepsOwed = 0;
  #isEmitting = false;
  /** From the start of a write until its Step. */
  #isWriting = false;
  /** Calls of `reach` that wait for the same. */
  readonly #arrivals: { readonly atMs: number; resolve(): void }[] = [];

  /** @throws FactoryEmulatorConfigurationError for bad inputs, and a RangeError for a bad pace. */
  constructor(
    readonly inputs: PlayerInputs,
    private readonly pace: Settings,
    private readonly onChange: (step?: Step, applied?: Command) => void,
  ) {
    this.scheduler = new PlaybackScheduler({ ...pace, paused: true });
    const sink = watched(
      inputs.sink,
      () => {
        this.#isWriting = true;
      },
      () => {
        this.isSinkClosed = true;
      },
    );
    this.#run$ = emulate({ ...inputs, sink, scheduler: this.scheduler, commands$: this.#commands });
    this.opening = openingOf(inputs);
    const { snapshot, phase } = this.opening;
    this.phase = phase;
    this.#startMs = snapshot.virtualElapsedMs;
    this.#endMs = snapshot.virtualElapsedMs;
  }

  get isOpen(): boolean {
    return isOpen(this.phase);
  }

  get positionMs(): number {
    return this.isOpen ? this.#startMs + Math.floor(this.scheduler.now()) : this.#endMs;
  }

  /** Only the first call does anything. The opening batch follows on the real clock, never within this call. */
  start(): void {
    const run$ = this.#run$;
    this.#run$ = undefined;
    this.#subscription.add(
      run$?.subscribe({
        next: (step) => this.#take(step),
        error: (error: unknown) => this.#fail(error),
      }),
    );
  }

  play(): void {
    this.#stepsOwed = 0;
    if (this.isOpen) this.scheduler.resume();
  }

  step(): void {
    if (!this.isOpen) return;
    this.scheduler.pause();
    this.#stepsOwed++;
    if (!this.#isEmitting) this.#takeOwedSteps();
  }

  /** Runs on to a time, without waiting for the real clock. */
  reach(atMs: number): Promise<void> | undefined {
    if (!this.#isEmitting && this.#advanceTo(atMs)) return undefined;
    return new Promise((resolve) => this.#arrivals.push({ atMs, resolve }));
  }

  /** `send`, applied within this call. Only for a run without a sink. */
  sendNow(command: Command & { atMs: number }): { result: Promise<CommandResult>; isAccepted: boolean } {
    this.start();
    this.#lastResult = undefined;
    const result = this.send(command);
    this.#advanceTo(command.atMs);
    const { id, refused } = (this.#lastResult ?? {}) as Partial<CommandResult>;
    return { result, isAccepted: id !== undefined && !refused };
  }

  send(command: Command): Promise<CommandResult> {
    if (!this.isOpen) return Promise.reject(runEnded());
    const id = `player-${++this.#commandCount}`;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { sent: command, resolve, reject });
      this.#commands.next({ ...command, id });
    });
  }

  stop(): void {
    this.#endMs = this.positionMs;
    this.phase = "disposed";
    this.#run$ = undefined;
    this.#subscription.unsubscribe();
    this.#close(runEnded());
  }

  /** False if a write holds the run back. */
  #advanceTo(atMs: number): boolean {
    if (this.isOpen) this.scheduler.advanceBy(Math.max(0, atMs - this.#startMs - this.scheduler.now()));
    return !(this.isOpen && this.#isWriting);
  }

  #goOn(): void {
    for (const arrival of this.#arrivals.splice(0)) {
      if (this.#advanceTo(arrival.atMs)) arrival.resolve();
      else this.#arrivals.push(arrival);
    }
    this.#takeOwedSteps();
  }

  #takeOwedSteps(): void {
    while (this.#stepsOwed > 0) {
      // Counted off first, since a subscriber may call `step` or `play` on the way.
      this.#stepsOwed--;
      this.scheduler.advanceBy(0);
      if (this.scheduler.step()) continue;
      // Nothing is scheduled: either a write is in flight, or nothing more will happen.
      this.#stepsOwed = this.phase === "starting" || this.phase === "running" ? this.#stepsOwed + 1 : 0;
      break;
    }
    this.onChange();
  }

  #take(step: Step): void {
    const { command, status } = step;
    const pending = this.#pending.get(command?.id);
    this.#pending.delete(command?.id);
    if (pending && command) settle(pending, command);
    this.#lastResult = command ?? this.#lastResult;
    this.#isWriting = false;
    this.#endMs = step.virtualElapsedMs;
    // A limit's error comes next, and the status changes once, with it.
    if (status !== "limit") this.phase = status;
    if (!this.isOpen) this.#close(runEnded());
    this.#isEmitting = true;
    this.onChange(step, command?.refused ? undefined : pending?.sent);
    this.#isEmitting = false;
    if (this.#stepsOwed + this.#arrivals.length > 0)
      this.#subscription.add(this.pace.clock.schedule(() => this.#goOn()));
  }

  #fail(error: unknown): void {
    this.phase = error instanceof FactoryEmulatorExecutionPausedError ? "limit" : "error";
    this.error = error;
    this.#close(error);
    this.onChange();
  }

  #close(cause: unknown): void {
    this.scheduler.pause();
    for (const { reject } of this.#pending.values()) reject(cause);
    this.#pending.clear();
    for (const { resolve } of this.#arrivals.splice(0)) resolve();
  }
}
