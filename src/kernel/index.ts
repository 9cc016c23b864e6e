export type { Batch } from "./batch";
export type { Blockage, RestingBoard } from "./blockage";
export type {
  BlockedReason,
  BlockedWork,
  BoardWork,
  RefusedSubmission,
  RunningDispatch,
  Snapshot,
} from "./board-views";
export { carryState } from "./carry/carry";
export { type Checkpoint, readCheckpoint, sealed, writeCheckpoint } from "./checkpoint/checkpoint";
export { Flaw } from "./checkpoint/checks";
export { boardAfter, type PastBatch } from "./checkpoint/from-events/board-after";
export { stillRunning } from "./checkpoint/from-events/still-running";
export { applyPatches, type Patch, patchBetween } from "./checkpoint/patch";
export type { StateV1 } from "./checkpoint/v1";
export type { Command, CommandResult, Control, Decision, MoveRequest, Replacement } from "./command";
export type { Commit } from "./ledger/commit";
export { type Dispatch, type Family, isStopped, type RunState } from "./ledger/rows";
export {
  DEFAULT_FACTORY_EMULATOR_LIMITS,
  FACTORY_EMULATOR_LIMIT_HARD_CAPS,
  type FactoryEmulatorExecutionDiagnostic,
  FactoryEmulatorExecutionPausedError,
  type FactoryEmulatorLimits,
  LIMIT_OPTIONS,
  type Limits,
  limitIssues,
  MOST_WORK_ITEMS,
  type ResolvedFactoryEmulatorLimits,
} from "./limits";
export { outcomeOf, usageOf } from "./outcome";
export { FutureWork } from "./prospects/future-work";
export { intakesOf, type Reach, reach } from "./prospects/reach";
export { allRoutes, canDispatch, emittedBatches, nameTies } from "./prospects/stations";
export { strandedOn } from "./prospects/stranded";
export { type Request, RUN_ENDED, readRequest, refusal } from "./request";
export { cursorSubjects } from "./rule-book";
export { countsTowardsBreaker, routesFor } from "./rules/route";
export { timingOf } from "./rules/start";
export { openRun, type Run, type RunOptions } from "./run";
export { LedgerSnapshot, snapshotsOf } from "./snapshot";
export { WINDOW } from "./stages/dispatch";
export type { Order } from "./stages/turn";
export { sourceKey } from "./timetable";
export { visitsOf } from "./views";
