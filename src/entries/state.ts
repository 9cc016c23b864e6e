export {
  createPlayer,
  type Player,
  type PlayerInputs,
  type PlayerOptions,
  type PlayerState,
  type PlayerStatus,
} from "../state";
