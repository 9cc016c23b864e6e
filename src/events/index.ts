export { attemptCountOf, isDispatchMove } from "./attempts";
export { Cascade, type CascadeMove, type WorkChange } from "./cascade";
export { ChangeReader, isPutBack, type ReadChange, type ReadDispatch, usageIn } from "./change-reader";
export type { Change, Outline, Usage } from "./changes";
export { carriesFactory, factoryIn, readEchoedFactory } from "./echoed-factory";
export {
  type DispatchOutcome,
  EVENT_SCHEMA_VERSION,
  type FactoryEvent,
  type FactoryEventContext,
  type FactoryEventRelation,
  type FactoryEventSink,
  type FactoryEventType,
  type FactoryEventWork,
  removedWorkIds,
  type SessionStatus,
  worksIn,
} from "./event";
export { EventClock } from "./event-clock";
export { eventCountOf } from "./event-count";
export { hostedTimeText } from "./event-work";
export { EventWriter, OUTCOMES } from "./event-writer";
export { inTodaysSpelling } from "./older-spellings";
export {
  looksLikeEvent,
  MAX_RECORDING_LENGTH,
  type ParseRecordingOptions,
  parseRecording,
  readEvent,
  recordingOf,
} from "./parse-recording";
export { isEmulated, recordedFactory } from "./recorded-factory";
export {
  isQuotaThrottle,
  readRecording,
  recordedSettings,
  recordingUntil,
  replacementIn,
  resizeIn,
  spanOfRecording,
} from "./recorded-run";
export { type FactoryRecording, RECORDING_SCHEMA_VERSION, type RecordingHeader } from "./recording";
export { FactoryRecordingError, type RecordingIssue, refusal } from "./recording-error";
export { eventIssues, headerIssues } from "./recording-format";
export { documentLayout, lineByLineLayout } from "./recording-layouts";
export { redactHeader, redactRecording } from "./redact-recording";
export { type FactoryEmulatorReplayedWork, replayFactoryEmulatorSubmissions } from "./replay-submissions";
export { authoredTags, emitterOf, isFiring, SCHEDULE_TAG, traceOf } from "./requests";
export {
  areScheduled,
  type Dependency,
  type DispatchStart,
  type Firing,
  NO_PLACE,
  newToken,
  newWork,
  type Token,
  type Work,
} from "./work";
