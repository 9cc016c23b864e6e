import { addTo, at } from "../../common";
import { canDispatch, emittedBatches, FutureWork, intakesOf, type Reach, reach, routesFor } from "../../kernel";
import { isObserved, type Model, type Net, type Place, placeAt, type Route, type Station } from "../../model";
import { type ExpectedWork, findPlanners } from "../summary/planners";
import { type Exit, exitsOf, isRequeue } from "./exits";

/** The places where a station's guards look at children without taking them. */
export function observedBy({ definition }: Station, net: Net): Place[] {
  return (definition.inputs ?? []).filter(isObserved).map((input) => placeAt(net, input));
}

/** The routes of the scenario's own outcomes, which need be no exits: it may have an approval fail. */
function scriptedRoutes(station: Station, { script }: Model): Route[] {
  return at(script.stationRules, station.index)
    .flatMap(({ rule }) => rule.outcomes.map((_, index) => routesFor(station, script.verdict(station, rule, index))))
    .flatMap((routes) => (routes === station.routes.requeued ? [] : routes));
}

/** Where Work may go by the structure alone: every exit may be taken, and every guard may hold. */
export class Flow {
  readonly net: Net;
  /** What the Factory counts on a station to emit, where the scenario has that station emit nothing. */
  readonly silentPlanners: ReadonlyMap<Station, readonly ExpectedWork[]>;
  readonly future: FutureWork;
  private readonly exits: readonly (readonly Exit[])[];
  private readonly outputs: readonly (readonly Place[])[];
  private readonly producers = new Map<Place, Station[]>();

  constructor(readonly model: Model) {
    const { net } = model;
    this.net = net;
    this.future = new FutureWork(model);
    this.silentPlanners = new Map(
      [...findPlanners(net)].filter(([planner]) => planner.kind === "worker" && !emittedBatches(planner, model).length),
    );
    this.exits = net.stations.map((station) => exitsOf(station, net));
    this.outputs = net.stations.map((station) => {
      const exits = this.exitsOf(station).filter((exit) => !isRequeue(exit));
      const routes = canDispatch(station)
        ? [...exits.flatMap((exit) => exit.routes), ...scriptedRoutes(station, model)]
        : station.routes.accepted;
      return [...new Set([...routes.map(({ place }) => place), ...this.emittedBy(station)])];
    });
    for (const station of net.stations) {
      for (const place of this.outputsOf(station)) addTo(this.producers, place, station);
    }
  }

  exitsOf({ index }: Station): readonly Exit[] {
    return at(this.exits, index);
  }

  /** Where its routes lead, and where it may emit Work. */
  outputsOf({ index }: Station): readonly Place[] {
    return at(this.outputs, index);
  }

  /** By the scenario's rules, or else by what the Factory expects of it. */
  emittedBy(station: Station): Place[] {
    const expected = this.silentPlanners.get(station) ?? [];
    return [...this.future.emittedBy(station), ...expected.flatMap(({ workType }) => workType.initial ?? [])];
  }

  consumersOf(place: Place): readonly Station[] {
    return [...new Set(intakesOf(this.net, place.index).map(({ station }) => station))];
  }

  producersOf(place: Place): readonly Station[] {
    return this.producers.get(place) ?? [];
  }

  /** What Work in `starts` can lead to, if a station needs Work in all its inputs. */
  reach(starts: Iterable<Place>): Reach {
    return reach(this.net, starts, {
      isOpen: ({ station }, places) => station.inputs.every((input) => places.has(input)),
      outputsOf: (station) => this.outputsOf(station),
      mayFail: true,
    });
  }

  /** The same, if partners always come. */
  downstream(starts: Iterable<Place>, isOpen: (station: Station) => boolean = () => true): Reach {
    return reach(this.net, starts, {
      isOpen: ({ station }) => isOpen(station),
      outputsOf: (one) => this.outputsOf(one),
    });
  }

  /** The places from which Work may lead to `targets`, and those themselves. */
  upstream(targets: Iterable<Place>): ReadonlySet<Place> {
    const places = new Set(targets);
    for (const place of places) {
      for (const { inputs } of this.producersOf(place)) for (const input of inputs) places.add(input);
    }
    return places;
  }
}
