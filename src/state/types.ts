import type { DefaultedStateObservable } from "@rx-state/core";
import type { Observable, OperatorFunction, SchedulerLike } from "rxjs";
import type { FactoryRecording } from "../events";
import type {
  BlockedWork,
  BoardWork,
  CommandResult,
  Decision,
  MoveRequest,
  Replacement,
  RunningDispatch,
  Snapshot,
} from "../kernel";
import type { Checked, FactoryDefinition, Named, Names, Scenario, ScenarioFor, Submission } from "../model";
import type { EmulateOptions, RunStatus, Step } from "../run";
import type { History } from "./history/types";

/** What makes a run, as `emulate` takes it. */
export type PlayerInputs = Pick<
  EmulateOptions,
  "factory" | "scenario" | "sink" | "retry" | "limits" | "policy" | "from"
>;

export interface PlayerPace {
  /** Virtual milliseconds per real one. Default 1. A server has its own. */
  speed?: number | undefined;
  /** The longest real wait for the next Step; the clock then jumps to it. Default: no limit. */
  maxGapMs?: number | undefined;
  /** The real time between two ticks of `clock$`. Default 100. */
  tickMs?: number | undefined;
  /** Real time. Default `asyncScheduler`. */
  clock?: SchedulerLike | undefined;
  /** Past this many events of an emulation or a server, the older half is forgotten. Default 400,000. */
  keepEvents?: number | undefined;
}

export interface RecordingInputs {
  /** As `parseRecording` gives it. Bare events will do, as `{ events }`. */
  recording: Partial<Omit<FactoryRecording, "emulator">> & {
    readonly events: FactoryRecording["events"];
    readonly emulator?: Partial<FactoryRecording["emulator"]>;
  };
}

export interface ServerInputs {
  /** A `serve` or a hosted runtime, as `connect` takes it. */
  url: string | URL;
  token?: string | undefined;
}

export type PlayerOptions = PlayerPace & (PlayerInputs | RecordingInputs | ServerInputs);

export interface PlayerStatus {
  /** From 0. The next begins whenever the history is another: on a reset, here or at the server. */
  readonly generation: number;
  /** The status of the Step at the position, or `starting` before the first. `error` is a source that failed for good. */
  readonly phase: "starting" | RunStatus | "error" | "disposed";
  /** At a server's present, this and `speed` are the server's own. */
  readonly isPlaying: boolean;
  readonly speed: number;
  /** The cause, in the phases `error` and `limit`. */
  readonly error: unknown;
}

export type PlayerControl =
  "play" | "pause" | "setSpeed" | "step" | "submit" | "move" | "decide" | "replaceFactory" | "reset" | "replace";

/** What the player plays, and what can be asked of it now. */
export interface PlayerSource {
  readonly kind: "emulation" | "recording" | "server";
  /** The phase at the end of the history, wherever the position is. */
  readonly phase: PlayerStatus["phase"];
  /** Whether the position is at the end of the history. In a run that goes on, it then moves with it. */
  readonly isAtEnd: boolean;
  /** `open` for all but a server. Only `unreachable` is tried again. */
  readonly connection: "connecting" | "open" | "unreachable" | "needs-token" | "wrong-token" | "refused";
  /** What is wrong with the connection, as a sentence. */
  readonly trouble: string | undefined;
  /** The controls that would reject now, each with its reason. */
  readonly cannot: Readonly<Partial<Record<PlayerControl, string>>>;
  /** Sentences on what is missing from the history. */
  readonly notices: readonly string[];
  /** The places where the scenario means Work to rest. */
  readonly parked: readonly string[];
}

/** Why Work waits at the position. Both are worked out when first read, in time in proportion to the board. */
export interface Reasons {
  /** As `snapshot.blocked()`, by Work id. */
  readonly byWorkId: ReadonlyMap<string, BlockedWork>;
  /** Set if the source cannot say for some or all of the Work, and says why. */
  readonly caveat: string | undefined;
}

