import { checkSpeed } from "../../schedulers";
import type { Command, CommandResult } from "../kernel";
import type { Submission } from "../model";
import type { Playhead } from "./playhead";
import { commandError, ENDED, runEnded, type Source } from "./sources/source";
import type { Player, PlayerControl, PlayerInputs } from "./types";

/** What the controls need of their player. */
export interface Deck {
  readonly source: Source;
  readonly playhead: Playhead;
  isDisposed(): boolean;
  /** Tells the subscribers, once, of all that `act` changes. */
  batch<Result>(act: () => Result): Result;
  publish(): void;
}

type Outcome = Promise<void> | undefined;

export function controlsOf({
  source,
  playhead,
  isDisposed,
  batch,
  publish,
}: Deck): Pick<Player, PlayerControl | "seek"> {
  /** The seek that waits for a sink or a server. A later seek, a step or a reset takes its place. */
  let pending: { keepsPlaying: boolean } | undefined;

  function refusal(name: PlayerControl | "seek"): Promise<never> | undefined {
    const reason = name === "seek" ? undefined : source.describe(playhead.isAtEnd).cannot[name];
    const isOver = reason === ENDED;
    return reason === undefined ? undefined : Promise.reject(isOver ? runEnded() : commandError("unsupported", reason));
  }

  function control(name: PlayerControl | "seek", act: () => Outcome, starts = true): Promise<void> {
    if (isDisposed()) return Promise.resolve();
    if (starts) source.start();
    const refused = refusal(name);
    if (refused) return refused;
    const outcome = act();
    publish();
    return outcome ?? Promise.resolve();
  }

  function pause(): Outcome {
    if (pending) pending.keepsPlaying = false;
    if (!playhead.isAtEnd) playhead.pause();
    else if (source.setPlaying)
      return source.isPlaying || source.kind === "server" ? source.setPlaying(false) : undefined;
    else if (source.isPlaying) playhead.holdAt(source.endMs);
    return undefined;
  }

  function play(): Outcome {
    if (pending) pending.keepsPlaying = true;
    if (playhead.isAtEnd && source.kind === "recording") playhead.moveTo(0, false);
    if (playhead.isAtEnd) return source.setPlaying?.(true);
    playhead.play();
    return undefined;
  }

  function seek(atMs: number): Outcome {
    const isOwn = source.kind === "emulation";
    // A server goes on without the player, which would only trail it.
    const own = {
      keepsPlaying: pending?.keepsPlaying ?? (playhead.isPlaying && (source.kind !== "server" || !playhead.isAtEnd)),
    };
    pending = own;
    const arrive = (): undefined => {
      if (pending !== own || isDisposed()) return;
      pending = undefined;
      const { keepsPlaying } = own;
      playhead.keepUp();
      playhead.moveTo(atMs, keepsPlaying);
      if (isOwn && playhead.isAtEnd && keepsPlaying) source.setPlaying?.(true);
    };
    if (isOwn) source.setPlaying?.(false);
    const waiting = isOwn && atMs < source.endMs ? undefined : source.reach?.(atMs);
    return waiting ? waiting.then(() => batch(arrive)) : arrive();
  }

  function step(): Outcome {
    if (playhead.isAtEnd) return void source.step?.();
    const { tape } = source;
    const nextMs = tape.step(playhead.index + 1)?.virtualElapsedMs;
    playhead.moveTo(nextMs ?? Infinity, false);
    return nextMs === undefined ? void source.step?.() : undefined;
  }

  function send(name: PlayerControl, command: Command): Promise<CommandResult> {
    if (isDisposed()) return Promise.reject(runEnded());
    source.start();
    const refused = refusal(name);
    if (refused || !source.send) return refused ?? Promise.reject(runEnded());
    if (playhead.isAtEnd) return source.send(command, undefined);
    const { generation } = source;
    const { position, isPlaying } = playhead;
    return batch(() => {
      if (source.kind === "server") playhead.follow();
      const result = source.send?.(command, position) as Promise<CommandResult>;
      if (source.generation !== generation && isPlaying) source.setPlaying?.(true);
      return result;
    });
  }

  const moving = (act: () => Outcome) => (): Outcome => {
    pending = undefined;
    return act();
  };

  return {
    play: () => control("play", play),
    pause: () => control("pause", pause),
    step: () => control("step", moving(step)),
    setSpeed: (speed) => control("setSpeed", () => source.setSpeed(checkSpeed(speed))),
    seek(atMs) {
      if (typeof atMs !== "number" || Number.isNaN(atMs)) {
        return Promise.reject(new RangeError(`The time must be a number of milliseconds, but is ${String(atMs)}.`));
      }
      return control("seek", () => batch(() => seek(Math.max(0, Math.floor(atMs)))));
    },
    submit: (submission) => send("submit", { type: "submit", submission: submission as Submission }),
    move: (request) => send("move", { ...request, type: "move" }),
    decide: (decision) => send("decide", { ...decision, type: "decide" }),
    replaceFactory: (replacement) => send("replaceFactory", { ...replacement, type: "replace" }),
    reset: () =>
      control(
        "reset",
        moving(() => source.reset()),
        source.kind === "server",
      ),
    replace: (inputs) =>
      control(
        "replace",
        moving(() => void source.replace?.(inputs as Partial<PlayerInputs>)),
        false,
      ),
  };
}
