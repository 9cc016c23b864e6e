import {
  asyncScheduler,
  type SchedulerAction,
  type SchedulerLike,
  type Subscription,
  VirtualTimeScheduler,
} from "rxjs";
import { LONGEST_DELAY_MS } from "./drive";

export interface PlaybackOptions {
  /** Virtual milliseconds per real millisecond. Default 1. */
  speed?: number;
  paused?: boolean;
  /** The longest real wait for the next action; the clock then jumps to it. Default: no limit. */
  maxGapMs?: number;
  /** Real time. Default `asyncScheduler`. */
  clock?: SchedulerLike;
}

/** Real time after which catching up gives way, so that a page can paint. */
const SLICE_MS = 12;

export function checkSpeed(speed: number): number {
  if (Number.isFinite(speed) && speed >= 0) return speed;
  throw new RangeError(`The speed must be a finite number of at least 0, but is ${speed}.`);
}

/**
 * Virtual time paced by a real clock, with a speed and a pause. Pausing stops the clock, not actions that have no
 * delay: a paused run still starts, and still takes commands. When the actions cannot keep up, the clock slows.
 */
export class PlaybackScheduler implements SchedulerLike {
  readonly #virtual = new VirtualTimeScheduler();
  readonly #clock: SchedulerLike;
  readonly #maxGapMs: number;
  #speed: number;
  #isPaused: boolean;
  #isRunning = false;
  /** The real time at which the virtual frame was last brought up to date. */
  #anchorMs: number;
  #timer: Subscription | undefined;

  constructor({ speed = 1, paused = false, maxGapMs = Infinity, clock = asyncScheduler }: PlaybackOptions = {}) {
    if (!(maxGapMs >= 0)) throw new RangeError(`maxGapMs must be at least 0, but is ${maxGapMs}.`);
    this.#speed = checkSpeed(speed);
    this.#isPaused = paused;
    this.#maxGapMs = maxGapMs;
    this.#clock = clock;
    this.#anchorMs = clock.now();
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    checkSpeed(speed);
    this.#change(() => {
      this.#speed = speed;
    });
  }

  get paused(): boolean {
    return this.#isPaused;
  }

  pause(): void {
    this.#change(() => {
      this.#isPaused = true;
    });
  }

  resume(): void {
    this.#change(() => {
      this.#isPaused = false;
    });
  }

  /** The playback position. It never passes an action that has yet to run. */
  now(): number {
    const { frame } = this.#virtual;
    return this.#isRunning ? frame : Math.max(frame, Math.min(this.#pacedMs(), this.#nextMs()));
  }

  schedule<T>(work: (this: SchedulerAction<T>, state?: T) => void, delay = 0, state?: T): Subscription {
    const action = this.#change(() => this.#virtual.schedule(work, delay, state));
    // A cancelled action must not leave a real timer behind.
    action.add(() => this.#change(() => {}));
    return action;
  }

  /** Jumps to the next action and runs all that is due then. False if there is none. */
  step(): boolean {
    const nextMs = this.#nextMs();
    if (nextMs !== Infinity) this.#runUntil(nextMs, false);
    return nextMs !== Infinity;
  }

  /** Moves the clock at once, paused or not, and runs the actions on the way. */
  advanceBy(durationMs: number): void {
    if (!(durationMs >= 0 && durationMs < Infinity)) {
      throw new RangeError(`The duration must be a finite number of at least 0, but is ${durationMs}.`);
    }
    this.#runUntil(this.now() + durationMs, false);
  }

  #rate(): number {
    return this.#isPaused ? 0 : this.#speed;
  }

  #pacedMs(): number {
    return this.#virtual.frame + Math.max(0, this.#clock.now() - this.#anchorMs) * this.#rate();
  }

  #nextMs(): number {
    return this.#virtual.actions[0]?.delay ?? Infinity;
  }

  /** Settles the time that has passed at the old pace, makes a change, and sets the timer anew. */
  #change<Result>(change: () => Result): Result {
    if (this.#isRunning) return change();
    this.#virtual.frame = this.now();
    this.#anchorMs = this.#clock.now();
    const result = change();
    this.#setTimer();
    return result;
  }

  #setTimer(): void {
    this.#timer?.unsubscribe();
    const dueMs = this.#nextMs();
    const gapMs = dueMs - this.#virtual.frame;
    const waitMs = gapMs <= 0 ? 0 : gapMs / this.#rate();
    if (waitMs === Infinity) return;
    const shortenedMs = Math.min(waitMs, this.#maxGapMs);
    this.#timer = this.#clock.schedule(
      () =>
        shortenedMs > LONGEST_DELAY_MS
          ? this.#change(() => {})
          : this.#runUntil(Math.max(dueMs, this.#pacedMs()), true),
      Math.min(Math.ceil(shortenedMs), LONGEST_DELAY_MS),
    );
  }

  #runUntil(targetMs: number, isPaced: boolean): void {
    if (this.#isRunning) throw new Error("The clock cannot be moved from inside one of its own actions.");
    const startedMs = this.#clock.now();
    let isCutShort = false;
    this.#isRunning = true;
    try {
      while (this.#nextMs() <= targetMs && !isCutShort) {
        this.#virtual.maxFrames = this.#nextMs();
        this.#virtual.flush();
        isCutShort = isPaced && (this.#rate() === 0 || this.#clock.now() - startedMs > SLICE_MS);
      }
      if (!isCutShort) this.#virtual.frame = Math.max(this.#virtual.frame, targetMs);
    } finally {
      this.#isRunning = false;
      this.#anchorMs = isPaced && !isCutShort ? startedMs : this.#clock.now();
      this.#setTimer();
    }
  }
}
