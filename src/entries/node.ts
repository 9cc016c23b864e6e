export {
  createEventFileSink,
  createRecordingFileSink,
  type FileSink,
  InputError,
  type LoadFactoryOptions,
  type LoadRecordingOptions,
  loadFactory,
  loadRecording,
  loadScenario,
  OutputError,
  type OutputTarget,
  type Problem,
  type RecordingEnding,
  type RecordingFileHeader,
  type RecordingFileSink,
} from "../files";
export {
  type EmulatorServer,
  type ServeOptions,
  type ServerLimits,
  type StateStore,
  serve,
  type WebhookOptions,
} from "../server";
export { createThreadRunner, type ThreadRunner, type ThreadRunnerOptions } from "../threads";
