export type { Summary } from "./summary/summary";
export type { SweepAdvice, SweepGain } from "./sweep/advice";
export type { SweepNote } from "./sweep/caveats";
export type { Estimate } from "./sweep/estimate";
export type { SweepPoint } from "./sweep/point-tally";
export { type SweepOptions, type SweepResult, sweep } from "./sweep/sweep";
export { runSweepTask, type SweepRunner, type SweepTask, type SweepTaskResult } from "./sweep/task";
