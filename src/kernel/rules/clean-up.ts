import type { Token } from "../../events";
import type { Place } from "../../model";
import type { World } from "../world";

const NONE: readonly Token[] = [];

/** Takes the lead's namesakes of its own trace, that entered before `firstEntry`, out of `places`. */
export function cleanUp(
  world: World,
  places: readonly Place[] | undefined,
  lead: Token,
  firstEntry: number,
): readonly Token[] {
  if (!places) return NONE;
  const stale = world.directory
    .clearable(lead.work)
    .filter(
      ({ isWaiting, token }) => isWaiting && token.entry < firstEntry && places.includes(world.board.placeOf(token)),
    )
    .sort((a, b) => a.token.entry - b.token.entry);
  for (const tracked of stale) {
    // At once, as the pass in hand could still start it.
    world.binder.withdraw(tracked);
    world.removeWork(tracked);
  }
  return stale.map(({ token }) => token);
}
