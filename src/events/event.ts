import type { FactoryDefinition, WorkStateType } from "../model";

export const EVENT_SCHEMA_VERSION = "agent-factory.event.v1";

export interface FactoryEventContext {
  readonly sequence: number;
  readonly tick: number;
  readonly eventTime: string;
  readonly sessionId?: string;
  readonly sessionSequence?: number;
  readonly orchestratorKind?: string;
  readonly source?: string;
  readonly dispatchId?: string;
  readonly requestId?: string;
  readonly traceIds?: readonly string[];
  readonly workIds?: readonly string[];
  readonly currentChainingTraceId?: string;
  readonly previousChainingTraceIds?: readonly string[];
}

/** A Work as events carry it. */
export interface FactoryEventWork {
  readonly name: string;
  readonly workId: string;
  readonly requestId?: string;
  readonly workTypeName: string;
  /** The emulator always writes it; older hosted releases leave it out. */
  readonly state?: { readonly name: string; readonly type: WorkStateType };
  readonly currentChainingTraceId?: string;
  readonly traceId?: string;
  readonly payload?: unknown;
  readonly content?: readonly unknown[];
  readonly tags?: Readonly<Record<string, string>>;
}

export interface FactoryEventRelation {
  readonly type: "DEPENDS_ON" | "PARENT_CHILD" | "SPAWNED_BY";
  readonly sourceWorkName: string;
  readonly targetWorkName: string;
  readonly targetWorkId?: string;
  readonly requiredState?: string;
}

export type DispatchOutcome = "ACCEPTED" | "CONTINUE" | "REJECTED" | "FAILED" | "CANCELED";

export type FailureFamily = "retryable" | "throttle" | "terminal";

export type SessionStatus = "RUNNING" | "PAUSED" | "CANCELED" | "TERMINATED";

type FailureDetail = { readonly reason: string; readonly message: string };
type AttemptResult = { outcome: "SUCCEEDED" | "FAILED"; durationMillis: number; failureDetail?: FailureDetail };
type InferenceAttempt = { inferenceRequestId: string; attempt: number };
type ScriptAttempt = { scriptRequestId: string; dispatchId: string; transitionId: string; attempt: number };
type ModelAttempt = Record<"modelRequestId" | "operation" | "worker" | "model" | "providerLocality", string> & {
  attempt: number;
};
type ChangeTarget = { changeId: string; operation: string; targetId: string };

/** The types that only the hosted runtime writes. We read nothing of them, so their fields are `unknown`. */
type UnreadPayloads = Record<
  | "FACTORY_CHANGE_FAILED"
  | "FACTORY_STATE_RESPONSE"
  | "RUN_RESPONSE"
  | "SESSION_RESULT_UPDATED"
  | "DISPATCH_WORKER_SESSION_ASSOCIATION"
  | "DISPATCH_RESULT_IGNORED"
  | "DISPATCH_QUEUED"
  | "DISPATCH_INTERRUPTED"
  | "DISPATCH_RECONCILED"
  | "ORCHESTRATOR_PHASE_CHANGED"
  | "ORCHESTRATOR_CHECKPOINT_WRITTEN"
  | "JAVASCRIPT_CHECKPOINT_REF"
  | "JAVASCRIPT_PHASE_CHANGE"
  | "ARTIFACT_CREATED",
  Record<string, unknown>
>;

/** The payload of each event type that the hosted runtime has. */
export interface FactoryEventPayloads extends UnreadPayloads {
  RUN_REQUEST: { recordedAt: string; factory: FactoryDefinition };
  INITIAL_STRUCTURE_REQUEST: { factory: FactoryDefinition };
  SESSION_STARTED: { factoryId?: string; startedAt: string };
  WORK_REQUEST: {
    type: "FACTORY_REQUEST_BATCH";
    source?: string;
    works: readonly FactoryEventWork[];
    relations?: readonly FactoryEventRelation[];
  };
  RELATIONSHIP_CHANGE_REQUEST: { relation: FactoryEventRelation };
  DISPATCH_REQUEST: {
    transitionId: string;
    inputs: readonly { readonly workId: string }[];
    /** One per claim; `capacity` is the pool's total, not the amount claimed. */
    resources?: readonly { readonly name: string; readonly capacity: number }[];
  };
  HUMAN_APPROVAL_REQUESTED: {
    approvalId: string;
    workstationId: string;
    decisions: readonly ("APPROVE" | "REJECT")[];
    status: "PENDING";
  };
  /** Under a scenario v1 a logical move writes this alone, with no `dispatchId` and no request before it. */
  DISPATCH_RESPONSE: {
    completionId?: string;
    transitionId: string;
    outcome: DispatchOutcome;
    durationMillis?: number;
    output?: string;
    feedback?: string;
    error?: string;
    selectedClassificationLabel?: string;
    providerFailure?: { readonly family?: FailureFamily; readonly type?: string };
    metrics?: { readonly cost?: number; readonly durationMillis?: number; readonly retryCount?: number };
    failureDetail?: FailureDetail;
    structuredResult?: unknown;
    usage?: {
      readonly inputTokens?: number;
      readonly outputTokens?: number;
      readonly totalTokens?: number;
      readonly costUsd?: number;
    };
    /** The request's `resources`, given back. */
    outputResources?: readonly { readonly name: string; readonly capacity: number }[];
    outputWork?: readonly FactoryEventWork[];
    /** `removedWorkIds` is a JSON array, as text: the waiting Work that the dispatch cleaned up. */
    metadata?: Readonly<Record<string, string>>;
  };
  WORK_STATE_CHANGE: {
    workId: string;
    workTypeName: string;
    fromState: string;
    toState: string;
    fromPlaceId: string;
    toPlaceId: string;
    source: "api" | "cli" | "cascading-failure" | "dispatch";
    triggerWorkId?: string;
    reason?: string;
  };
  SESSION_COMPLETED: {
    finalStatus: string;
    completedAt: string;
    durationMillis?: number;
    failureDetail?: FailureDetail;
  };

