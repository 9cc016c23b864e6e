export { type EmulateOptions, emulate, readInputs } from "./emulate";
export { type ForkOptions, fork } from "./fork";
export { type CheckpointOfOptions, checkpointOf, factoryFor, recordedBoard } from "./recorded-checkpoint";
export { type RunStatus, type Step, stepsOf } from "./step";
export { batchesOf } from "./stream-agenda";
