import type { Path } from "../../common";

/** A Factory in its canonical spelling. Fields that are not named here are kept, echoed in events and never read. */
export interface FactoryDefinition {
  name: string;
  id?: string;
  orchestrator?: { kind?: string };
  workTypes?: readonly FactoryWorkType[];
  resources?: readonly FactoryResource[];
  workers?: readonly FactoryWorker[];
  workstations?: readonly FactoryWorkstation[];
  guards?: readonly FactoryGuard[];
  invocationSignature?: { parameters?: readonly FactoryParameter[] };
  invocationReturn?: { policy?: string; workTypeName?: string; terminalState?: string; workName?: string };
}

/** What the API takes for a Factory: the canonical form, a legacy spelling, or parsed JSON. It is always checked. */
export type FactoryInput = FactoryDefinition | object;

export type WorkStateType = "INITIAL" | "PROCESSING" | "TERMINAL" | "FAILED";

export interface FactoryWorkType {
  name: string;
  states: readonly { name: string; type: WorkStateType }[];
  handlingBehavior?: readonly string[];
}

/** A pool, or a claim on one. */
export interface FactoryResource {
  name: string;
  capacity: number;
  id?: string;
}

export interface FactoryWorker {
  name: string;
  type?: string;
  modelProvider?: string;
  model?: string;
  modelLocality?: unknown;
  command?: unknown;
  args?: unknown;
  stopToken?: string;
  timeout?: string;
  resources?: readonly FactoryResource[];
}

export interface FactoryRoute {
  workType: string;
  state: string;
  guards?: readonly FactoryGuard[];
}

export interface FactoryGuard {
  type: string;
  workstation?: string;
  maxVisits?: number;
  maxVisitsArgument?: string;
  logicalRoundTrip?: { workstations?: readonly string[]; maxRawVisits?: number };
  matchConfig?: { inputKey?: string };
  matchInput?: string;
  parentInput?: string;
  spawnedBy?: string;
  modelProvider?: string;
  model?: string;
  refreshWindow?: string;
}

export interface FactoryCron {
  schedule?: string;
  every?: string;
  triggerAtStart?: boolean;
  jitter?: string;
  expiryWindow?: string;
}

export interface FactoryWorkstation {
  name: string;
  id?: string;
  type?: string;
  behavior?: string;
  operation?: unknown;
  worker?: string;
  inputs?: readonly FactoryRoute[];
  outputs?: readonly FactoryRoute[];
  onContinue?: readonly FactoryRoute[];
  onRejection?: readonly FactoryRoute[];
  onFailure?: readonly FactoryRoute[];
  classificationRoutes?: readonly { label: string; outputs?: readonly FactoryRoute[] }[];
  resources?: readonly FactoryResource[];
  guards?: readonly FactoryGuard[];
  cron?: FactoryCron;
  limits?: {
    maxRetries?: number;
    maxExecutionTime?: string;
    maxGeneratedWorkItems?: number;
    maxGeneratedWorkItemsArgument?: string;
    maxGeneratedWorkItemsArgumentOffset?: number;
  };
  stopWords?: readonly string[];
  outcomeFormat?: string;
  workPropagation?: { mode?: string };
}

export interface FactoryParameter {
  name: string;
  externalName?: string;
  aliases?: readonly string[];
  required?: boolean;
  /** Its value acts on the run, and is in nothing that the run gives out. */
  sensitive?: boolean;
  defaultValue?: string | number | boolean;
  defaultValues?: readonly (string | number | boolean)[];
  choices?: readonly (string | number | boolean)[];
}

export const ROUTE_LISTS = ["inputs", "outputs", "onContinue", "onRejection", "onFailure"] as const;

/** The type of the Work that a schedule's firing submits. It shows in events, never on the board. */
export const TIME_WORK_TYPE = "__system_time";

export function placeId(workType: string, state: string): string {
  return `${workType}:${state}`;
}

export function isFinishedType(type: WorkStateType | undefined): boolean {
  return type === "TERMINAL" || type === "FAILED";
}

/** Who does a station's work: nobody and at once, a person, or a worker. */
export function stationKind({ type, worker }: FactoryWorkstation): "logical" | "approval" | "worker" {
  if (type === "HUMAN_APPROVAL") return "approval";
  return type === "LOGICAL_MOVE" || (!type && !worker) ? "logical" : "worker";
}

/** A workstation's lists of routes with their paths: the inputs first, each label's outputs last. */
export function routeLists(station: FactoryWorkstation): { path: Path; routes: readonly FactoryRoute[] }[] {
  return [
    ...ROUTE_LISTS.map((list) => ({ path: [list], routes: station[list] ?? [] })),
    ...(station.classificationRoutes ?? []).map(({ outputs = [] }, index) => ({
      path: ["classificationRoutes", index, "outputs"],
      routes: outputs,
    })),
  ];
}