/** It gives each subscriber its value at once, and then each change. `getValue()` needs no subscriber. */
export type PlayerState<Value> = DefaultedStateObservable<Value>;

export type IsEqual<Value> = (before: Value, after: Value) => boolean;

/**
 * An emulation, a recording or a server, for a UI. Subscribers only watch: they never restart it. Members need no
 * `this`. A control that the source cannot obey rejects with a `FactoryEmulatorCommandError`.
 */
export interface Player<N extends Names = Names> {
  /** The board at the position. */
  readonly snapshot$: PlayerState<Snapshot<N>>;
  readonly status$: PlayerState<PlayerStatus>;
  /** The playback position, in whole virtual milliseconds. While playing it also ticks between Steps. */
  readonly clock$: PlayerState<number>;
  readonly dispatches$: PlayerState<readonly RunningDispatch<N>[]>;
  /** The Factory in force at the position. Undefined until a source has shown one. */
  readonly factory$: PlayerState<FactoryDefinition | undefined>;
  readonly source$: PlayerState<PlayerSource>;
  readonly history$: PlayerState<History>;
  readonly reasons$: PlayerState<Reasons>;
  /** Each Step of whichever run is current, once: when the position first comes to it. */
  readonly steps$: Observable<Step<N>>;
  work$(workId: string): PlayerState<BoardWork<N> | undefined>;
  /** The waiting Work in a place (`type:state`). */
  count$(place: N["place"]): PlayerState<number>;
  pool$(name: N["pool"]): PlayerState<Snapshot["pools"][string] | undefined>;
  /** A part of the snapshot. By default lists and plain objects are equal if their items are identical. */
  select<Value>(pick: (snapshot: Snapshot<N>) => Value, isEqual?: IsEqual<Value>): PlayerState<Value>;
  /** The same for each key. A key gives the same state again, so a component may ask for it as it renders. */
  selectByKey<Key, Value>(
    pick: (snapshot: Snapshot<N>, key: Key) => Value,
    isEqual?: IsEqual<Value>,
  ): (key: Key) => PlayerState<Value>;
  /** The latest value of an operator over the Steps from the start to the position. */
  project<Value>(operator: OperatorFunction<Step<N>, Value>): PlayerState<Value | undefined>;

  /** A recording that is at its end starts again. */
  play(): Promise<void>;
  pause(): Promise<void>;
  setSpeed(speed: number): Promise<void>;
  /** Pauses, and takes every Step of the next instant at which anything happens. */
  step(): Promise<void>;
  /**
   * Shows the board once everything up to `atMs` has happened. An emulation runs on as far as it must; the others stop
   * at their end. `Infinity` is the end of the history. The states have changed on return, unless a sink or a server
   * must be waited for.
   */
  seek(atMs: number): Promise<void>;
  /** Resolves once the sink has accepted the batch. A refusal rejects with a `FactoryEmulatorSubmissionError`. */
  submit<const Given = Submission>(submission: Checked<Given, Named<Submission, N>>): Promise<CommandResult>;
  /** Like `submit`, but a refusal is a `FactoryEmulatorCommandError`. */
  move(request: MoveRequest): Promise<CommandResult>;
  decide(decision: Decision): Promise<CommandResult>;
  /** The `replace` command: the run goes on, with its board, under another Factory. */
  replaceFactory(replacement: Replacement): Promise<CommandResult>;
  /** Starts the next generation. Nothing of the old one arrives afterwards. */
  reset(): Promise<void>;
  /**
   * `reset`, with these inputs in place of the present ones. A Factory or a scenario drops the present `from`.
   * Bad input throws, and the present run goes on.
   */
  replace<const Given = Scenario>(
    inputs: Partial<Omit<PlayerInputs, "scenario">> & { scenario?: ScenarioFor<Given> | undefined },
  ): Promise<void>;
  /** Stops the run and its timers for good. States keep their last values, and controls do nothing. */
  dispose(): void;
}
