export { type ReplayOptions, type ReplayStep, replayRecording } from "../operators/replay-recording";
export {
  type FactoryEmulatorConfigurationDiagnostic,
  FactoryEmulatorConfigurationError,
} from "./common/configuration-error";
export type { Issue } from "./common/issue";
export type {
  FactoryEvent,
  FactoryEventContext,
  FactoryEventRelation,
  FactoryEventSink,
  FactoryEventType,
  FactoryEventWork,
} from "./events/event";
export { type ParseRecordingOptions, parseRecording } from "./events/parse-recording";
export type { FactoryRecording } from "./events/recording";
export { FactoryRecordingError, type RecordingIssue } from "./events/recording-error";
export { type FactoryEmulatorReplayedWork, replayFactoryEmulatorSubmissions } from "./events/replay-submissions";
export { type FactoryEmulatorCompatibilityResult, inspectFactoryEmulatorCompatibility } from "./factory/compatibility";
export type { FactoryEmulatorCompatibilityIssue, FactoryEmulatorCompatibilityIssueCode } from "./factory/declarations";
export type { FactoryDefinition, FactoryInput, FactoryWorkstation, WorkStateType } from "./factory/definition";
export { parseFactory } from "./factory/parse";
export type { Checkpoint } from "./kernel/checkpoint";
export { FactoryEmulatorDurationError } from "./kernel/clock";
export { type EmulateOptions, emulate } from "./kernel/emulate";
export {
  DEFAULT_FACTORY_EMULATOR_LIMITS,
  FACTORY_EMULATOR_LIMIT_HARD_CAPS,
  type FactoryEmulatorExecutionDiagnostic,
  FactoryEmulatorExecutionPausedError,
  type FactoryEmulatorLimits,
  type Limits,
  type ResolvedFactoryEmulatorLimits,
} from "./kernel/limits";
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
} from "./kernel/step";
export * from "./references";
export {
  type FactoryEmulatorScenarioCompatibilityIssueCode,
  type FactoryEmulatorScenarioIssue,
  type FactoryEmulatorScenarioIssueCode,
  FactoryEmulatorScenarioValidationError,
  isFactoryEmulatorScenarioCompatibilityIssueCode,
} from "./scenario/issues";
export {
  parseFactoryEmulatorScenario,
  type SafeParseFactoryEmulatorScenarioResult,
  safeParseFactoryEmulatorScenario,
} from "./scenario/parse";
export {
  FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION,
  type FactoryEmulatorOutcome,
  type FactoryEmulatorRule,
  type FactoryEmulatorRuleSelector,
  type FactoryEmulatorScenario,
  type Scenario,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioV2,
} from "./scenario/scenario";
export { scenarioSchema } from "./scenario/schema";
export type {
  FactoryEmulatorInitialSubmission,
  FactoryEmulatorInitialSubmissions,
  FactoryEmulatorSubmissionBatch,
  FactoryEmulatorSubmissionRelation,
  HostedBatch,
  Submission,
} from "./scenario/submission";
export {
  FactoryEmulatorCommandError,
  FactoryEmulatorLifecycleError,
  FactoryEmulatorPendingCommandError,
  FactoryEmulatorSubmissionError,
} from "./session/errors";
export type { FactoryEmulatorNormalizedRelation, FactoryEmulatorSessionWork } from "./session/history";
export { createFactoryEmulatorSession } from "./session/session";
export type { FactoryEmulatorSessionCounters, FactoryEmulatorSessionState } from "./session/state";
export type {
  FactoryEmulatorBudgetUsage,
  FactoryEmulatorPendingTransactionStatus,
  FactoryEmulatorSessionError,
  FactoryEmulatorSessionStatus,
} from "./session/status";
export type {
  FactoryEmulatorAdvanceReceipt,
  FactoryEmulatorCloseReceipt,
  FactoryEmulatorCommand,
  FactoryEmulatorResetReceipt,
  FactoryEmulatorSession,
  FactoryEmulatorSessionOptions,
  FactoryEmulatorStartReceipt,
  FactoryEmulatorSubmitReceipt,
} from "./session/types";
export * from "./sinks";
