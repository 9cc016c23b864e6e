import type { Change } from "./changes";
import type { FactoryEventPayloads, TypedPayload } from "./event";

const OPERATIONS = { PAUSED: "PAUSE", RUNNING: "RESUME", CANCELED: "CANCEL", TERMINATED: "TERMINATE" } as const;
const SET_CAPACITY = "resource.capacity.set";

/** The end of a run that is cancelled or terminated follows in a batch of its own. */
export function lifecycleEvents({ from, to, reason }: Change<"controlled">, time: string): TypedPayload[] {
  const control: FactoryEventPayloads["SESSION_LIFECYCLE_CONTROL"] = {
    operation: OPERATIONS[to],
    outcome: "ACCEPTED",
    previousStatus: from,
    newStatus: to,
    occurredAt: time,
    ...(reason !== undefined && { reason }),
  };
  const events: TypedPayload[] = [["SESSION_LIFECYCLE_CONTROL", control]];
  if (to === "PAUSED") events.push(["SESSION_PAUSED", { status: to, pausedAt: time }]);
  if (to === "RUNNING") events.push(["SESSION_RESUMED", { status: to, resumedAt: time }]);
  return events;
}

export function factoryChangeEvents({ model, revision, resize }: Change<"replaced">): TypedPayload[] {
  const factory = model.echo;
  if (!resize) return [["FACTORY_CHANGE", { factory }]];
  const { changeId, poolId, poolName, before, capacity, used, reason } = resize;
  const change = { changeId, operation: SET_CAPACITY, targetId: poolId };
  const asked = { expectedRevision: revision - 1, requestedValue: capacity, ...(reason !== undefined && { reason }) };
  const resourceCapacity = Object.freeze({
    resourceId: poolId,
    resourceName: poolName,
    previousCapacity: before,
    requestedCapacity: capacity,
    effectiveCapacity: capacity,
    inUseCount: used,
    availableCount: capacity - used,
    minimumCapacity: used,
    outcome: "APPLIED" as const,
  });
  return [
    ["FACTORY_CHANGE_REQUEST", { ...change, ...asked }],
    ["FACTORY_CHANGE", { factory, ...change, previousRevision: revision - 1, newRevision: revision, resourceCapacity }],
  ];
}
