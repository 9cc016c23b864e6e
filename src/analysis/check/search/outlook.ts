// What the structure says can no longer matter, so that a state need not hold it.
import type { Place, Station } from "../../../model";
import { breakersOf } from "../breakers";
import { markerSources } from "../exits";
import type { Flow } from "../flow";

/** What can still matter of Work in a place. */
export interface Outlook {
  readonly isInert: boolean;
  readonly competes: boolean;
  /** The stations whose visits a guard may yet read, each with the highest count that one tells apart. */
  readonly counted: readonly (readonly [station: number, most: number])[];
}

/** With `ignoresOrder`, Work that no station will choose among does not compete. */
export function outlookFrom(place: Place, flow: Flow, ignoresOrder: boolean): Outlook {
  const isInert = place.isFinished && flow.consumersOf(place).length === 0;
  const { places } = flow.downstream([place]);
  const failed = [...places].flatMap(({ workType }) => workType.failed ?? []);
  const stations = isInert ? new Set<Station>() : flow.downstream([place, ...failed]).stations;
  const mostVisits = new Map<number, number>();
  for (const { station, counted, mostVisits: most } of breakersOf(flow.net)) {
    if (stations.has(station))
      for (const { index } of counted) mostVisits.set(index, Math.max(most, mostVisits.get(index) ?? 0));
  }
  // A station with one input and nothing to wait for takes all its Work at once, so that order decides nothing.
  const chooses = (one: Station): boolean =>
    one.inputs.length > 1 || one.claims.length > 0 || one.schedule?.kind === "time" || one.cleanUps.size > 0;
  const competes = !isInert && (!ignoresOrder || [...stations].some(chooses));
  return { isInert, competes, counted: [...mostVisits] };
}

/** Whether the breaker can do nothing at a station that a terminal failure does not do too. */
export function tripsLikeFailure(station: Station, flow: Flow): boolean {
  const { inputs, routes } = station;
  const failed = inputs.flatMap(({ workType, isFinished }) => (isFinished ? [] : (workType.failed ?? [])));
  const isRequeue =
    routes.failed.length === inputs.length && routes.failed.every(({ place }, slot) => place === inputs[slot]);
  return (
    failed.length === inputs.length &&
    markerSources(station).length === 0 &&
    (isRequeue || routes.failed.every(({ place }) => place.isFinished)) &&
    [...flow.downstream([...failed, ...(isRequeue ? [] : routes.failed.map(({ place }) => place))]).places].every(
      ({ isFinished }) => isFinished,
    )
  );
}
