export { type Checkpoint, checkpointOf, readCheckpoint, sealed } from "./checkpoint";
export { Flaw } from "./checkpoint/checks";
export { boardAfter } from "./checkpoint/from-events";
export { applyPatches, type Patch, patchBetween } from "./checkpoint/patch";
export type { StateV1 } from "./checkpoint/v1";
export { type Accepted, Kernel, type Order } from "./kernel";
export { Commit } from "./ledger/commit";
export { type Dispatch, type Family, type StoredState, type Token, viaOf } from "./ledger/rows";
export { type Changes, HOLDS, WORKS } from "./ledger/tables";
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
export { pipeline } from "./pipeline";
export { cursorSubjects } from "./rule-book";
export { type Request, RUN_ENDED, readRequest, refusal } from "./rules/commands";
export { countsTowardsBreaker, routesFor } from "./rules/route";
export { LedgerSnapshot } from "./snapshot";
export { keepCompiledCode } from "./specimen";
export type {
  BlockedReason,
  BlockedWork,
  BoardWork,
  Command,
  CommandResult,
  Decision,
  MoveRequest,
  RefusedSubmission,
  RunningDispatch,
  RunStatus,
  Snapshot,
  Step,
} from "./step";
export { Views, visitsOf } from "./views";
export { FIRST_HEAD } from "./world";
