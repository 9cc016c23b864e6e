import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { Subject, throttleTime } from "rxjs";
import { FactoryEmulatorConfigurationError, known } from "../common";
import type { FactoryEvent } from "../events";
import type { Command, Control } from "../kernel";
import type { FactoryDefinition } from "../model";
import type { Step } from "../run";
import { type Beginning, eventsUpTo, FROM_THE_START, Generation } from "./generation";
import { HttpError, Refusal } from "./http-error";
import type { Inputs } from "./inputs";
import type { ServerLimits } from "./options";
import { type Pace, startingPace } from "./pace";
import { type FactoryVersion, inputsWith } from "./replacement";
import type { Journal } from "./state/journal";
import { Deliveries } from "./webhooks/deliveries";

/** Under load, one write to each reader then carries many events. */
const NEWS_INTERVAL_MS = 20;
/** The clock waits for a store that is this far behind. */
const MOST_UNSTORED_EVENTS = 50_000;

/** The present generation, its pace and its storage. Nothing is shown until it is stored: see `stored`. */
export class Runtime {
  /** Emits when events may have been released, or another generation has begun. */
  readonly news$ = new Subject<void>();
  /** Each batch as the run writes it, before it is stored. */
  readonly events$ = new Subject<readonly FactoryEvent[]>();
  /** Emits the store's error, after which nothing more is acknowledged. */
  readonly failure$ = new Subject<unknown>();
  /** Emits when another Factory may have come into force. */
  readonly factory$ = new Subject<void>();
  /** It is stored with the run, so that a restart goes on from there. */
  deliveries = new Deliveries({ delivered: 0 }, 0);
  readonly #releases = new Subject<void>();
  #generation: Generation | undefined;
  #chosen: Pace = { speed: 1 };
  /** Of the moves since the last write. */
  #moveIds: string[] = [];
  #lastWrite = Promise.resolve();
  #isWriteQueued = false;
  #lastAdvance = Promise.resolve();
  #isClosed = false;
  #mayWrite = true;

