export { InstantScheduler, type PlaybackOptions, PlaybackScheduler } from "../../schedulers";
