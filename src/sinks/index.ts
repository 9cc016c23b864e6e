export { MemoryFactoryEventSink, type MemoryFactoryEventSinkOptions } from "./memory-sink";
export { RecordingFactoryEventSink, type RecordingFactoryEventSinkOptions } from "./recording-sink";
export { FactoryEventSinkError, type FactoryEventSinkErrorCode } from "./sink-error";
export { writeFactoryEventsIfCompatible } from "./write-if-compatible";
