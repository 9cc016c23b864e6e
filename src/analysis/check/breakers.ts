import { known } from "../../common";
import { hasOwnGuard, type Net, type Place, type Station } from "../../model";

/** A station that takes Work out of `place` once that Work has visited `counted` often enough. */
export interface Breaker {
  readonly station: Station;
  readonly place: Place;
  readonly counted: readonly Station[];
  /** By then it holds, whatever the arguments. */
  readonly mostVisits: number;
}

export function breakersOf({ stations }: Net): Breaker[] {
  const byName = new Map(stations.map((station) => [station.name, station]));
  return stations.flatMap((station) => {
    const { definition, inputs } = station;
    const [place] = inputs;
    if (!place || hasOwnGuard({ station: definition, input: 0, stationIndexes: new Map() }, 0)) return [];
    return (definition.guards ?? [])
      .filter(({ type }) => type === "VISIT_COUNT")
      .map(({ workstation, maxVisits, logicalRoundTrip }) => ({
        station,
        place,
        counted: (logicalRoundTrip?.workstations ?? [known(workstation)]).map((name) => known(byName.get(name))),
        mostVisits: known(logicalRoundTrip?.maxRawVisits ?? maxVisits),
      }));
  });
}
