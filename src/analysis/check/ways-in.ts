import { at } from "../../common";
import { defaultWork, isObserved, type Place, placeAt, type Station } from "../../model";
import type { Flow } from "./flow";

/** Work that a user would submit together, since the Factory joins it. */
export interface WayIn {
  /** One Work goes in each. The first names them all. */
  readonly places: readonly Place[];
  /** Children for some of them, where a guard waits for children that nothing in the Factory makes. */
  readonly children: readonly { readonly parent: Place; readonly child: Place }[];
}

export function isPoller({ definition, inputs }: Station): boolean {
  return inputs.length === 0 && (definition.behavior === "POLLER" || definition.type === "POLLER_RUN");
}

/** A guard on children that names no workstation as their source. */
function fanIns({ net }: Flow): { waiting: Place; observed: Place }[] {
  return net.stations.flatMap(({ definition, inputs }) =>
    (definition.inputs ?? []).filter(isObserved).flatMap((input) => {
      const { parentInput, spawnedBy } = at(input.guards ?? [], 0);
      const waiting = inputs.find(({ workType }) => workType.name === parentInput);
      return waiting && !spawnedBy ? [{ waiting, observed: placeAt(net, input) }] : [];
    }),
  );
}

/** Where Work comes in from outside. */
function entryPlaces(flow: Flow): Place[] {
  const { net } = flow;
  const emitted = new Set(net.stations.flatMap((station) => flow.emittedBy(station)));
  const taken = new Set(net.stations.flatMap(({ inputs }) => inputs.map(({ workType }) => workType)));
  const isMadeInside = (place: Place): boolean =>
    flow
      .producersOf(place)
      .some(({ inputs }) => inputs.length > 0 && !inputs.some(({ workType }) => workType === place.workType));
  // A parent that no route brings to its guard is submitted there.
  const parents = fanIns(flow).flatMap(({ waiting }) => (flow.producersOf(waiting).length === 0 ? [waiting] : []));
  const isUsed = (place: Place): boolean =>
    flow.consumersOf(place).length > 0 ||
    (place === place.workType.initial &&
      taken.has(place.workType) &&
      ![...place.workType.places.values()].some((other) => parents.includes(other) || isMadeInside(other)));
  const initials = net.places.filter((place) => place.type === "INITIAL" && isUsed(place));
  const handled = net.factory.workTypes?.find(({ handlingBehavior }) => handlingBehavior?.includes("DEFAULT"));
  const entries = new Set([
    ...(handled ? [net.workTypes.get(handled.name)?.initial ?? []].flat() : []),
    ...initials.filter((place) => !emitted.has(place) && !isMadeInside(place)),
    ...parents,
    ...net.stations.filter(isPoller).flatMap((poller) => flow.outputsOf(poller)),
  ]);
  // Types that only make each other have no source, and must be submitted too.
  let reached = flow.downstream(entries).places;
  for (const place of initials) {
    if (!reached.has(place)) reached = flow.downstream(entries.add(place)).places;
  }
  const first = defaultWork(net.factory)?.workType;
  return [...entries].sort((a, b) => Number(b.workType.name === first) - Number(a.workType.name === first));
}

/** An input that Work from `places` will wait for in vain, unless other Work is submitted. */
function* unmetInputs(places: readonly Place[], flow: Flow): Generator<Place> {
  const reach = flow.reach(places);
  const isSure = (station: Station): boolean =>
    reach.stations.has(station) && !station.schedule && !station.definition.guards?.some((g) => g.maxVisits);
  for (const place of reach.places) {
    const consumers = flow.consumersOf(place);
    if (place.isFinished || consumers.some(isSure)) continue;
    yield* consumers.flatMap(({ inputs }) => inputs).filter((input) => !reach.places.has(input));
  }
}

function wayFrom(entry: Place, leadsTo: ReadonlyMap<Place, ReadonlySet<Place>>, flow: Flow): WayIn {
  const places = [entry];
  const sourceOf = (wanted: Place): Place | undefined =>
    [...leadsTo].find(([other, reached]) => !places.includes(other) && reached.has(wanted))?.[0];
  for (let size = 0; size < places.length; ) {
    size = places.length;
    for (const wanted of unmetInputs(places, flow)) {
      // What only goes round with the Work, as a lock does, must be submitted too.
      const isEntry = leadsTo.has(wanted);
      if (!isEntry && places.some((member) => leadsTo.get(member)?.has(wanted))) continue;
      const partner = isEntry ? wanted : sourceOf(wanted);
      if (!partner) continue;
      places.push(partner);
      break;
    }
  }
  const reached = flow.reach(places).places;
  const children = new Map<Place, WayIn["children"][number]>();
  for (const { waiting, observed } of fanIns(flow)) {
    const parent = places.find((place) => place.workType === waiting.workType);
    const child = observed.workType.initial;
    if (parent && child && reached.has(waiting) && !reached.has(observed)) children.set(child, { parent, child });
  }
  return { places, children: [...children.values()] };
}

/** What to submit when no Work is given, for each way into the Factory. */
export function waysIn(flow: Flow): WayIn[] {
  const leadsTo = new Map(entryPlaces(flow).map((entry) => [entry, flow.downstream([entry]).places]));
  const ways = new Map<string, WayIn>();
  for (const entry of leadsTo.keys()) {
    const way = wayFrom(entry, leadsTo, flow);
    const key = String(way.places.map(({ index }) => index).sort());
    if (!ways.has(key)) ways.set(key, way);
  }
  return [...ways.values()];
}
