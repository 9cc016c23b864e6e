import { at, oncePer } from "../../common";
import type { Net, Place, Station } from "../../model";

/** One input of a station. */
export interface Intake {
  readonly station: Station;
  readonly slot: number;
}

export interface Reach {
  /** In the order in which they were reached. */
  readonly places: ReadonlySet<Place>;
  readonly stations: ReadonlySet<Station>;
}

interface Passage {
  isOpen(intake: Intake, reached: ReadonlySet<Place>): boolean;
  outputsOf(station: Station): readonly Place[];
  /** Whether any waiting Work may be failed. */
  readonly mayFail?: boolean;
}

const intakesByPlace = oncePer(({ places, stations }: Net) => {
  const intakes = places.map((): Intake[] => []);
  for (const station of stations) {
    for (const [slot, { index }] of station.inputs.entries()) at(intakes, index).push({ station, slot });
  }
  return intakes;
});

export function intakesOf(net: Net, place: number): readonly Intake[] {
  return at(intakesByPlace(net), place);
}

/** A place, and the one to which a cascade or the breaker may move its Work. */
export function orFailed(place: Place): Place[] {
  return !place.isFinished && place.workType.failed ? [place, place.workType.failed] : [place];
}

/** All that Work in `starts` can lead to. */
export function reach(net: Net, starts: Iterable<Place>, { isOpen, outputsOf, mayFail }: Passage): Reach {
  const places = new Set(starts);
  const stations = new Set<Station>();
  for (const place of places) {
    for (const next of mayFail ? orFailed(place) : []) places.add(next);
    for (const intake of intakesOf(net, place.index)) {
      if (stations.has(intake.station) || !isOpen(intake, places)) continue;
      stations.add(intake.station);
      for (const output of outputsOf(intake.station)) places.add(output);
    }
  }
  return { places, stations };
}
