import type { Place } from "./places";
import type { Route } from "./routes";

/** Hosted ties these to literal names: an accepted route of `station` into one of `into` clears namesakes from `clears`. */
const CLEAN_UPS = [
  { station: "process", into: ["review:init"], clears: ["review:init"] },
  {
    station: "review",
    into: ["task:to-complete", "task:complete"],
    clears: ["review:init", "task:init", "task:failed"],
  },
];

/** For each of a station's accepted routes that has a clean-up, the places that it clears. */
export function compileCleanUps(
  station: string,
  acceptedRoutes: readonly (readonly Route[])[],
  places: readonly Place[],
): Map<readonly Route[], readonly Place[]> {
  const cleanUp = CLEAN_UPS.find((candidate) => candidate.station === station);
  if (!cleanUp) return new Map();
  const cleared = places.filter(({ id }) => cleanUp.clears.includes(id));
  const triggers = acceptedRoutes.filter((routes) => routes.some(({ place }) => cleanUp.into.includes(place.id)));
  return new Map(triggers.map((routes) => [routes, cleared]));
}
