import type { Subscription } from "rxjs";
import { PlaybackScheduler } from "../../schedulers";
import type { Position, Settings, Source } from "./sources/source";

/** A delay that is added to a fractional clock may fall just short of its whole millisecond. */
const ROUNDING_MS = 1e-6;

/** Where in a source's history the player is: at its end, moving with it, or behind, with a clock of its own. */
export class Playhead {
  readonly #scheduler: PlaybackScheduler;
  /** Behind the end: the last Step, and the position at the scheduler's 0. */
  #behind: { index: number; readonly zeroMs: number } | undefined;
  #next: Subscription | undefined;
  #isReplaying = false;
  #generation: number;

  /** @throws RangeError for a bad pace. */
  constructor(
    private readonly source: Source,
    settings: Settings,
    private readonly onChange: () => void,
  ) {
    this.#scheduler = new PlaybackScheduler({ ...settings, paused: true });
    this.#generation = source.generation;
    this.#open();
  }

  get isAtEnd(): boolean {
    return this.#behind === undefined;
  }

  get isPlaying(): boolean {
    return this.#behind ? this.#isReplaying : this.source.isPlaying;
  }

  get index(): number {
    return this.#behind?.index ?? this.source.tape.last;
  }

  get atMs(): number {
    return this.#behind ? this.#behind.zeroMs + Math.floor(this.#scheduler.now() + ROUNDING_MS) : this.source.endMs;
  }

  get position(): Position {
    return { index: this.index, atMs: this.atMs };
  }

  /** Takes note of what the source has done. A position in another run, or in what is forgotten, means nothing. */
  keepUp(): void {
    const { generation, tape, speed } = this.source;
    if (generation !== this.#generation) {
      this.#generation = generation;
      this.#open();
    } else if (this.#behind && this.#behind.index < tape.first - 1) this.moveTo(tape.startMs, this.#isReplaying);
    if (this.#scheduler.speed !== speed) this.#scheduler.speed = speed;
  }

  /** To any time before the end, and else to the end. */
  moveTo(atMs: number, isPlaying: boolean): void {
    if (atMs < this.source.endMs) this.holdAt(Math.max(atMs, this.source.tape.startMs));
    else this.follow();
    if (this.#behind && isPlaying) this.play();
  }

  /** Stays at a time, even if that is the present. */
  holdAt(atMs: number): void {
    this.pause();
    this.#behind = {
      index: this.source.tape.indexAt(atMs),
      zeroMs: atMs - Math.floor(this.#scheduler.now() + ROUNDING_MS),
    };
  }

  follow(): void {
    this.pause();
    this.#behind = undefined;
  }

  play(): void {
    if (this.#isReplaying) return;
    this.#isReplaying = true;
    this.#scheduler.resume();
    this.#plan();
  }

  pause(): void {
    this.#isReplaying = false;
    this.#scheduler.pause();
    this.#next?.unsubscribe();
  }

  #open(): void {
    if (this.source.kind === "recording") this.moveTo(0, false);
    else this.follow();
  }

  #plan(): void {
    const behind = this.#behind;
    if (!behind) return;
    const { source } = this;
    const nextMs = (): number | undefined => source.tape.step(behind.index + 1)?.virtualElapsedMs;
    const dueMs = Math.min(nextMs() ?? Infinity, source.endMs);
    const arrive = (): void => {
      // A server may have gone on meanwhile, so the next Step is looked up again.
      if ((nextMs() ?? Infinity) <= dueMs) behind.index++;
      if (behind.index < source.tape.last || dueMs < (source.isPlaying ? source.tape.lastMs : source.endMs))
        this.#plan();
      else {
        this.follow();
        if (source.kind === "emulation") void source.setPlaying?.(true);
      }
      this.onChange();
    };
    this.#next = this.#scheduler.schedule(arrive, Math.max(0, dueMs - behind.zeroMs - this.#scheduler.now()));
  }
}
