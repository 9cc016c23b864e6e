export { createPlayer } from "./player";
export type { Player, PlayerInputs, PlayerOptions, PlayerState, PlayerStatus } from "./types";
