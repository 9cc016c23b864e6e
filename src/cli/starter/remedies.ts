import type { BlockedWork } from "../../kernel";
import { type Net, type Place, placeAt, placeholdersIn, resolveArguments, selectedTag } from "../../model";

/** What a starter must set, and not just suggest, for its first Work to get through. */
export interface Remedies {
  /** Where to submit one Work each, all of one name and one trace. */
  readonly together: readonly Place[];
  /** The tags on which that Work must agree. */
  readonly tags: readonly string[];
  readonly needsSchedules: boolean;
  /** The arguments that give a schedule its interval, and have no default. */
  readonly intervals: readonly string[];
}

export const NO_REMEDIES: Remedies = { together: [], tags: [], needsSchedules: false, intervals: [] };

/** For a run that began with one Work in `start` and ended with `blocked`. */
export function remediesFor(net: Net, start: Place, blocked: readonly BlockedWork[]): Remedies {
  const waiting = new Set(blocked.filter(({ reason }) => reason !== "unroutable").map((work) => placeAt(net, work)));
  const stations = net.stations.filter(({ inputs }) => inputs.some((place) => waiting.has(place)));
  const partners = stations
    .flatMap(({ inputs }) => inputs)
    .flatMap((place) => (waiting.has(place) ? [] : (place.workType.initial ?? [])))
    .filter((place) => place !== start);
  const args = resolveArguments(net.factory);
  const scheduled = stations.filter(({ schedule }) => schedule);
  const selectors = stations
    .flatMap(({ definition }) => definition.guards ?? [])
    .map((guard) => guard.matchConfig?.inputKey);
  return {
    together: partners.length > 0 ? [start, ...new Set(partners)] : [],
    tags: [...new Set(selectors.flatMap((selector) => selectedTag(selector ?? "") ?? []))],
    needsSchedules: scheduled.length > 0,
    intervals: [...new Set(scheduled.flatMap(({ definition }) => placeholdersIn(definition.cron?.every)))].filter(
      (name) => !args.get(name),
    ),
  };
}
