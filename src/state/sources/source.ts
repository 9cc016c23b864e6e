import type { SchedulerLike } from "rxjs";
import type { Command, CommandResult, Snapshot } from "../../kernel";
import type { Step } from "../../run";
import { FactoryEmulatorCommandError } from "../../upstream";
import type { Tape } from "../history/tape";
import type { PlayerInputs, PlayerSource, PlayerStatus } from "../types";

export interface Settings {
  readonly speed: number | undefined;
  readonly maxGapMs: number | undefined;
  readonly clock: SchedulerLike;
  readonly keepEvents: number;
}

/** A point of the history: a time, and the number of the last Step that has happened by then. */
export interface Position {
  readonly index: number;
  readonly atMs: number;
}

/** A run as far as it has come, and the controls of its end. To look back is the playhead's job. */
export interface Source {
  readonly kind: PlayerSource["kind"];
  readonly tape: Tape;
  readonly generation: number;
  /** The last Step that this generation shares with the one before, if it is a branch of it. */
  readonly branchedAt?: number | undefined;
  /** The end of the history. */
  readonly endMs: number;
  readonly phase: PlayerStatus["phase"];
  readonly error: unknown;
  /** Whether the end moves. */
  readonly isPlaying: boolean;
  readonly speed: number;
  describe(isAtEnd: boolean): Pick<PlayerSource, "connection" | "trouble" | "cannot" | "notices" | "parked">;
  /** Undefined before the first and after the last. */
  stepAt(index: number): Step | undefined;
  /** It keeps its identity while it is asked for the same board. */
  snapshotAt(index: number): Snapshot;
  /** Why the snapshot's `blocked()` is not the whole truth, if it is not. */
  caveatAt(index: number): string | undefined;

  /** Only the first call does anything. */
  start(): void;
  setSpeed(speed: number): Promise<void> | undefined;
  /** Absent where the end cannot be stopped, or never moves. */
  readonly setPlaying?: ((isPlaying: boolean) => Promise<void> | undefined) | undefined;
  step?(): void;
  /** Brings the end as near to a time as it can come. There is a promise only if that must be waited for. */
  reach?(atMs: number): Promise<void> | undefined;
  /** `from` is the position, if that is not the end. */
  send?(command: Command, from: Position | undefined): Promise<CommandResult>;
  reset(): Promise<void> | undefined;
  replace?(inputs: Partial<PlayerInputs>): void;
  dispose(): void;
}

export const ENDED = "The run has ended.";

export function commandError(code: string, message: string): FactoryEmulatorCommandError {
  return new FactoryEmulatorCommandError([{ code, path: [], message }]);
}

export function runEnded(): FactoryEmulatorCommandError {
  return commandError("run_ended", "The run has ended, or was reset, replaced or disposed of.");
}

export function isOpen(phase: PlayerStatus["phase"]): boolean {
  return phase === "starting" || phase === "running" || phase === "idle";
}

/** One reason for each of the commands. */
export function noCommands(reason: string): PlayerSource["cannot"] {
  return { submit: reason, move: reason, decide: reason, replaceFactory: reason };
}

export function forgetting({ first }: Tape): string[] {
  return first > 0 ? ["The oldest events are forgotten, so the history and its totals start later than the run."] : [];
}
