import { type MonoTypeOperatorFunction, map } from "rxjs";
import { completeDispatch } from "../rules/complete";
import type { World } from "../world";
import type { Turn } from "./turn";

function completeAllDue(world: World): void {
  const { due, counters } = world;
  for (let running = due.peek(); running?.dispatch.dueMs === counters.nowMs; running = due.peek()) {
    completeDispatch(world, running);
    // Checked as it goes: one batch of emitted Work could otherwise fill the memory.
    world.checkRoom(0);
  }
}

/**
 * Ends every dispatch that is due, and routes its Work. Other turns pass through.
 *
 * ```text
 * turns     -a-b-|    a: any other turn    b: a turn for `complete`
 * complete  -a-B-|    B: the dispatches due at its time have ended
 * ```
 */
export function complete(): MonoTypeOperatorFunction<Turn> {
  return map((turn) => {
    if (turn.stepFor === "complete") completeAllDue(turn.world);
    return turn;
  });
}
