import { getOwn } from "../../common";
import { EVENT_SCHEMA_VERSION, type FactoryEvent } from "../../events";
import type { BoardWork, Snapshot } from "../../kernel";
import type { FactoryDefinition } from "../../model";

/** A board that was not reached by the events in hand: a checkpoint's, or that at which older events were forgotten. */
export interface Origin {
  readonly atMs: number;
  /** The shortest events that lead a fold to it. */
  readonly events: readonly FactoryEvent[];
  readonly works: readonly BoardWork[];
}

function shown({ name, workId, requestId, workType, state, stateType, traceId, payload, tags }: BoardWork): object {
  return {
    name,
    workId,
    requestId,
    workTypeName: workType,
    state: { name: state, type: stateType },
    traceId,
    payload,
    tags,
  };
}

/** `epochMs` is the real time that the run's 0 stands for. */
export function originOf(snapshot: Snapshot, factory: FactoryDefinition | undefined, epochMs: number): Origin {
  const events: FactoryEvent[] = [];
  function add(type: FactoryEvent["type"], atMs: number, payload: object, dispatchId?: string): void {
    const eventTime = new Date(epochMs + atMs).toISOString();
    const context = { sequence: events.length, tick: 0, eventTime, source: "emulator", dispatchId };
    events.push({
      schemaVersion: EVENT_SCHEMA_VERSION,
      id: `origin-${events.length}`,
      type,
      context,
      payload,
    } as FactoryEvent);
  }
  const stations = new Map(factory?.workstations?.map((station) => [station.name, station]));
  const poolOf = ({ name }: { name: string }): object => ({ name, capacity: getOwn(snapshot.pools, name)?.capacity });
  add("INITIAL_STRUCTURE_REQUEST", 0, { factory });
  add("WORK_REQUEST", 0, { type: "FACTORY_REQUEST_BATCH", works: snapshot.works().map(shown) });
  for (const { dispatchId, workstation, workIds, startedElapsedMs, approvalId } of snapshot.dispatches()) {
    const inputs = workIds.map((workId) => ({ workId }));
    const resources = stations.get(workstation)?.resources?.map(poolOf);
    add("DISPATCH_REQUEST", startedElapsedMs, { transitionId: workstation, inputs, resources }, dispatchId);
    if (approvalId !== undefined) add("HUMAN_APPROVAL_REQUESTED", startedElapsedMs, { approvalId }, dispatchId);
  }
  return { atMs: snapshot.virtualElapsedMs, events, works: snapshot.works() };
}
