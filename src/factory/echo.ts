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

/** A canonical Factory in the shape that the hosted runtime's dashboards and editors require of an event's. */
export function hostedEcho(factory: FactoryDefinition): FactoryDefinition {
  const { workers, workstations } = factory;
  return {
    ...factory,
    ...(workers && { workers: workers.map(echoedWorker) }),
    ...(workstations && { workstations: workstations.map(echoedStation) }),
  };
}
