import { at } from "../../common";
import type { Pool } from "./claims";
import type { FactoryDefinition, FactoryWorker, FactoryWorkstation } from "./definition";

/** The hosted runtime has no such worker type in its API, and its clients refuse one. */
function echoedWorker(worker: FactoryWorker): FactoryWorker {
  const { type, ...untyped } = worker;
  return type === "LOGICAL_MOVE" || type === "" ? untyped : worker;
}

function echoedStation(station: FactoryWorkstation): FactoryWorkstation {
  const { type, behavior, ...rest } = station;
  return { inputs: [], outputs: [], worker: "", ...rest, ...(type && { type }), ...(behavior && { behavior }) };
}

/**
 * A canonical Factory in the shape that the hosted runtime's dashboards and editors require of an event's. It has the
 * capacities of the run's `pools`, since its readers never see the scenario.
 */
export function hostedEcho(factory: FactoryDefinition, pools: readonly Pool[]): FactoryDefinition {
  const { resources, workers, workstations } = factory;
  return {
    ...factory,
    ...(resources && { resources: resources.map((pool, index) => ({ ...pool, capacity: at(pools, index).capacity })) }),
    ...(workers && { workers: workers.map(echoedWorker) }),
    ...(workstations && { workstations: workstations.map(echoedStation) }),
  };
}
