export { type Agenda, drive } from "./drive";
export { InstantScheduler } from "./instant-scheduler";
export { outlastFlush } from "./outlast-flush";
export { type PlaybackOptions, PlaybackScheduler } from "./playback-scheduler";
export { hostedOrder } from "./policies/hosted-order";
export { oldestFirst } from "./policies/oldest-first";
export type { Policy, PolicyStation, WaitingWork } from "./policies/policy";
export { policyWithId } from "./policies/registry";
export { shuffledTies } from "./policies/shuffled-ties";
