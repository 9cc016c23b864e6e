export { type LoadFactoryOptions, loadFactory } from "./files/factory-file";
export { OutputError, type OutputTarget } from "./files/output";
export { InputError, type Problem } from "./files/problem";
export { type LoadRecordingOptions, loadRecording } from "./files/recording-file";
export { loadScenario } from "./files/scenario-file";
export {
  createEventFileSink,
  createRecordingFileSink,
  type FileSink,
  type RecordingEnding,
  type RecordingFileHeader,
  type RecordingFileSink,
} from "./files/sinks";
export type { ServeOptions, ServerLimits, WebhookOptions } from "./server/options";
export { type EmulatorServer, serve } from "./server/serve";
export type { StateStore } from "./server/state/store";
export { createThreadRunner, type ThreadRunner, type ThreadRunnerOptions } from "./threads/runner";
