export { HOSTED_BATCH } from "./batches";
export { builtFile } from "./built-file";
export { checkedStream, followLinks } from "./destination";
export { FactoryDraft } from "./edit/draft";
export { heapBytes, limitsWithinHeap, MORE_HEAP } from "./heap";
export { type InputOptions, type LoadedInputs, type LoadFactoryOptions, loadFactory, loadInputs } from "./inputs";
export { MAX_YAML_LENGTH, MIB } from "./limits";
export { Output, OutputError, type OutputTarget, writeFileWhole } from "./output";
export { describeProblem, Findings, fileProblem, InputError, type Problem } from "./problem";
export { factoryOfRecording } from "./recorded-factory-file";
export { type LoadRecordingOptions, loadRecording } from "./recording-file";
export { recordingsAt } from "./recording-folder";
export type { Passage, Section } from "./report/explanation";
export { livePageHtml, type Page, pageHtml } from "./report/page";
export { ReportFile, type ReportHeader } from "./report/report-file";
export { loadScenario } from "./scenario-file";
export {
  createEventFileSink,
  createRecordingFileSink,
  type FileSink,
  type RecordingEnding,
  type RecordingFileHeader,
  type RecordingFileSink,
} from "./sinks";
export { loadSuite } from "./suite";
export { systemCause, systemCode } from "./system-error";
