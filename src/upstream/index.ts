export {
  compareFactoryEmulatorRuntimeReference,
  type FactoryEmulatorRuntimeReferenceComparisonSurface,
  type FactoryEmulatorRuntimeReferenceConformanceResult,
  type FactoryEmulatorRuntimeReferenceDivergence,
} from "./references/compare";
export { loadFactoryEmulatorRuntimeReferences } from "./references/load";
export {
  type FactoryEmulatorRuntimeReferenceIssue,
  type FactoryEmulatorRuntimeReferenceIssueCode,
  type SafeParseFactoryEmulatorRuntimeReferenceResult,
  safeParseFactoryEmulatorRuntimeReference,
} from "./references/parse";
export {
  FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION,
  type FactoryEmulatorRuntimeReference,
  type FactoryEmulatorRuntimeReferenceProvenance,
  type FactoryEmulatorRuntimeReferenceSemantics,
  type FactoryEmulatorRuntimeReferenceTick,
} from "./references/reference";
export {
  FactoryEmulatorCommandError,
  FactoryEmulatorLifecycleError,
  FactoryEmulatorPendingCommandError,
  FactoryEmulatorSubmissionError,
} from "./session/errors";
export type { FactoryEmulatorNormalizedRelation, FactoryEmulatorSessionWork } from "./session/history";
export type { FactoryEmulatorSessionOptions } from "./session/options";
export { createFactoryEmulatorSession } from "./session/session";
export type { FactoryEmulatorSessionCounters, FactoryEmulatorSessionState } from "./session/state";
export type {
  FactoryEmulatorBudgetUsage,
  FactoryEmulatorCommand,
  FactoryEmulatorPendingTransactionStatus,
  FactoryEmulatorSessionError,
  FactoryEmulatorSessionStatus,
} from "./session/status";
export type {
  FactoryEmulatorAdvanceReceipt,
  FactoryEmulatorCloseReceipt,
  FactoryEmulatorResetReceipt,
  FactoryEmulatorSession,
  FactoryEmulatorStartReceipt,
  FactoryEmulatorSubmitReceipt,
} from "./session/types";
export { checkCapacity, checkRoom } from "./sinks/event-log";
export { MemoryFactoryEventSink, type MemoryFactoryEventSinkOptions } from "./sinks/memory-sink";
export { RecordingFactoryEventSink, type RecordingFactoryEventSinkOptions } from "./sinks/recording-sink";
export { FactoryEventSinkError, type FactoryEventSinkErrorCode } from "./sinks/sink-error";
export { writeFactoryEventsIfCompatible } from "./sinks/write-if-compatible";
