import { defer, map, type OperatorFunction } from "rxjs";
import { Cascade, type CascadeMove } from "../src/events";
import type { ChangeBatch, IdOf } from "./work-change";

/**
 * Fails waiting, unfinished Work that depends on failed Work, transitively and breadth first, within the batch that
 * made it so. Each Work moves once, and its first trigger wins. Running Work is hit when it next waits. Each batch
 * comes out once; the moves are in `cascaded`, absent if there are none, and at the end of `changes`.
 *
 * ```text
 * changes   -a-b-|    a: z depends on y, and y on x    b: x fails
 * cascaded  ---c-|    c: y fails for x, then z for y
 * ```
 *
 * Hazard: it remembers the Work of its subscription, so it must see every batch from the first, and it takes its
 * own moves as made.
 */
export function failureCascade<Batch extends ChangeBatch<unknown>>(): OperatorFunction<
  Batch,
  Batch & { readonly cascaded?: readonly CascadeMove<IdOf<Batch>>[] }
> {
  return (batches) =>
    defer(() => {
      const cascade = new Cascade<IdOf<Batch>>();
      return batches.pipe(
        map((batch) => {
          const cascaded = batch.changes.length > 0 ? cascade.run(batch.changes) : undefined;
          return cascaded?.length ? { ...batch, changes: batch.changes.concat(cascaded), cascaded } : batch;
        }),
      );
    });
}
