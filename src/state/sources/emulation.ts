import { abortSink } from "../../../operators";
import { copyJson } from "../../common";
import type { Command, CommandResult, Replacement, Snapshot } from "../../kernel";
import type { Step } from "../../run";
import { Tape } from "../history/tape";
import type { PlayerInputs } from "../types";
import { PlayerRun } from "./player-run";
import { ENDED, forgetting, isOpen, noCommands, type Position, type Settings, type Source } from "./source";

const WRITTEN = "The sink has already been given what follows this position. Seek to the end first.";

/** A run of the kernel, of which every Step is kept. */
export class Emulation implements Source {
  readonly kind = "emulation";
  tape: Tape<Step>;
  generation = 0;
  branchedAt: number | undefined;
  /** What a reset goes back to. After a branch, the run's own differ. */
  #inputs: PlayerInputs;
  #run: PlayerRun;
  /** The board before the tape's first Step. */
  #opening: Snapshot;
  /** The last Step that the tape has forgotten. */
  #forgotten: Step | undefined;
  /** The inputs that each `replace` command brought in, which the checkpoints from its tick on need. */
  #replaced: { readonly tick: number; readonly inputs: PlayerInputs }[] = [];
  #isStarted = false;

  constructor(
    inputs: PlayerInputs,
    private readonly settings: Settings,
    private readonly onChange: () => void,
  ) {
    this.#inputs = inputs;
    this.#run = this.#newRun(inputs, settings.speed);
    this.#opening = this.#run.opening.snapshot;
    this.tape = new Tape(this.#run.opening);
  }

  get endMs(): number {
    return this.#run.positionMs;
  }

  get phase(): Source["phase"] {
    return this.#run.phase;
  }

  get error(): unknown {
    return this.#run.error;
  }

  get isPlaying(): boolean {
    return !this.#run.scheduler.paused;
  }

  get speed(): number {
    return this.#run.scheduler.speed;
  }

  describe(isAtEnd: boolean): ReturnType<Source["describe"]> {
    const isWritten = !isAtEnd && this.#inputs.sink !== undefined;
    const cannot = isWritten ? noCommands(WRITTEN) : isAtEnd && !isOpen(this.phase) ? noCommands(ENDED) : {};
    const { parked } = this.#run.opening;
    return { connection: "open", trouble: undefined, cannot, notices: forgetting(this.tape), parked };
  }

  stepAt(index: number): Step | undefined {
    return this.tape.step(index);
  }

  snapshotAt(index: number): Snapshot {
    // A refused command and a limit leave the board as it was.
    for (let back = index, step = this.stepAt(back); step; step = this.stepAt(--back)) {
      if (step.events.length > 0 || !(step.command || step.status === "limit")) return step.snapshot;
    }
    return this.#opening;
  }

  caveatAt(): undefined {}

  start(): void {
    this.#isStarted = true;
    this.#run.start();
  }

  setSpeed(speed: number): undefined {
    this.#run.scheduler.speed = speed;
  }

  setPlaying(isPlaying: boolean): undefined {
    if (isPlaying) this.#run.play();
    else this.#run.scheduler.pause();
  }

  step(): void {
    this.#run.step();
  }

  reach(atMs: number): Promise<void> | undefined {
    return this.#run.reach(atMs < Infinity ? atMs : this.endMs);
  }

  /** In the past, the run branches there. What followed is dropped, unless the command is refused. */
  send(command: Command, from: Position | undefined): Promise<CommandResult> {
    if (!from) return this.#run.send(command);
    const last = this.stepAt(from.index) ?? (this.tape.first > 0 ? this.#forgotten : undefined);
    const replaced = this.#replaced.filter(({ tick }) => last && tick <= last.tick);
    const inputs = { ...(replaced.at(-1)?.inputs ?? this.#inputs), from: last?.checkpoint() ?? this.#inputs.from };
    const stamped = { ...command, atMs: from.atMs };
    const trial = new PlayerRun(inputs, this.settings, () => {});
    const tried = trial.sendNow(stamped);
    trial.stop();
    if (!tried.isAccepted) return tried.result;
    this.tape = this.tape.upTo(from.index);
    this.branchedAt = from.index;
    this.#replaced = replaced;
    this.#turnTo(this.#newRun(inputs, this.speed));
    return this.#run.sendNow(stamped).result;
  }

  reset(): undefined {
    this.replace({});
  }

  replace(inputs: Partial<PlayerInputs>): void {
    // A checkpoint belongs to its Factory and scenario.
    const from = "factory" in inputs || "scenario" in inputs ? undefined : this.#inputs.from;
    const next = { ...this.#inputs, from, ...inputs };
    const run = this.#newRun(next, this.speed);
    this.#inputs = next;
    this.branchedAt = undefined;
    this.#replaced = [];
    this.#opening = run.opening.snapshot;
    this.tape = new Tape(run.opening);
    this.#turnTo(run);
  }

  dispose(): void {
    this.#run.stop();
    this.#release(this.#run);
  }

  #noteReplacement({ tick }: Step, { factory, scenario }: Replacement): void {
    const before = this.#replaced.at(-1)?.inputs ?? this.#inputs;
    this.#replaced.push({ tick, inputs: { ...before, ...copyJson({ factory, ...(scenario && { scenario }) }) } });
  }

  #newRun(inputs: PlayerInputs, speed: number | undefined): PlayerRun {
    return new PlayerRun(inputs, { ...this.settings, speed }, (step, applied) => {
      if (step && applied?.type === "replace") this.#noteReplacement(step, applied);
      if (this.tape.eventCount > this.settings.keepEvents && step) {
        this.tape = this.tape.newerHalf((index) => {
          this.#forgotten = this.stepAt(index);
          this.#opening = this.snapshotAt(index);
          return this.#opening;
        });
      }
      if (step) this.tape.push(step);
      this.onChange();
    });
  }

  #turnTo(run: PlayerRun): void {
    const old = this.#run;
    this.#run = run;
    this.generation++;
    old.stop();
    if (run.inputs.sink !== old.inputs.sink) this.#release(old);
    if (this.#isStarted) run.start();
  }

  #release({ inputs, isSinkClosed }: PlayerRun): void {
    if (!isSinkClosed) abortSink(inputs.sink);
  }
}
