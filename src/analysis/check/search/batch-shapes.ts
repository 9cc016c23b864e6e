import type { BatchTemplate, Model } from "../../../model";

type Item = BatchTemplate["works"][number];

const MOST_BATCH_SHAPES = 256;

function rangeOf({ count = 1 }: Item): { min: number; max: number } {
  return typeof count === "number" ? { min: count, max: count } : count;
}

function withCount(item: Item, count: number): Item {
  if ((item.count ?? 1) === 1) return item;
  // A plain count of 1 would not number the name.
  return { ...item, count: count === 1 && !item.name?.includes("{n}") ? { min: 1, max: 1 } : count };
}

/** Whether some rule may emit more copies of an item than the search tries. */
export function emitsMoreThan(mostCopies: number, { script }: Model): boolean {
  return script.rules
    .flatMap(({ outcomes }) => outcomes.flatMap(({ authored }) => [authored.spawn, authored.submit]))
    .some((batch) => batch?.works?.some((item) => rangeOf(item).max > mostCopies));
}

/** A batch with each count that its items may have, within the bound; and with more than `limit` Work, if it can have. */
export function batchShapes(
  batch: BatchTemplate,
  mostCopies: number,
  limit = Infinity,
): { shapes: BatchTemplate[]; isAbridged: boolean } {
  const isOver = (end: "min" | "max"): boolean => batch.works.reduce((sum, one) => sum + rangeOf(one)[end], 0) > limit;
  let lists: BatchTemplate["works"][] = isOver("min") ? [] : [[]];
  let isAbridged = false;
  for (const item of batch.works) {
    const { min, max } = rangeOf(item);
    const [least, most] = [Math.min(min, mostCopies), Math.min(max, mostCopies)];
    const copies = Array.from({ length: most - least + 1 }, (_, more) => withCount(item, least + more));
    lists = lists.flatMap((works) => copies.map((copy) => [...works, copy]));
    if (lists.splice(MOST_BATCH_SHAPES).length > 0) isAbridged = true;
  }
  if (isOver("max")) lists.push(batch.works.map((item) => withCount(item, Math.min(rangeOf(item).max, limit + 1))));
  return { shapes: lists.map((works) => ({ ...batch, works })), isAbridged };
}
