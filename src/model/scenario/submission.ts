export interface FactoryEmulatorInitialSubmission {
  name: string;
  workType: string;
  /** Required under scenario v1. Under v2 it defaults to the type's first INITIAL state. */
  state?: string;
  input?: string;
  /** A label only: it makes no child. Use a PARENT_CHILD relation for that. */
  parent?: string;
  tags?: Readonly<Record<string, string>>;
}

export interface FactoryEmulatorSubmissionRelation {
  type: "DEPENDS_ON" | "PARENT_CHILD" | "SPAWNED_BY";
  sourceWorkName: string;
  targetWorkName: string;
  requiredState?: string;
}

export interface FactoryEmulatorSubmissionBatch {
  works: readonly FactoryEmulatorInitialSubmission[];
  relations?: readonly FactoryEmulatorSubmissionRelation[];
}

export type FactoryEmulatorInitialSubmissions =
  readonly FactoryEmulatorInitialSubmission[] | FactoryEmulatorSubmissionBatch;

export interface HostedWorkItem {
  name: string;
  workTypeName: string;
  state?: string | { name: string; type?: string };
  workId?: string;
  payload?: unknown;
  content?: readonly unknown[];
  tags?: Readonly<Record<string, string>>;
  traceId?: string;
  currentChainingTraceId?: string;
}

export interface HostedRelation {
  type: "DEPENDS_ON" | "PARENT_CHILD";
  sourceWorkName: string;
  targetWorkName?: string;
  targetWorkId?: string;
  requiredState?: string;
}

/** The hosted runtime's batch of Work. */
export interface HostedBatch {
  type: "FACTORY_REQUEST_BATCH";
  requestId?: string;
  currentChainingTraceId?: string;
  works: readonly HostedWorkItem[];
  relations?: readonly HostedRelation[];
}

/** One request, in any form that `submit` takes. */
export type Submission = FactoryEmulatorInitialSubmission | FactoryEmulatorInitialSubmissions | HostedBatch;
