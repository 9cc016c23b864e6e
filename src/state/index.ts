export type { History, Series, Span, WorkMove } from "./history/types";
export { createPlayer } from "./player";
export type {
  Player,
  PlayerControl,
  PlayerInputs,
  PlayerOptions,
  PlayerSource,
  PlayerState,
  PlayerStatus,
  Reasons,
} from "./types";
