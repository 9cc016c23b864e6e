import { type Observable, Subject, Subscription } from "rxjs";
import { PlaybackScheduler } from "../../schedulers";
import { known, LATEST_TIME_MS } from "../common";
import {
  type BlockedWork,
  type Checkpoint,
  type Command,
  isStopped,
  LedgerSnapshot,
  openRun,
  readCheckpoint,
} from "../kernel";
import type { Model } from "../model";
import { emulate, type Step, stepsOf } from "../run";
import { HttpError } from "./http-error";
import type { Inputs } from "./inputs";

/** Playback positions are fractional, so what is due at a whole millisecond may be queued a hair after it. */
const ROUNDING_MS = 0.25;
const SLICE_MS = 10;
const LARGE_BOARD = 1_000;
/** The kernel refuses it, which changes nothing and gives a Step for the present moment. */
const LOOK: Command = { type: "move", workId: "", state: "" };

/** One subscription to `emulate`, on a playback clock that starts stopped. Its commands apply synchronously. */
export class LiveRun {
  readonly #scheduler = new PlaybackScheduler({ speed: 0 });
  readonly #commands = new Subject<Command>();
  readonly #steps$: Observable<Step>;
  #subscription = Subscription.EMPTY;
  readonly #startMs: number;
  /** The last virtual time that an event can name. */
  readonly latestMs: number;
  #step: Step | undefined;
  /** The last Step before any `SESSION_COMPLETED`, so that a run made from it has Steps to give. */
  #resumable: Step | undefined;
  #answer: Step | undefined;
  #failure: Error | undefined;
  #blocked: { list: readonly BlockedWork[]; keptUntilMs: number } | undefined;

  /** Throws if `emulate` refuses the checkpoint. */
  constructor({ factory, scenario, limits, model }: Inputs, from: Checkpoint | undefined) {
    this.#steps$ = emulate({ factory, scenario, limits, from, scheduler: this.#scheduler, commands$: this.#commands });
    this.#startMs = from?.virtualElapsedMs ?? 0;
    this.latestMs = LATEST_TIME_MS - model.script.startEpochMs;
  }

  /** Shows a run that had ended at `atMs`, in place of `start`. It takes no step. */
  standAtEnd(model: Model, from: Checkpoint, atMs: number): void {
    const run = openRun(model, { from: known(readCheckpoint(from, model).state) });
    const last = stepsOf(run)(run.ending);
    this.#step = { ...last, checkpoint: last.checkpoint, tick: run.latest.counters.ticks, virtualElapsedMs: atMs };
    this.#resumable = last;
  }

  /** Takes the steps of the first instant. */
  start(onStep: (step: Step) => void): void {
    this.#subscription = this.#steps$.subscribe({
      next: (step) => {
        this.#step = step;
        if (step.events.at(-1)?.type !== "SESSION_COMPLETED") this.#resumable = step;
        if (step.command) this.#answer = step;
        onStep(step);
      },
      error: (error: Error) => {
        this.#failure = error;
      },
    });
    this.send(LOOK, this.#startMs);
    if (!this.#step)
      throw new HttpError(400, "The checkpoint is of a run that has ended, so nothing could go on from it.");
  }

  get step(): Step {
    return known(this.#step);
  }

  /** The last Step that a run could go on from. */
  get resumable(): Step {
    return known(this.#resumable);
  }

  /** What stopped the run, if not its `until`: as a rule, a limit. */
  get failure(): Error | undefined {
    return this.#failure;
  }

  /** `CANCELED` or `TERMINATED`, if a client ended the run. */
  get stoppedAs(): string | undefined {
    const { counters } = LedgerSnapshot.commitOf(this.step.snapshot);
    return isStopped(counters) ? counters.status : undefined;
  }

  get hasEnded(): boolean {
    return this.#subscription.closed;
  }

  get positionMs(): number {
    const { virtualElapsedMs } = this.step;
    if (this.hasEnded) return virtualElapsedMs;
    return Math.max(virtualElapsedMs, Math.min(Math.floor(this.#startMs + this.#scheduler.now()), this.latestMs));
  }

  set speed(speed: number) {
    this.#scheduler.speed = speed;
  }

  /** This takes time in proportion to the board. So for a large one, a list that `mayLag` gets a tenth of the time. */
  blocked(mayLag: boolean): readonly BlockedWork[] {
    const startedMs = performance.now();
    if (mayLag && this.#blocked && startedMs < this.#blocked.keptUntilMs) return this.#blocked.list;
    const { snapshot } = this.step;
    const list = snapshot.blocked();
    const isLarge = Object.values(snapshot.counts).reduce((sum, count) => sum + count, 0) > LARGE_BOARD;
    this.#blocked = isLarge ? { list, keptUntilMs: startedMs + 10 * (performance.now() - startedMs) } : undefined;
    return list;
  }

  /** Takes every step up to a time, that instant included, and gives a time up to which all is then done. */
  reach(atMs = this.positionMs): number {
    this.#scheduler.advanceBy(Math.max(0, this.#delayTo(atMs)));
    const stepMs = this.#step?.virtualElapsedMs ?? 0;
    return this.hasEnded ? stepMs : Math.max(atMs, stepMs);
  }

  /** Like `reach`, but a long way is taken in slices, with `rest` awaited after each. */
  async advanceTo(atMs: number, rest: () => Promise<void>): Promise<void> {
    const arrival = this.#scheduler.schedule(() => arrival.unsubscribe(), Math.max(0, this.#delayTo(atMs)));
    const isUnderWay = (): boolean => !arrival.closed && !this.hasEnded;
    try {
      while (isUnderWay()) {
        const sliceEndMs = performance.now() + SLICE_MS;
        while (isUnderWay() && performance.now() < sliceEndMs) this.#scheduler.step();
        await rest();
      }
    } finally {
      arrival.unsubscribe();
    }
  }

  /** The command's Step. Undefined if the run ended first. */
  send(command: Command, atMs = this.positionMs): Step | undefined {
    this.#commands.next({ ...command, atMs });
    this.reach(atMs);
    const answer = this.#answer;
    this.#answer = undefined;
    return answer;
  }

  /** Of the present moment; or, once the run has ended, of the last Step before the end. */
  checkpoint(): Checkpoint {
    this.send(LOOK);
    return this.resumable.checkpoint();
  }

  stop(): void {
    this.#subscription.unsubscribe();
  }

  #delayTo(atMs: number): number {
    return atMs + ROUNDING_MS - this.#startMs - this.#scheduler.now();
  }
}
