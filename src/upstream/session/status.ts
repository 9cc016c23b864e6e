import { copyJson } from "../../common";
import type { BlockedWork, FactoryEmulatorExecutionDiagnostic, RefusedSubmission, Snapshot } from "../../kernel";
import { type Model, timeText } from "../../model";
import type { Settings } from "./options";
import type { Moment } from "./state";

export type FactoryEmulatorCommand =
  "start" | "submit" | "move" | "decide" | "replace" | "advanceBy" | "advanceToNext" | "close" | "reset";

export type FactoryEmulatorBudgetUsage = Record<
  "completedDispatches" | "events" | "virtualElapsedMs",
  { used: number; limit: number }
>;

export interface FactoryEmulatorPendingTransactionStatus {
  command: FactoryEmulatorCommand;
  phase: "sink-write" | "sink-close";
  eventCount: number;
}

export type FactoryEmulatorSessionError = { command: FactoryEmulatorCommand; message: string } & (
  | { code: "sink_write_rejected"; operation: "write" }
  | { code: "sink_close_rejected"; operation: "close" }
  | { code: "execution_paused"; operation: "execute"; diagnostic: FactoryEmulatorExecutionDiagnostic }
);

export interface FactoryEmulatorSessionStatus {
  phase: "error" | "active" | "ready" | "waiting" | "idle" | "closed";
  reason: string;
  virtualTime: string;
  virtualElapsedMs: number;
  budgetUsage: FactoryEmulatorBudgetUsage;
  /** All Work that cannot start now, and why. */
  blocked: BlockedWork[];
  /** Batches of the scenario's own that the board refused; absent if there are none. */
  refusals?: RefusedSubmission[];
  pendingTransaction?: FactoryEmulatorPendingTransactionStatus;
  error?: FactoryEmulatorSessionError;
}

/** What a session is doing, as opposed to what it has committed. */
export interface Activity {
  readonly command: FactoryEmulatorCommand | undefined;
  readonly pendingTransaction: FactoryEmulatorPendingTransactionStatus | undefined;
  readonly error: FactoryEmulatorSessionError | undefined;
}

export function countUnfinished({ net }: Model, { counts }: Snapshot): number {
  return net.places.reduce((sum, { id, isFinished }) => sum + (isFinished ? 0 : (counts[id] ?? 0)), 0);
}

function phaseOf(
  model: Model,
  moment: Moment | undefined,
  { command, error }: Activity,
): [FactoryEmulatorSessionStatus["phase"], string] {
  if (error) return ["error", error.message];
  if (command) return ["active", `${command} is in flight.`];
  if (!moment) return ["idle", "The session has not started."];
  if (moment.commit.counters.isClosed) return ["closed", "The session is closed."];
  const { snapshot } = moment;
  const running = snapshot.dispatches().length;
  if (running > 0) return ["active", `Dispatches running: ${running}.`];
  const waiting = snapshot.blocked().length - snapshot.unroutable().length;
  const ready = countUnfinished(model, snapshot) - waiting;
  if (ready > 0) return ["ready", `${ready} Work can start at the next advance.`];
  return waiting > 0
    ? ["waiting", `${waiting} Work cannot start; blocked says why.`]
    : ["idle", "No Work is unfinished."];
}

export function statusAt(
  { model: first, limits }: Settings,
  moment: Moment | undefined,
  activity: Activity,
): FactoryEmulatorSessionStatus {
  const model = moment?.model ?? first;
  const { nowMs = 0, events = 0, attemptEvents = 0, completedDispatches = 0 } = moment?.commit.counters ?? {};
  const [phase, reason] = phaseOf(model, moment, activity);
  const refusals = moment?.snapshot.refusals();
  return copyJson({
    phase,
    reason,
    virtualTime: timeText(model.script, nowMs),
    virtualElapsedMs: nowMs,
    budgetUsage: {
      completedDispatches: { used: completedDispatches, limit: limits.maxCompletedDispatches },
      events: { used: events - attemptEvents, limit: limits.maxEvents },
      virtualElapsedMs: { used: nowMs, limit: limits.maxVirtualElapsedMs },
    },
    blocked: [...(moment?.snapshot.blocked() ?? [])],
    refusals: refusals?.length ? [...refusals] : undefined,
    pendingTransaction: activity.pendingTransaction,
    error: activity.error,
  });
}
