import { known } from "../../common";
import { tallyEntries } from "../../model";
import type { Cell } from "../board";
import type { World } from "../world";

/** Whether a Work waits, unfinished, and has a failed state to go to. */
export function canFail({ board }: World, cell: Cell): boolean {
  const place = board.placeOf(cell.token);
  return cell.isWaiting && !place.isFinished && place.workType.failed !== undefined;
}

/** Moves waiting Work to its failed state without a dispatch. Nothing else about it changes. */
export function fail(
  { board, events }: World,
  cell: Cell,
  cause: { triggerWorkId: string } | { reason: string },
): void {
  const before = cell.token;
  board.put(cell, { ...before, place: known(board.placeOf(before).workType.failed).index });
  events.stateChanged(before, cell.token, { source: "cascading-failure", ...cause });
}

/** The circuit breaker: fails Work that has failed too often in a row at some station. */
export function tripBreaker(world: World, cell: Cell): void {
  if (cell.token.failures.length === 0 || !canFail(world, cell)) return;
  for (const [index, count] of tallyEntries(cell.token.failures)) {
    const { name, maxRetries } = world.station(index);
    if (count < maxRetries) continue;
    fail(world, cell, { reason: `${name} failed ${count} time${count > 1 ? "s" : ""} in a row` });
    return;
  }
}
