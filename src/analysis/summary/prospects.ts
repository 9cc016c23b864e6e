import { addTo, at, known } from "../../common/collections";
import type { Station } from "../../factory/net";
import { type Place, placeAt } from "../../factory/places";
import type { BoardWork, Snapshot } from "../../kernel/step";
import { FutureWork } from "./future-work";
import { destinations, nameTies, type Plan } from "./plan";

/** Adds a place, and the one to which a cascade or the breaker may move its Work. */
function reach(places: Set<Place>, place: Place): void {
  places.add(place);
  if (!place.isFinished && place.workType.failed) places.add(place.workType.failed);
}

/**
 * What could still happen if a run went on. It supposes that every outcome may occur and that every guard may hold,
 * those on names aside, so what it rules out is truly impossible.
 */
export class Prospects {
  private readonly future: FutureWork;
  private readonly consumers = new Map<Place, Station[]>();
  /** The stations that may yet start. */
  private readonly live = new Set<Station>();
  private readonly stationsHolding = new Map<string | undefined, Station>();
  private readonly namesakes = new Map<string, BoardWork[]>();
  private readonly placesByName = new Map<string, ReadonlySet<Place>>();
  /** Most names start from the same few places, and share one search. */
  private readonly placesByStart = new Map<string, ReadonlySet<Place>>();

  constructor(
    private readonly plan: Plan,
    snapshot: Snapshot,
  ) {
    this.future = new FutureWork(plan, snapshot.virtualElapsedMs);
    const stations = new Map(plan.net.stations.map((station) => [station.name, station]));
    for (const station of stations.values()) {
      for (const place of new Set(station.inputs)) addTo(this.consumers, place, station);
    }
    for (const { dispatchId, workstation } of snapshot.dispatches()) {
      this.stationsHolding.set(dispatchId, known(stations.get(workstation)));
    }
    for (const work of snapshot.works()) addTo(this.namesakes, work.name, work);
    this.findLiveStations(snapshot);
  }

  /** Whether some station may yet take this waiting Work. */
  mayBeTaken(work: BoardWork): boolean {
    const place = placeAt(this.plan.net, work);
    return (this.consumers.get(place) ?? []).some(
      (station) =>
        this.live.has(station) &&
        (nameTies(station).length === 0 || this.mayJoin(station, place, this.placesOfName(work.name))),
    );
  }

  /** Whether only one station consumes from this Work's place, and consumes nothing else. */
  hasOneBinding(work: BoardWork): boolean {
    const [only, other] = this.consumers.get(placeAt(this.plan.net, work)) ?? [];
    return only?.inputs.length === 1 && !other;
  }

  private findLiveStations(snapshot: Snapshot): void {
    const { net, script } = this.plan;
    const occupied = new Set<Place>();
    const enliven = (station: Station): void => {
      for (const place of this.mayFill(station)) reach(occupied, place);
    };
    const consider = (station: Station): void => {
      const isDriven = station.schedule ? script.untilMs !== undefined : station.inputs.length > 0;
      // A controller's timer runs without a dispatch, so it needs neither claims nor partners.
      const mayStart =
        station.schedule?.kind === "controller" ||
        (station.claims.every(({ pool, units }) => units <= pool.capacity) &&
          station.inputs.every((place) => occupied.has(place)));
      if (this.live.has(station) || !isDriven || !mayStart) return;
      this.live.add(station);
      enliven(station);
    };
    for (const work of snapshot.works()) reach(occupied, placeAt(net, work));
    for (const place of this.future.arriving) reach(occupied, place);
    for (const station of new Set(this.stationsHolding.values())) enliven(station);
    for (const station of net.stations) consider(station);
    for (const place of occupied) for (const station of this.consumers.get(place) ?? []) consider(station);
  }

  private mayFill(station: Station): Place[] {
    return [...destinations(station), ...this.future.emittedBy(station)];
  }

  private mayPassNameTo(station: Station): Place[] {
    return [...destinations(station), ...this.future.namedAfterLeadBy(station)];
  }

  /** Whether Work from `place` could find its partners, if its name can only be in `named`. */
  private mayJoin(station: Station, place: Place, named: ReadonlySet<Place>): boolean {
    const ties = station.schedule?.kind === "controller" ? [] : nameTies(station);
    return station.inputs.some(
      (input, slot) =>
        input === place &&
        ties.every((tie) => !tie.includes(slot) || tie.every((other) => named.has(at(station.inputs, other)))),
    );
  }

  /** Every place that holds Work of this name, or ever may. */
  private placesOfName(name: string): ReadonlySet<Place> {
    const remembered = this.placesByName.get(name);
    if (remembered) return remembered;
    const start = new Set<Place>();
    for (const place of this.future.placesFor(name)) reach(start, place);
    for (const work of this.namesakes.get(name) ?? []) {
      const holder = this.stationsHolding.get(work.dispatchId);
      for (const place of holder ? this.mayPassNameTo(holder) : []) reach(start, place);
      // Only a dependency can fail Work that no station touches.
      if (work.dependsOn?.length) reach(start, placeAt(this.plan.net, work));
      else start.add(placeAt(this.plan.net, work));
    }
    const key = [...start].map(({ index }) => index).join();
    const places = this.placesByStart.get(key) ?? this.spreadName(start);
    this.placesByStart.set(key, places);
    this.placesByName.set(name, places);
    return places;
  }

  private spreadName(named: Set<Place>): ReadonlySet<Place> {
    for (const place of named) {
      for (const station of this.consumers.get(place) ?? []) {
        if (!this.live.has(station) || !this.mayJoin(station, place, named)) continue;
        for (const next of this.mayPassNameTo(station)) reach(named, next);
      }
    }
    return named;
  }
}
