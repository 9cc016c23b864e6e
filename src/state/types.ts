import type { DefaultedStateObservable } from "@rx-state/core";
import type { Observable, OperatorFunction, SchedulerLike } from "rxjs";
import type { BoardWork, CommandResult, Decision, MoveRequest, RunningDispatch, Snapshot } from "../kernel";
import type { Submission } from "../model";
import type { EmulateOptions, RunStatus, Step } from "../run";

/** What makes a run, as `emulate` takes it. */
export type PlayerInputs = Pick<
  EmulateOptions,
  "factory" | "scenario" | "sink" | "retry" | "limits" | "policy" | "from"
>;

export interface PlayerOptions extends PlayerInputs {
  /** Virtual milliseconds per real one. Default 1. */
  speed?: number | undefined;
  /** The longest real wait for the next Step; the clock then jumps to it. Default: no limit. */
  maxGapMs?: number | undefined;
  /** The real time between two ticks of `clock$`. Default 100. */
  tickMs?: number | undefined;
  /** Real time. Default `asyncScheduler`. */
  clock?: SchedulerLike | undefined;
}

export interface PlayerStatus {
  /** From 0. Each `reset` and `replace` starts the next. */
  readonly generation: number;
  /** The latest Step's status, or `starting` before the first. `error` is a sink that failed for good. */
  readonly phase: "starting" | RunStatus | "error" | "disposed";
  readonly isPlaying: boolean;
  readonly speed: number;
  /** The cause, in the phases `error` and `limit`. */
  readonly error: unknown;
}

/** It gives each subscriber its value at once, and then each change. `getValue()` needs no subscriber. */
export type PlayerState<Value> = DefaultedStateObservable<Value>;

export type IsEqual<Value> = (before: Value, after: Value) => boolean;

/** One run at a time, for a UI. Subscribers only watch: they never restart it. Members need no `this`. */
export interface Player {
  readonly snapshot$: PlayerState<Snapshot>;
  readonly status$: PlayerState<PlayerStatus>;
  /** The playback position, in whole virtual milliseconds. While playing it also ticks between Steps. */
  readonly clock$: PlayerState<number>;
  readonly dispatches$: PlayerState<readonly RunningDispatch[]>;
  /** Each Step of whichever run is current. It replays nothing. */
  readonly steps$: Observable<Step>;
  work$(workId: string): PlayerState<BoardWork | undefined>;
  /** The waiting Work in a place (`type:state`). */
  count$(place: string): PlayerState<number>;
  pool$(name: string): PlayerState<Snapshot["pools"][string] | undefined>;
  /** A part of the snapshot. By default lists and plain objects are equal if their items are identical. */
  select<Value>(pick: (snapshot: Snapshot) => Value, isEqual?: IsEqual<Value>): PlayerState<Value>;
  /** The same for each key. A key gives the same state again, so a component may ask for it as it renders. */
  selectByKey<Key, Value>(
    pick: (snapshot: Snapshot, key: Key) => Value,
    isEqual?: IsEqual<Value>,
  ): (key: Key) => PlayerState<Value>;
  /** The latest value of an operator over each run's Steps. Call it before the run starts, since it sees no past. */
  project<Value>(operator: OperatorFunction<Step, Value>): PlayerState<Value | undefined>;

  play(): void;
  pause(): void;
  setSpeed(speed: number): void;
  /** Pauses, and takes every Step of the next instant at which anything happens. */
  step(): void;
  /** Resolves once the sink has accepted the batch. A refusal rejects with a `FactoryEmulatorSubmissionError`. */
  submit(submission: Submission): Promise<CommandResult>;
  /** Like `submit`, but a refusal is a `FactoryEmulatorCommandError`. */
  move(request: MoveRequest): Promise<CommandResult>;
  decide(decision: Decision): Promise<CommandResult>;
  /** Starts the next generation, paused. Nothing of the old one arrives afterwards. */
  reset(): void;
  /**
   * `reset`, with these inputs in place of the present ones. A Factory or a scenario drops the present `from`.
   * Bad input throws, and the present run goes on.
   */
  replace(inputs: Partial<PlayerInputs>): void;
  /** Stops the run and its timers for good. States keep their last values, and controls do nothing. */
  dispose(): void;
}
