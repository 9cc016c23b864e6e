import { known } from "../../common";
import { tallyEntries } from "../../model";
import type { TrackedWork } from "../board";
import type { World } from "../world";

/** Whether a Work waits, unfinished, and has a failed state to go to. */
export function canFail({ board }: World, tracked: TrackedWork): boolean {
  const place = board.placeOf(tracked.token);
  return tracked.isWaiting && !place.isFinished && place.workType.failed !== undefined;
}

/** Moves waiting Work to its failed state without a dispatch. Nothing else about it changes. */
export function fail(
  { board, changes }: World,
  tracked: TrackedWork,
  cause: { triggerWorkId: string } | { reason: string },
): void {
  const before = tracked.token;
  board.put(tracked, { ...before, place: known(board.placeOf(before).workType.failed).index });
  changes.add({ type: "moved", from: before, to: tracked.token, cause: { source: "cascading-failure", ...cause } });
}

/** The circuit breaker: fails Work that has failed too often in a row at some station. */
export function tripBreaker(world: World, tracked: TrackedWork): void {
  if (tracked.token.failures.length === 0 || !canFail(world, tracked)) return;
  for (const [index, count] of tallyEntries(tracked.token.failures)) {
    const { name, maxRetries } = world.station(index);
    if (count < maxRetries) continue;
    fail(world, tracked, { reason: `${name} failed ${count} time${count > 1 ? "s" : ""} in a row` });
    return;
  }
}
