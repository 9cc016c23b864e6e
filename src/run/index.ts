export { type EmulateOptions, emulate, readInputs, streamOf } from "./emulate";
export { type RunStatus, type Step, stepsOf } from "./step";
export { batchesOf } from "./stream-agenda";
