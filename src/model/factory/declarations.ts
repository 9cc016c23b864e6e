import type { Issue, Path } from "../../common";
import type { FactoryDefinition, FactoryResource, FactoryWorker } from "./definition";

export type FactoryEmulatorCompatibilityIssueCode =
  | "invalid_factory"
  | "unsupported_orchestrator"
  | "unsupported_guard"
  | "unsupported_workstation_behavior"
  | "unsupported_classifier"
  | "unsupported_execution"
  | "invalid_logical_move"
  | "invalid_worker_reference"
  | "unresolved_resource_requirement"
  | "invalid_route_reference"
  | "duplicate_name"
  | "invalid_guard"
  | "invalid_cron"
  | "invalid_classifier"
  | "invalid_duration"
  | "conflicting_spellings"
  // Never reported: what upstream refused with these two is emulated. They stay so that its programs compile.
  | "provider_global_resource"
  | "unsupported_relationship_behavior";

export type FactoryEmulatorCompatibilityIssue = Issue<FactoryEmulatorCompatibilityIssueCode>;

export type Report = (code: FactoryEmulatorCompatibilityIssueCode, path: Path, message: string) => void;

/** A Factory's names, for resolving references. */
export interface Declarations {
  readonly states: ReadonlyMap<string, ReadonlySet<string>>;
  readonly workers: ReadonlyMap<string, FactoryWorker>;
  /** By name and by id. */
  readonly pools: ReadonlyMap<string, FactoryResource>;
  readonly stationIndexes: ReadonlyMap<string, number>;
}

export function declarationsOf(factory: FactoryDefinition): Declarations {
  const { workTypes = [], workers = [], resources = [], workstations = [] } = factory;
  return {
    states: new Map(workTypes.map(({ name, states }) => [name, new Set(states.map((state) => state.name))])),
    workers: new Map(workers.map((worker) => [worker.name, worker])),
    pools: new Map([
      ...resources.map((pool) => [pool.id || pool.name, pool] as const),
      ...resources.map((pool) => [pool.name, pool] as const),
    ]),
    stationIndexes: new Map(workstations.map(({ name }, index) => [name, index])),
  };
}
