import { addTo, at, strongComponents } from "../../../common";
import type { Reach } from "../../../kernel";
import { allRoutes } from "../../../kernel";
import type { Place, Station, WorkType } from "../../../model";
import type { Breaker } from "../breakers";
import { type Exit, markerSources } from "../exits";
import type { Flow } from "../flow";
import { makesWorkForEver } from "../search/contact";

/** One step of a Work, or from a Work to one that is made of it. */
export interface Hop {
  readonly from: Place;
  readonly to: Place;
  readonly station: Station;
  readonly exit: Exit;
}

/** Hops that Work might take for ever, if it stays away from the stations in `avoided`. */
interface Suspect {
  readonly hops: readonly Hop[];
  readonly avoided: ReadonlySet<Station>;
}

/** Each breaker may double the suspects, though in real Factories they fall apart at once. */
const MOST_SUSPECTS = 5_000;

/** Whether the circuit breaker counts this hop. */
function isCounted({ station, exit: { outcome }, to }: Hop): boolean {
  const trips = station.countsPlainFailures && !to.isFinished && to.workType.failed !== undefined;
  return outcome.failure !== undefined || (outcome.result === "failed" && trips);
}

function hopsOf(station: Station, flow: Flow): Hop[] {
  return flow.exitsOf(station).flatMap((exit) =>
    exit.routes.flatMap(({ place: to, continues }) => {
      const sources = continues === undefined ? station.inputs : [at(station.inputs, continues)];
      return sources.map((from) => ({ from, to, station, exit }));
    }),
  );
}

/** The hops that lie on cycles, grouped by the places that can reach each other. */
function cyclesIn(hops: readonly Hop[], flow: Flow): Hop[][] {
  const components = strongComponents(
    flow.net.places.length,
    hops.map(({ from, to }) => [from.index, to.index]),
  );
  const groups = new Map<number | undefined, Hop[]>();
  for (const hop of hops) {
    const component = components[hop.from.index];
    if (component === components[hop.to.index]) addTo(groups, component, hop);
  }
  return [...groups.values()];
}

/** What a cycle feeds by the Work that it makes, emits or lets go on each round. */
function fedBy({ hops, avoided }: Suspect, flow: Flow): Reach {
  const own = new Set(hops.map(({ to }) => to));
  const shed = hops.flatMap(({ station, exit }) => [
    ...exit.routes.map(({ place }) => place).filter((place) => !own.has(place)),
    ...(exit.isSuccess ? flow.emittedBy(station) : []),
  ]);
  const isOpen = (station: Station): boolean =>
    !avoided.has(station) && !station.inputs.some((input) => own.has(input));
  const { places, stations } = flow.downstream(shed, isOpen);
  return {
    places: new Set([...own, ...places]),
    stations: new Set([...hops.map(({ station }) => station), ...stations]),
  };
}

function makes(station: Station, type: WorkType, flow: Flow): boolean {
  const routed = allRoutes(station).flatMap(({ place, continues }) => (continues === undefined ? place : []));
  return [...routed, ...flow.emittedBy(station)].some(({ workType, isFinished }) => workType === type && !isFinished);
}

/** The parts of a cycle that might still be endless; undefined if nothing bounds it. */
function narrow(suspect: Suspect, breakers: readonly Breaker[], flow: Flow): Suspect[] | undefined {
  const { hops, avoided } = suspect;
  const fed = fedBy(suspect, flow);
  // A join goes round only as long as its partners last, and the count markers that it spends. A schedule's never run out.
  const scheduled = flow.downstream(
    flow.net.stations.filter(makesWorkForEver).flatMap((source) => flow.outputsOf(source)),
    (station) => !avoided.has(station) && !hops.some((hop) => hop.station === station),
  );
  const supplied = hops.filter(
    ({ station }) =>
      station.inputs.every((input) => fed.places.has(input) || scheduled.places.has(input)) &&
      markerSources(station).every((index) => fed.stations.has(at(flow.net.stations, index))),
  );
  if (supplied.length < hops.length) return [{ hops: supplied, avoided }];
  const avoiding = (stations: readonly Station[]): Suspect => ({
    hops: hops.filter(({ station }) => !stations.includes(station)),
    avoided: new Set([...avoided, ...stations]),
  });
  for (const { place, counted } of breakers) {
    const isRival = (station: Station): boolean =>
      station.inputs.includes(place) && !breakers.some((other) => other.station === station && other.place === place);
    // A partner that is used again wears out at its own breaker too. One that is made anew each round does not.
    const isRenewed = [...fed.stations].some((station) => makes(station, place.workType, flow));
    const rivals = (isRenewed ? hops.map(({ station }) => station) : [...fed.stations]).filter(isRival);
    // To go on for ever, Work must keep clear of the breaker's place, or of what the breaker counts.
    if (rivals.length > 0 && counted.some((station) => fed.stations.has(station))) {
      return [avoiding(rivals), avoiding(counted)];
    }
  }
  return undefined;
}

/** Sets of hops that Work can take for ever, past every breaker. A schedule only slows it down. They may overlap. */
export function endlessCycles(
  { stations }: Reach,
  breakers: readonly Breaker[],
  flow: Flow,
  isTaken: (hop: Hop) => boolean = () => true,
): (readonly Hop[])[] {
  const all = flow.net.stations
    .filter((station) => stations.has(station))
    .flatMap((station) => hopsOf(station, flow))
    .filter((hop) => isTaken(hop) && !isCounted(hop));
  const numbers = new Map(all.map((hop, index) => [hop, index]));
  const seen = new Set<string>();
  const endless: (readonly Hop[])[] = [];
  const suspects: Suspect[] = [{ hops: all, avoided: new Set() }];
  for (const { hops, avoided } of suspects) {
    for (const cycle of cyclesIn(hops, flow)) {
      const suspect = { hops: cycle, avoided };
      const relevant = fedBy({ hops: cycle, avoided: new Set() }, flow).stations;
      const avoidedHere = [...relevant].filter((station) => avoided.has(station));
      const key = `${cycle.map((hop) => numbers.get(hop))} ${avoidedHere.map(({ index }) => index)}`;
      if (seen.has(key) || seen.size >= MOST_SUSPECTS) continue;
      seen.add(key);
      const parts = narrow(suspect, breakers, flow);
      if (parts) suspects.push(...parts);
      else endless.push(cycle);
    }
  }
  return endless;
}
