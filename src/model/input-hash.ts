import { contentHash } from "../common";
import type { FactoryDefinition } from "./factory/definition";
import type { AnyScenario } from "./scenario/scenario";

/** Two names for one type give one hash. MODEL_WORKSTATION and MODEL_WORKER each depend on the other side. */
function withNewestTypes(factory: FactoryDefinition): FactoryDefinition {
  const { workers, workstations } = factory;
  const scripted = new Set<unknown>(workers?.filter(({ type }) => type === "SCRIPT_WORKER").map(({ name }) => name));
  const stations = workstations?.map((station) => {
    if (station.type === "MODEL_INVOKE") return { ...station, type: "INFERENCE_RUN" };
    if (station.type !== "MODEL_WORKSTATION") return station;
    return { ...station, type: scripted.has(station.worker) ? "SCRIPT_RUN" : "AGENT_RUN" };
  });
  const inferring = new Set(stations?.filter(({ type }) => type === "INFERENCE_RUN").map(({ worker }) => worker));
  return {
    ...factory,
    workers: workers?.map((worker) => {
      if (worker.type === "HOSTED_WORKER") return { ...worker, type: "POLLER_WORKER" };
      if (worker.type !== "MODEL_WORKER") return worker;
      return { ...worker, type: inferring.has(worker.name) ? "INFERENCE_WORKER" : "AGENT_WORKER" };
    }),
    workstations: stations,
  };
}

export function factoryHash(factory: FactoryDefinition): string {
  return contentHash({ ...withNewestTypes(factory), $schema: undefined });
}

/** Attempt events change nothing else, so they may be turned on or off at a checkpoint. */
export function scenarioHash(scenario: AnyScenario): string {
  return contentHash({ ...scenario, $schema: undefined, attempts: undefined });
}
