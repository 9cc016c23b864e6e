export { type Agenda, drive } from "./drive";
export { InstantScheduler } from "./instant-scheduler";
export { outlastFlush } from "./outlast-flush";
export { type PlaybackOptions, PlaybackScheduler } from "./playback-scheduler";
