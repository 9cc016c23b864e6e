import { addTo } from "../../common";
import { countsTowardsBreaker, routesFor } from "../../kernel";
import { type Net, type Place, type ScenarioOutcome, type Station, verdictOf } from "../../model";
import type { StationFit } from "./rules";

/** The fitted workstations in a loop that no recorded outcome leaves, and that no guard or breaker could end. */
export function endlessStations(net: Net, fits: readonly StationFit[]): string[] {
  const choices = new Map(
    fits.map(({ name, rule }) => [name, rule?.choices?.filter(({ visit }) => visit === undefined)]),
  );
  const consumers = new Map<Place, Station[]>();
  for (const station of net.stations) for (const place of station.inputs) addTo(consumers, place, station);
  const trapped = new Set(consumers.keys());

  function leadsOut(station: Station, outcome: ScenarioOutcome): boolean {
    const verdict = verdictOf(outcome, station);
    return (
      countsTowardsBreaker(station, verdict) || routesFor(station, verdict).every(({ place }) => !trapped.has(place))
    );
  }

  function mayEnd(station: Station): boolean {
    const mayHoldWork = station.constraints.length > 0 || station.inputs.length > 1 || station.schedule !== undefined;
    return mayHoldWork || (choices.get(station.name) ?? [{}]).some((outcome) => leadsOut(station, outcome));
  }

  for (let before = Infinity; trapped.size < before; ) {
    before = trapped.size;
    for (const place of trapped) if (consumers.get(place)?.some(mayEnd)) trapped.delete(place);
  }
  return net.stations
    .filter(({ name, inputs }) => choices.get(name) && inputs.some((place) => trapped.has(place)))
    .map(({ name }) => name);
}
