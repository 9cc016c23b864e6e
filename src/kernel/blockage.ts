import type { Dependency, Token } from "../events";
import type { Place, Station } from "../model";
import type { BlockedReason } from "./board-views";
import type { RunState } from "./ledger/rows";

/** What keeps a Work from one station. */
export interface Obstacle {
  readonly station: Station;
  readonly reason: BlockedReason;
  readonly text: string;
  /** For `dependency`: those that do not hold. */
  readonly unmet?: readonly Dependency[];
  /** The inputs that hold no partner for it. */
  readonly lacking?: readonly Place[];
  /** For `guard`: the older parent that goes first. */
  readonly ahead?: Token;
}

/** Why one Work waits: for each station that could take it, worker stations first, what stops it there. */
export interface Blockage {
  readonly token: Token;
  readonly reason: BlockedReason;
  readonly obstacles: readonly Obstacle[];
}

/** A board between two steps, of a Run or behind a snapshot. */
export interface RestingBoard {
  state(): RunState;
  blockages(): readonly Blockage[];
}
