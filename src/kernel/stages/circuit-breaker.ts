import { type MonoTypeOperatorFunction, map } from "rxjs";
import type { WorkChange } from "../../../operators";
import type { Board, TrackedWork } from "../board";
import { tripBreaker } from "../rules/fail";
import { noteScheduledWork } from "../rules/timers";
import type { Turn } from "./turn";

function reportOf(board: Board, { token, isWaiting, isGone }: TrackedWork): WorkChange<number> {
  const { state, type, workType } = board.placeOf(token);
  return {
    id: token.work.slot,
    state: isWaiting ? state : undefined,
    stateType: type,
    isGone,
    dependsOn: token.work.dependsOn,
    failedState: workType.failed?.state,
    order: token.entry,
  };
}

/**
 * Fails the Work, and the controllers, that have had too many failures in a row. It then tells the dependency operators
 * where the linked Work that this turn touched now stands.
 *
 * ```text
 * turns           -a-b-c-|    each: a dispatch fails, and its Work goes back
 * circuitBreaker  -a-b-C-|    C: the Work has moved to its failed state
 * ```
 */
export function circuitBreaker(): MonoTypeOperatorFunction<Turn> {
  return map((turn) => {
    const { world } = turn;
    const { board } = world;
    let hasLinked = false;
    // Both may touch further Work, which this loop then reaches.
    for (const tracked of board.touched) {
      tripBreaker(world, tracked);
      noteScheduledWork(world, tracked);
      hasLinked ||= tracked.isLinked;
    }
    if (hasLinked)
      turn.changes = board.touched.filter(({ isLinked }) => isLinked).map((linked) => reportOf(board, linked));
    return turn;
  });
}
