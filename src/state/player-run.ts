import { type Observable, type SchedulerLike, Subject, Subscription, takeWhile } from "rxjs";
import type { Sink } from "../../operators";
import { PlaybackScheduler } from "../../schedulers";
import { type Command, type CommandResult, FactoryEmulatorExecutionPausedError, type Snapshot } from "../kernel";
import type { FactoryEmulatorScenarioIssue } from "../model";
import { emulate, type Step } from "../run";
import { FactoryEmulatorCommandError, FactoryEmulatorSubmissionError } from "../upstream";
import { openingOf } from "./opening";
import type { PlayerInputs, PlayerStatus } from "./types";

interface Pace {
  readonly speed: number | undefined;
  readonly maxGapMs: number | undefined;
  readonly clock: SchedulerLike;
}

interface Pending {
  readonly type: Command["type"];
  resolve(result: CommandResult): void;
  reject(error: unknown): void;
}

const OPEN_PHASES: readonly PlayerStatus["phase"][] = ["starting", "running", "idle"];

function runEnded(): FactoryEmulatorCommandError {
  const message = "The run has ended, or was reset, replaced or disposed of.";
  return new FactoryEmulatorCommandError([{ code: "run_ended", path: [], message }]);
}

function settle({ type, resolve, reject }: Pending, result: CommandResult): void {
  const { refused } = result;
  if (!refused) resolve(result);
  else if (type !== "submit" || refused[0]?.code === "run_ended") reject(new FactoryEmulatorCommandError(refused));
  else reject(new FactoryEmulatorSubmissionError(refused as readonly FactoryEmulatorScenarioIssue[]));
}

/** A player's sink outlives each run, so it is the player that aborts it. */
function withoutAbort(sink: Sink | undefined, onClose: () => void): Sink | undefined {
  if (typeof sink !== "object" || typeof sink?.write !== "function") return sink;
  return {
    write: (events) => sink.write(events),
    close: () => {
      onClose();
      return sink.close?.();
    },
  };
}

/** One run of a player, with a clock and commands of its own, so that stopping it leaves nothing behind. */
export class PlayerRun {
  readonly scheduler: PlaybackScheduler;
  /** It falls silent when the run is stopped, even for a subscriber whose turn at a Step had yet to come. */
  readonly steps$: Observable<Step>;
  snapshot: Snapshot;
  phase: PlayerStatus["phase"];
  error: unknown;
  isSinkClosed = false;

  readonly #steps = new Subject<Step>();
  readonly #commands = new Subject<Command>();
  readonly #pending = new Map<string | undefined, Pending>();
  readonly #subscription = new Subscription();
  #run$: Observable<Step> | undefined;
  #commandCount = 0;
  readonly #startMs: number;
  /** Where the clock stands once the run is over. */
  #endMs: number;
  /** Calls of `step` that wait for a write, or for the Step in hand. */
  #stepsOwed = 0;
  #isEmitting = false;

  /** @throws FactoryEmulatorConfigurationError for bad inputs, and a RangeError for a bad pace. */
  constructor(
    readonly inputs: PlayerInputs,
    private readonly pace: Pace,
    private readonly onChange: () => void,
  ) {
    this.scheduler = new PlaybackScheduler({ ...pace, paused: true });
    const sink = withoutAbort(inputs.sink, () => {
      this.isSinkClosed = true;
    });
    this.#run$ = emulate({ ...inputs, sink, scheduler: this.scheduler, commands$: this.#commands });
    const { snapshot, phase } = openingOf(inputs);
    this.snapshot = snapshot;
    this.phase = phase;
    this.#startMs = snapshot.virtualElapsedMs;
    this.#endMs = snapshot.virtualElapsedMs;
    this.steps$ = this.#steps.pipe(takeWhile(() => !this.#subscription.closed));
  }

  get isOpen(): boolean {
    return OPEN_PHASES.includes(this.phase);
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
        complete: () => this.#steps.complete(),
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

  send(command: Command): Promise<CommandResult> {
    if (!this.isOpen) return Promise.reject(runEnded());
    const id = `player-${++this.#commandCount}`;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { type: command.type, resolve, reject });
      this.#commands.next({ ...command, id });
    });
  }

  stop(): void {
    this.#endMs = this.positionMs;
    this.phase = "disposed";
    this.#run$ = undefined;
    this.#subscription.unsubscribe();
    this.#close(runEnded());
    this.#steps.complete();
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
    const { command, events, status } = step;
    const pending = this.#pending.get(command?.id);
    this.#pending.delete(command?.id);
    if (pending && command) settle(pending, command);
    // A refused command and a limit leave the board as it was.
    if (events.length > 0 || !(command || status === "limit")) this.snapshot = step.snapshot;
    this.#endMs = step.virtualElapsedMs;
    // A limit's error comes next, and the status changes once, with it.
    if (status !== "limit") this.phase = status;
    if (!this.isOpen) this.#close(runEnded());
    this.#isEmitting = true;
    this.#steps.next(step);
    this.onChange();
    this.#isEmitting = false;
    if (this.#stepsOwed > 0) this.#subscription.add(this.pace.clock.schedule(() => this.#takeOwedSteps()));
  }

  #fail(error: unknown): void {
    this.phase = error instanceof FactoryEmulatorExecutionPausedError ? "limit" : "error";
    this.error = error;
    this.#close(error);
    this.#steps.complete();
    this.onChange();
  }

  #close(cause: unknown): void {
    this.scheduler.pause();
    for (const { reject } of this.#pending.values()) reject(cause);
    this.#pending.clear();
  }
}
