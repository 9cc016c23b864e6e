export { InstantScheduler } from "./instant-scheduler";
export { type PlaybackOptions, PlaybackScheduler } from "./playback-scheduler";
