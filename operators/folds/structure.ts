import { type DispatchOutcome, type FactoryEvent, readEchoedFactory } from "../../src/events";
import {
  type Claims,
  compileClaims,
  compilePlaces,
  compileRoutes,
  declarationsOf,
  type FactoryDefinition,
  type FactoryWorkstation,
  type Places,
  type Pool,
  placeAt,
  type Route,
  type Routes,
} from "../../src/model";

export interface PoolClaim {
  readonly pool: string;
  readonly units: number;
  /** The pool's, as the dispatch's request gave it. */
  readonly capacity: number;
}

interface StationOutline extends Claims {
  readonly name: string;
  readonly definition: FactoryWorkstation;
  readonly routes: Routes;
  /** Its claims in a run that counts its worker's too. */
  readonly withWorker?: Claims;
}

/** The part of a `Net` that projections read. Compiling a whole one would bring guards and cron into their bundle. */
export interface Outline extends Places {
  readonly pools: readonly Pool[];
  readonly stations: readonly StationOutline[];
}

type Request = FactoryEvent<"DISPATCH_REQUEST">["payload"];
type Response = FactoryEvent<"DISPATCH_RESPONSE">["payload"];

const ROUTES_OF: Record<DispatchOutcome, Exclude<keyof Routes, "labels">> = {
  ACCEPTED: "accepted",
  CONTINUE: "continued",
  REJECTED: "rejected",
  FAILED: "failed",
  CANCELED: "requeued",
};

function outlineOf(factory: FactoryDefinition): Outline {
  const places = compilePlaces(factory);
  const declared = declarationsOf(factory);
  const pools = new Map(factory.resources?.map((pool, index) => [pool.name, { ...pool, index }]));
  const poolNamed = (name: string): Pool | undefined => pools.get(declared.pools.get(name)?.name ?? name);
  const stations = (factory.workstations ?? []).map((definition): StationOutline => {
    const { name, inputs = [], resources, worker = "" } = definition;
    const inputPlaces = inputs.map((input) => placeAt(places, input));
    return {
      name,
      definition,
      routes: compileRoutes(definition, inputPlaces, places),
      ...compileClaims(resources, undefined, poolNamed),
      withWorker: compileClaims(resources, declared.workers.get(worker)?.resources, poolNamed),
    };
  });
  return { ...places, pools: [...pools.values()], stations };
}

/** What events leave to their Factory: the order of things, the types of states, routes and the size of claims. */
export class Structure {
  /** By name, and by the id that a hosted event may give instead. */
  private readonly stations = new Map<string, StationOutline>();

  constructor(readonly outline: Outline) {
    for (const station of outline.stations) this.stations.set(station.definition.id ?? station.name, station);
    for (const station of outline.stations) this.stations.set(station.name, station);
  }

  /** Undefined for what is no Factory. It need not be one that the emulator can run. */
  static of(echo: unknown): Structure | undefined {
    const factory = readEchoedFactory(echo);
    return factory && new Structure(outlineOf(factory));
  }

  withCapacitiesOf(echo: unknown): Structure {
    const echoed = new Map(readEchoedFactory(echo)?.resources?.map(({ name, capacity }) => [name, capacity]));
    const pools = this.outline.pools.map((pool) => ({ ...pool, capacity: echoed.get(pool.name) ?? pool.capacity }));
    return new Structure({ ...this.outline, pools });
  }

  stationName(transitionId: string): string {
    return this.stations.get(transitionId)?.name ?? transitionId;
  }

  /** Where a response sends Work, for those that do not say. */
  routes({ transitionId, outcome, selectedClassificationLabel = "", providerFailure }: Response): readonly Route[] {
    const routes = this.stations.get(transitionId)?.routes;
    const family = outcome === "FAILED" ? providerFailure?.family : undefined;
    if (family) return routes?.[family === "terminal" ? "terminal" : "requeued"] ?? [];
    return routes?.labels.get(selectedClassificationLabel) ?? routes?.[ROUTES_OF[outcome]] ?? [];
  }

  /** A request names its pools, but not the units. One that lists more than its station claims counts its worker's. */
  claims({ transitionId, resources = [] }: Request): PoolClaim[] {
    const station = this.stations.get(transitionId);
    const isStationsOwn = resources.length === station?.listedClaims.length;
    const { claims = [] } = (isStationsOwn ? station : (station?.withWorker ?? station)) ?? {};
    return [...new Map(resources.map(({ name, capacity }) => [name, capacity]))].map(([pool, capacity]) => ({
      pool,
      capacity,
      units: claims.find((claim) => claim.pool.name === pool)?.units ?? 1,
    }));
  }
}

/** Stands in until a stream shows its Factory. */
export const NO_STRUCTURE = new Structure({ workTypes: new Map(), places: [], pools: [], stations: [] });