  constructor(
    /** The operator's. Those in force are the generation's. */
    /** The operator's. */
    readonly inputs: Inputs,
    readonly limits: ServerLimits,
    private readonly journal: Journal | undefined,
  ) {
    this.#releases.pipe(throttleTime(NEWS_INTERVAL_MS, undefined, { leading: true, trailing: true })).subscribe(() => {
      this.news$.next();
      // Only now, so that a reader who keeps up misses nothing, however short the history.
      this.generation.history.trim(this.generation.history.released);
    });
  }

  get generation(): Generation {
    return known(this.#generation);
  }

  /** The speed that the clock has unless it is paused. */
  get chosenSpeed(): number {
    return this.#chosen.speed;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  get isPaused(): boolean {
    return this.#chosen.pausedBy !== undefined;
  }

  /** Takes up the stored run, or makes a new one. It writes nothing, and the clock stands until `start`. */
  async open(speed: number | undefined): Promise<void> {
    const stored = await this.journal?.open(this.inputs);
    this.#generation = stored?.generation ?? this.#begin(FROM_THE_START);
    const { history, run } = this.#generation;
    if (history.end === 0) throw run.failure;
    if (stored) this.deliveries = new Deliveries(stored.standing, history.end);
    this.#chosen = startingPace(speed, stored?.standing.pace);
  }

  start(): Promise<void> {
    this.#follow(this.generation);
    return this.stored();
  }

  /** Changes only what is given. */
  setPace({ speed = this.chosenSpeed, paused }: { speed?: number | undefined; paused?: boolean | undefined }): void {
    const pausedBy = paused === undefined ? this.#chosen.pausedBy : paused ? "request" : undefined;
    this.#chosen = { ...this.#chosen, speed, pausedBy };
    this.#pace();
    this.store();
  }

  /** Applies a command at the playback position, or throws its refusal. */
  apply(command: Command): Step {
    this.#checkIsRunning();
    const step = this.generation.apply(command);
    if (!step?.command) throw this.#ended();
    const { refused } = step.command;
    if (refused) throw new Refusal(refused.map((issue) => ({ ...issue, path: pathInRequest(issue.path) })));
    if (step.events.length === 0 && command.id === undefined) return step;
    if (this.journal && command.id !== undefined) this.#moveIds.push(command.id);
    this.store();
    return step;
  }

  /** Puts a client's Factory in force, until the next reset. */
  replace(factory: FactoryDefinition, version: FactoryVersion): void {
    const { generation } = this;
    const inputs = inputsWith(this.inputs, factory);
    const first = generation.history.end;
    this.apply({ type: "replace", factory: inputs.factory, scenario: inputs.scenario });
    generation.inputs = inputs;
    generation.replacement = { factory: inputs.model.net.factory, version, of: this.inputs.model.hashes };
    this.deliveries.first = first;
    this.factory$.next();
  }

  /** Hosted's lifecycle operations, which write events as a change of speed does not. */
  control(operation: Control["operation"], reason: string | undefined): void {
    const before = this.#chosen;
    const from = this.isPaused ? "PAUSED" : "RUNNING";
    // The pace changes first, so that nothing happens after the event that says that the clock stands.
    if (operation === "pause") this.setPace({ paused: true });
    try {
      this.apply({ type: "control", operation, reason, from });
    } catch (error) {
      this.#chosen = before;
      this.#pace();
      throw error;
    }
    if (operation === "resume") this.setPace({ paused: false });
  }

  /** Advances are taken in turn, so that their durations add up. One stops where it is once it `isAbandoned`. */
  advance(durationMs: number, isAbandoned: () => boolean): Promise<void> {
    const advance = this.#lastAdvance.then(async () => {
      this.#checkIsRunning();
      const { run } = this.generation;
      const atMs = run.positionMs + durationMs;
      if (atMs > run.latestMs) throw new HttpError(400, "durationMs: The clock would pass the year 9999.");
      await run.advanceTo(atMs, async () => {
        await this.store();
        if (run !== this.generation.run || this.#isClosed || isAbandoned()) {
          throw new HttpError(409, "The advance was cut short by a reset, or because the server is closing.");
        }
      });
    });
    this.#lastAdvance = advance.catch(() => {});
    return advance;
  }

  /** Begins another generation. If that is refused, the present one goes on. */
  restart(beginning: Beginning): void {
    if (this.#isClosed) throw this.#ended();
    const generation = this.#begin(beginning);
    this.generation.run.stop();
    this.#moveIds = [];
    const delivered = eventsUpTo(beginning.checkpoint);
    this.deliveries = new Deliveries({ delivered }, delivered);
    this.#follow(generation);
    this.news$.next();
    this.factory$.next();
  }

  /** Queues a write of all that has happened by the time that it begins. Many changes thus share one. */
  store(): Promise<void> {
    if (this.#isWriteQueued || !this.#mayWrite) return this.#lastWrite;
    this.#isWriteQueued = true;
    this.#lastWrite = this.#lastWrite.then(() => setImmediate()).then(() => this.#write());
    this.#lastWrite.catch((error) => this.failure$.next(error));
    return this.#lastWrite;
  }

  /** Resolves once all that has happened so far is stored. */
  stored(): Promise<void> {
    return this.#lastWrite;
  }

  /** Stops the clock and the commands, and stores where the run stands. */
  async stop(): Promise<void> {
    this.#isClosed = true;
    this.#pace();
    await this.store().catch(() => {});
    this.news$.next();
  }

  async close(): Promise<void> {
    this.#mayWrite = false;
    await this.#lastWrite.catch(() => {});
    this.#generation?.run.stop();
    this.#releases.complete();
    await this.journal?.close();
  }

  #begin(beginning: Beginning): Generation {
    try {
      return new Generation(randomUUID(), this.inputs, this.limits, beginning);
    } catch (error) {
      if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
      throw new Refusal(error.diagnostics.map((issue) => ({ ...issue, path: [] })));
    }
  }

  #follow(generation: Generation): void {
    this.#generation = generation;
    const { history } = generation;
    generation.onEvents = (events) => {
      this.events$.next(events);
      if (events.length > 0) this.store();
      else this.#releases.next();
      if (history.end - history.released > MOST_UNSTORED_EVENTS) this.#pace();
    };
    this.#pace();
    this.store();
  }

  #pace(): void {
    const { run, history } = this.generation;
    const isHeld = this.#isClosed || history.end - history.released > MOST_UNSTORED_EVENTS;
    run.speed = this.isPaused || isHeld ? 0 : this.chosenSpeed;
  }

  async #write(): Promise<void> {
    const { generation } = this;
    const atMs = generation.run.reach();
    const { end } = generation.history;
    this.#isWriteQueued = false;
    await this.journal?.write(
      generation,
      { atMs, ...this.deliveries.stored(), pace: this.#chosen },
      this.#moveIds.splice(0),
    );
    generation.history.release(end);
    this.#pace();
    this.#releases.next();
  }

  #checkIsRunning(): void {
    const { run } = this.generation;
    if (this.#isClosed || run.hasEnded || run.positionMs === run.latestMs) throw this.#ended();
  }

  #ended(): HttpError {
    const { run } = this.generation;
    if (this.#isClosed) return new HttpError(409, "The server is closing.");
    const reached = `The run has reached ${run.hasEnded ? "its until" : "the year 9999"}.`;
    const cause = run.failure?.message ?? (run.stoppedAs ? `The run was ${run.stoppedAs.toLowerCase()}.` : reached);
    return new HttpError(409, `${cause} POST /emulator/reset starts another.`);
  }
}

/** The kernel's paths start at its own command. */
function pathInRequest(path: readonly (string | number)[]): readonly (string | number)[] {
  return path[0] === "submissions" ? path.slice(1) : path;
}
