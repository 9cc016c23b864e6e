export {
  hostedOrder,
  InstantScheduler,
  oldestFirst,
  type PlaybackOptions,
  PlaybackScheduler,
  type Policy,
  type PolicyStation,
  shuffledTies,
  type WaitingWork,
} from "../../schedulers";
