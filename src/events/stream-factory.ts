import { at, getOrAdd } from "../common";
import {
  compileNet,
  type FactoryDefinition,
  type FactoryRoute,
  type FactoryWorkstation,
  isPlaceholder,
  type Net,
  ROUTE_LISTS,
  type Route,
  type Routes,
  type Station,
  type WorkStateType,
} from "../model";
import type { Outline } from "./changes";
import { readEchoedFactory } from "./echoed-factory";
import type { DispatchOutcome, FactoryEventPayloads } from "./event";

const ROUTES_OF: Record<DispatchOutcome, Exclude<keyof Routes, "labels">> = {
  ACCEPTED: "accepted",
  CONTINUE: "continued",
  REJECTED: "rejected",
  FAILED: "failed",
  CANCELED: "requeued",
};

/** Events say what started and when. Without the guards, schedules and limits that decide it, any echo compiles. */
function routesAndClaimsOf(echoed: FactoryDefinition): FactoryDefinition {
  const { name, workTypes = [], resources = [], workers = [], workstations = [] } = echoed;
  const unguarded = ({ workType, state }: FactoryRoute): FactoryRoute => ({ workType, state });
  const bare = (station: FactoryWorkstation): FactoryWorkstation => {
    const { id, name, type, behavior, worker, resources, classificationRoutes } = station;
    const lists = Object.fromEntries(ROUTE_LISTS.map((list) => [list, station[list]?.map(unguarded)]));
    const kept = { id, name, type, behavior, resources, classificationRoutes };
    return { ...kept, ...lists, ...(typeof worker === "string" && { worker }) } as FactoryWorkstation;
  };
  const claimants = workers.map(({ name, resources = [] }) => ({ name, resources }));
  return { name, workTypes, resources, workers: claimants, workstations: workstations.map(bare) };
}

/**
 * What events leave to their Factory: the order of things, the types of states, routes and the size of claims. It
 * numbers each place and station as it is first declared or named, so it serves a stream with no Factory too.
 */
export class StreamFactory implements Outline {
  workTypes: Net["workTypes"] = new Map();
  pools: Outline["pools"] = [];
  readonly places: Outline["places"][number][] = [];
  /** A station is here once for each set of claims that it was seen with. */
  readonly stations: Outline["stations"][number][] = [];
  /** By name, and by the id that a hosted event may give instead. */
  #declared = new Map<string, Station>();
  /** The same stations, in a run that counts their workers' claims too. */
  #withWorkers: readonly Station[] = [];
  /** By type and state. Events and Factories may disagree on the state's type. */
  readonly #placeIndexes = new Map<string, Map<string | undefined, number[]>>();
  readonly #unclaiming = new Map<string, number>();
  /** By transition: its requests all claim the same, until the Factory changes. */
  readonly #claiming = new Map<string, number>();

  /** False for what is no Factory. It need not be one that the emulator can run. */
  learn(echo: unknown): boolean {
    const echoed = readEchoedFactory(echo);
    if (!echoed) return false;
    const factory = routesAndClaimsOf(echoed);
    const { workTypes, pools, places, stations } = compileNet(factory, { workerResources: false });
    this.workTypes = workTypes;
    this.pools = pools;
    this.#withWorkers = compileNet(factory, { workerResources: true }).stations;
    this.#declared = new Map(stations.map((station) => [station.definition.id ?? station.name, station]));
    for (const station of stations) this.#declared.set(station.name, station);
    this.#claiming.clear();
    for (const { workType, state, type } of places) this.placeIndex(workType.name, state, type);
    for (const [name, index] of this.#unclaiming) this.stations[index] = { name, claims: [] };
    for (const { name, index, inputs, kind } of stations) {
      const schedule = isPlaceholder(echoed.workstations?.[index]?.cron?.every) ? { kind: "controller" } : undefined;
      this.stations[this.stationIndex(name)] = { name, claims: [], inputs, kind, schedule };
    }
    return true;
  }

  takeCapacitiesOf(echo: unknown): void {
    const echoed = new Map(readEchoedFactory(echo)?.resources?.map(({ name, capacity }) => [name, capacity]));
    this.pools = this.pools.map(({ name, capacity }) => ({ name, capacity: echoed.get(name) ?? capacity }));
  }

  placeIndex(name: string, state: string | undefined, type: WorkStateType | undefined): number {
    const states = this.#placeIndexes.get(name) ?? new Map<string | undefined, number[]>();
    const indexes = states.get(state) ?? [];
    for (const index of indexes) if (at(this.places, index).type === type) return index;
    this.#placeIndexes.set(name, states.set(state, [...indexes, this.places.length]));
    return this.places.push({ workType: { name }, state, type }) - 1;
  }

  /** With no claims, as for a dispatch whose request was not seen. */
  stationIndex(transitionId: string): number {
    const name = this.#declared.get(transitionId)?.name ?? transitionId;
    return getOrAdd(this.#unclaiming, name, () => this.stations.push({ name, claims: [] }) - 1);
  }

  /**
   * A request names its pools, but not the units. One that lists more than its station claims counts its worker's. The
   * oldest list none, and claim what their station does.
   */
  claimingStationIndex({ transitionId, resources: listed }: FactoryEventPayloads["DISPATCH_REQUEST"]): number {
    const index = this.#claiming.get(transitionId);
    if (index !== undefined) return index;
    const own = this.#declared.get(transitionId);
    const resources = listed ?? own?.claims.map(({ pool }) => pool) ?? [];
    const station = own && listed && listed.length !== own.listedClaims.length ? this.#withWorkers[own.index] : own;
    const claims = [...new Map(resources.map((pool) => [pool.name, pool])).values()].map((pool) => ({
      pool,
      units: station?.claims.find((claim) => claim.pool.name === pool.name)?.units ?? 1,
    }));
    this.#claiming.set(transitionId, this.stations.length);
    return this.stations.push({ name: own?.name ?? transitionId, claims }) - 1;
  }

  /** Where a response sends Work, for those that do not say. */
  routes(response: FactoryEventPayloads["DISPATCH_RESPONSE"]): readonly Route[] {
    const { transitionId, outcome, selectedClassificationLabel, output = "", providerFailure } = response;
    // Older hosted releases give a classifier's label only as its output.
    const label = selectedClassificationLabel ?? (outcome === "ACCEPTED" ? output.trim() : "");
    const routes = this.#declared.get(transitionId)?.routes;
    const family = outcome === "FAILED" ? providerFailure?.family : undefined;
    if (family) return routes?.[family === "terminal" ? "terminal" : "requeued"] ?? [];
    return routes?.labels.get(label) ?? routes?.[ROUTES_OF[outcome]] ?? [];
  }
}
