import type { FactoryEvent } from "../../src/events/event";
import { compileNet, type Net, type Station } from "../../src/factory/net";
import { readFactory } from "../../src/factory/parse";

export interface PoolClaim {
  readonly pool: string;
  readonly units: number;
}

function stationsByName({ stations }: Net): Map<string, Station> {
  return new Map(stations.map((station) => [station.name, station]));
}

/** What events leave to their Factory: the order of things, the types of states, routes and the size of claims. */
export class Structure {
  private readonly stations: ReadonlyMap<string, Station>;
  private withWorkerClaims: ReadonlyMap<string, Station> | undefined;

  constructor(readonly net: Net) {
    this.stations = stationsByName(net);
  }

  /** The structure that an event announces. Undefined for other events, and for a Factory that we would refuse. */
  static announcedBy(event: FactoryEvent): Structure | undefined {
    if (event.type !== "RUN_REQUEST" && event.type !== "INITIAL_STRUCTURE_REQUEST") return undefined;
    const { shaped, issues } = readFactory(event.payload.factory);
    return shaped && issues.length === 0 ? new Structure(compileNet(shaped)) : undefined;
  }

  station(name: string): Station | undefined {
    return this.stations.get(name);
  }

  /** A request that lists `listed` claims, and not as many as its station has, counts its worker's too. */
  claims(name: string, listed: number | undefined): PoolClaim[] | undefined {
    let station = this.stations.get(name);
    if (station && listed !== undefined && listed !== station.listedClaims.length) {
      this.withWorkerClaims ??= stationsByName(compileNet(this.net.factory, { workerResources: true }));
      station = this.withWorkerClaims.get(name);
    }
    return station?.claims.map(({ pool, units }) => ({ pool: pool.name, units }));
  }
}