  // Under `attempts`.
  INFERENCE_REQUEST: InferenceAttempt & { workingDirectory: string; worktree: string; prompt: string };
  INFERENCE_RESPONSE: InferenceAttempt & AttemptResult & { response?: string; exitCode?: number };
  MODEL_REQUEST: ModelAttempt;
  MODEL_RESPONSE: ModelAttempt & AttemptResult & { outputPreview?: string };
  AGENT_RUN_RESPONSE: { agentRunId: string; outcome: DispatchOutcome; durationMillis: number };
  SCRIPT_REQUEST: ScriptAttempt & { command: string; args: readonly string[] };
  SCRIPT_RESPONSE: ScriptAttempt & {
    outcome: "SUCCEEDED" | "FAILED_EXIT_CODE" | "TIMED_OUT" | "PROCESS_ERROR";
    stdout: string;
    stderr: string;
    durationMillis: number;
    exitCode?: number;
    failureType?: "TIMEOUT" | "PROCESS_ERROR";
  };

  // At the host's command.
  SESSION_LIFECYCLE_CONTROL: {
    operation: "PAUSE" | "RESUME" | "CANCEL" | "TERMINATE" | "APPROVE" | "RETRY_DISPATCH" | "INTERRUPT_DISPATCH";
    outcome: "ACCEPTED" | "NO_OP" | "INVALID_STATE" | "TERMINAL_SESSION" | "CONFLICT";
    previousStatus: SessionStatus;
    newStatus: SessionStatus;
    occurredAt: string;
    reason?: string;
  };
  SESSION_PAUSED: { status: "PAUSED"; pausedAt: string };
  SESSION_RESUMED: { status: "RUNNING"; resumedAt: string };
  FACTORY_CHANGE_REQUEST: ChangeTarget & { expectedRevision: number; requestedValue: unknown; reason?: string };
  /** All but `factory` is for a change of capacity. */
  FACTORY_CHANGE: Partial<ChangeTarget> & {
    factory: FactoryDefinition;
    previousRevision?: number;
    newRevision?: number;
    resourceCapacity?: {
      readonly resourceId: string;
      readonly resourceName?: string;
      readonly previousCapacity: number;
      readonly requestedCapacity: number;
      readonly effectiveCapacity: number;
      readonly inUseCount: number;
      readonly availableCount: number;
      readonly minimumCapacity: number;
      readonly outcome: "APPLIED" | "NO_OP";
    };
  };
}

export type FactoryEventType = keyof FactoryEventPayloads;

/** An event without its envelope. */
export type TypedPayload = { [Type in FactoryEventType]: [Type, FactoryEventPayloads[Type]] }[FactoryEventType];

/** A canonical event. A later hosted release may add types, which readers must skip. */
export type FactoryEvent<Type extends FactoryEventType = FactoryEventType> = {
  [T in Type]: {
    readonly schemaVersion: typeof EVENT_SCHEMA_VERSION;
    readonly id: string;
    readonly type: T;
    readonly context: FactoryEventContext;
    readonly payload: Readonly<FactoryEventPayloads[T]>;
  };
}[Type];

/** Where batches of events go. A batch counts as written once `write` resolves. */
export interface FactoryEventSink {
  write(events: readonly FactoryEvent[]): Promise<void>;
  close?(): Promise<void>;
}

/** The waiting Work that a response's clean-up took off the board. */
export function removedWorkIds({ metadata }: FactoryEventPayloads["DISPATCH_RESPONSE"]): string[] {
  if (metadata?.removedWorkIds === undefined) return [];
  try {
    return [JSON.parse(metadata.removedWorkIds)].flat().filter((id) => typeof id === "string");
  } catch {
    // Metadata is free text, in which another writer may keep anything.
    return [];
  }
}

/** The Work that an event puts into places. */
export function worksIn(event: FactoryEvent): readonly FactoryEventWork[] {
  if (event.type === "WORK_REQUEST") return event.payload.works ?? [];
  return event.type === "DISPATCH_RESPONSE" ? (event.payload.outputWork ?? []) : [];
}
