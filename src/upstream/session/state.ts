import type { Change } from "../../events";
import type { Commit, RunState, Snapshot } from "../../kernel";
import { type Model, timeText } from "../../model";
import { type FactoryEmulatorSessionWork, StayHistory } from "./history";

export interface FactoryEmulatorSessionCounters {
  commands: number;
  events: number;
  completedDispatches: number;
}

export interface StartedState {
  lifecycle: "started" | "closed";
  sessionId: string;
  virtualTime: string;
  virtualElapsedMs: number;
  /** A history: one entry for each submitted Work and each routed output. */
  works: FactoryEmulatorSessionWork[];
  ruleCursors: Record<string, number>;
  counters: FactoryEmulatorSessionCounters;
}

export type FactoryEmulatorSessionState =
  { lifecycle: "pre-start"; virtualElapsedMs: 0; counters: FactoryEmulatorSessionCounters } | StartedState;

/** A session's committed run at one moment. `log` only grows, so its first `logLength` batches stay this moment's. */
export interface Moment {
  readonly model: Model;
  readonly commit: Commit;
  readonly snapshot: Snapshot;
  /** The board that the log starts from, if that is not empty. */
  readonly stored: RunState | undefined;
  readonly log: readonly (readonly Change[])[];
  readonly logLength: number;
}

export function preStartState(): FactoryEmulatorSessionState {
  return { lifecycle: "pre-start", virtualElapsedMs: 0, counters: { commands: 0, events: 0, completedDispatches: 0 } };
}

/** `first` is the Model that the log starts under. */
export function stateAt(
  first: Model,
  { model, commit, snapshot, stored, log, logLength }: Moment,
  commands: number,
): StartedState {
  const { nowMs, isClosed, events, completedDispatches } = commit.counters;
  const history = new StayHistory(first, stored, log.slice(0, logLength));
  return {
    lifecycle: isClosed ? "closed" : "started",
    sessionId: model.ids.sessionId,
    virtualTime: timeText(model.script, nowMs),
    virtualElapsedMs: nowMs,
    works: history.works(new Set(snapshot.blocked().map(({ workId }) => workId))),
    ruleCursors: history.ruleCursors(),
    counters: { commands, events, completedDispatches },
  };
}

/** Adds an own, enumerable, writable property whose value is made when it is first read. */
export function withLazy<Base extends object, Key extends string, Value>(
  base: Base,
  key: Key,
  make: () => Value,
): Base & Record<Key, Value> {
  let made: { value: Value } | undefined;
  return Object.defineProperty(base, key, {
    enumerable: true,
    configurable: true,
    get: () => {
      made ??= { value: make() };
      return made.value;
    },
    set: (value: Value) => {
      made = { value };
    },
  }) as Base & Record<Key, Value>;
}
