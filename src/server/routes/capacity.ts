import { known, quote } from "../../common";
import { type Command, LedgerSnapshot } from "../../kernel";
import { HttpError, Refusal } from "../http-error";
import { need } from "../request";
import type { Runtime } from "../runtime";
import { shapeOf } from "../unknown-fields";
import { type Routes, readKnown, type Services, sessionIdOf } from "./services";

type Resize = Command & { type: "resize"; changeId: string };

const BODY = shapeOf("requestId", "expectedRevision", "capacity", "reason");
const CONFLICTS = new Map([
  ["revision_conflict", "REVISION_CONFLICT"],
  ["capacity_in_use", "RESOURCE_CAPACITY_IN_USE"],
]);

/** The pool as it stands, found by its name or its id. */
function poolOf({ generation }: Runtime, key: string) {
  const { resources = [] } = generation.model.echo;
  const { name, id } = known(resources.find(({ name }) => name === key) ?? resources.find(({ id }) => id === key));
  const { capacity, used } = known(generation.run.step.snapshot.pools[name]);
  const counts = { inUseCount: used, availableCount: capacity - used, minimumCapacity: used };
  return { resourceId: id || name, resourceName: name, capacity, counts };
}

function apply(runtime: Runtime, command: Resize): void {
  try {
    runtime.apply(command);
  } catch (error) {
    const code = error instanceof Refusal && CONFLICTS.get(error.issues[0]?.code ?? "");
    if (!code) throw error;
    const { resourceId, capacity, counts } = poolOf(runtime, command.pool);
    const resourceCapacity = { resourceId, currentCapacity: capacity, requestedCapacity: command.capacity, ...counts };
    throw new HttpError(409, error.message, code, { resourceCapacity });
  }
}

function resize(runtime: Runtime, command: Resize): object {
  const { index, run } = runtime.generation;
  const { pool, capacity, expectedRevision, reason, changeId } = command;
  const isRepeat = index.resizes.has(changeId);
  if (!isRepeat) apply(runtime, command);
  const made = index.resizes.get(changeId);
  if (!made?.change.resourceCapacity) {
    const { counts, capacity: _, ...names } = poolOf(runtime, pool);
    const { revision } = LedgerSnapshot.commitOf(run.step.snapshot).counters;
    const capacities = { previousCapacity: capacity, requestedCapacity: capacity, effectiveCapacity: capacity };
    return { ...names, ...capacities, ...counts, outcome: "NO_OP", revision };
  }
  const { resourceCapacity, previousRevision, newRevision } = made.change;
  const isSame =
    [resourceCapacity.resourceId, resourceCapacity.resourceName].includes(pool) &&
    resourceCapacity.requestedCapacity === capacity &&
    previousRevision === expectedRevision &&
    made.reason === reason;
  if (!isSame)
    throw new HttpError(409, `The requestId ${quote(changeId)} was used for another change.`, "REQUEST_CONFLICT");
  return { ...resourceCapacity, outcome: isRepeat ? "REPLAYED" : "APPLIED", revision: newRevision };
}

export function capacityRoutes({ runtime }: Services): Routes {
  return {
    "POST S/resources/{id}/capacity": async (c) => {
      const { requestId, expectedRevision, capacity, reason } = await readKnown(c, runtime, BODY);
      need(typeof requestId === "string" && /^.{1,512}$/s.test(requestId), "requestId", "text of 1 to 512 characters");
      need(typeof expectedRevision === "number", "expectedRevision", "the number of changes so far");
      // The kernel checks the rest.
      const fields = {
        pool: c.req.param("id"),
        capacity,
        expectedRevision,
        reason: (reason === "" ? null : reason) ?? undefined,
      };
      const answer = resize(runtime, { type: "resize", changeId: requestId, ...fields } as Resize);
      return c.json({ sessionId: sessionIdOf(runtime), requestId, changeId: requestId, ...answer });
    },
  };
}
