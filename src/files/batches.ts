import { isObject, quote } from "../common";
import { normaliseBatch } from "../model";
import { type Problem, part, type Traced } from "./problem";

export const HOSTED_BATCH = "FACTORY_REQUEST_BATCH";

function isBatch(value: unknown): boolean {
  return isObject(value) && (Object.hasOwn(value, "works") || value.type === HOSTED_BATCH);
}

/** Any form of submission, or a list of batches, as a list of batches. What is none of these is left to the check. */
export function batchesIn(submission: Traced): Traced[] {
  const { value, locate } = submission;
  if (isBatch(value)) return [submission];
  if (!Array.isArray(value)) return [{ value: { works: [value] }, locate: (path) => locate(path.slice(2)) }];
  if (value.some(isBatch)) return value.map((batch, index) => part(locate, [index], batch));
  return [{ value: { works: value }, locate: (path) => locate(path.slice(1)) }];
}

function requestIdOf(batch: unknown): unknown {
  return isObject(batch) ? normaliseBatch({ ...batch, works: [], relations: [] }).requestId : undefined;
}

export function repeatedRequests(batches: readonly Traced[]): Problem[] {
  const firstUses = new Map<string, Traced>();
  return batches.flatMap((batch) => {
    const requestId = requestIdOf(batch.value);
    if (typeof requestId !== "string") return [];
    const first = firstUses.get(requestId);
    if (!first) {
      firstUses.set(requestId, batch);
      return [];
    }
    const message =
      `An earlier batch, in ${quote(first.locate([]).file)}, has the requestId ${quote(requestId)}, ` +
      "so this one submits nothing. Give it its own, or none.";
    return [{ ...batch.locate(["requestId"]), code: "repeated_request", message }];
  });
}
