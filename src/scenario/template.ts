import { mix } from "../common/hash";
import { isObject, type JsonObject } from "../common/json";
import { type Luck, uniformInteger } from "./draws";
import type { BatchTemplate, Count } from "./scenario";

/** One more than a batch may hold, so that validation refuses the result without its size being unbounded. */
const MOST_WORK = 250_001;
const MOST_RELATIONS = 1_000_000;

export interface TemplateContext {
  readonly lead: string;
  readonly luck: Luck;
  /** The next `{n}`. */
  nextNumber(): number;
}

function fill(value: unknown, lead: string, number: () => number): unknown {
  if (typeof value !== "string" || !value.includes("{")) return value;
  return value.replace(/\{(lead|n)\}/g, (_, key: string) => (key === "lead" ? lead : String(number())));
}

/** Every `{n}` of one copy is the same number. */
function once(next: () => number): () => number {
  let number: number | undefined;
  return () => {
    number ??= next();
    return number;
  };
}

function copiesOf({ count, ...item }: JsonObject, index: number, room: number, context: TemplateContext): JsonObject[] {
  const wanted = (count ?? 1) as Count;
  const length = typeof wanted === "number" ? wanted : uniformInteger(mix(context.luck, index), wanted.min, wanted.max);
  const needsNumber = wanted !== 1 && typeof item.name === "string" && !item.name.includes("{n}");
  return Array.from({ length: Math.min(length, room) }, () => {
    const number = once(context.nextNumber);
    const copy: JsonObject = {
      ...item,
      name: fill(needsNumber ? `${item.name}-{n}` : item.name, context.lead, number),
    };
    if (item.workId !== undefined) copy.workId = fill(item.workId, context.lead, number);
    if (isObject(item.tags)) {
      copy.tags = Object.fromEntries(
        Object.entries(item.tags).map(([key, tag]) => [key, fill(tag, context.lead, number)]),
      );
    }
    return copy;
  });
}

/**
 * A template as one hosted batch, still unchecked; undefined if its counts all came to 0.
 * Only `works` and `count` are known to be well shaped, so whatever else is wrong passes through for validation.
 */
export function expandTemplate(template: BatchTemplate, context: TemplateContext): JsonObject | undefined {
  const {
    works: items = [],
    relations,
    requestId,
    ...rest
  } = template as unknown as { works?: JsonObject[] } & JsonObject;
  const namesByItem = new Map<unknown, unknown[]>();
  const works: JsonObject[] = [];
  for (const [index, item] of items.entries()) {
    const copies = copiesOf(item, index, MOST_WORK - works.length, context);
    namesByItem.set(
      item.name,
      copies.map(({ name }) => name),
    );
    for (const copy of copies) works.push(copy);
  }
  if (items.length > 0 && works.length === 0) return undefined;
  const batch: JsonObject = { type: "FACTORY_REQUEST_BATCH", ...rest, works };
  if (requestId !== undefined) batch.requestId = fill(requestId, context.lead, once(context.nextNumber));
  if (!Array.isArray(relations)) return relations === undefined ? batch : { ...batch, relations };

  const namesOf = (end: unknown): unknown[] => namesByItem.get(end) ?? [fill(end, context.lead, context.nextNumber)];
  const expanded: unknown[] = [];
  for (const relation of relations) {
    const [sources, targets] = [namesOf(relation?.sourceWorkName), namesOf(relation?.targetWorkName)];
    if (expanded.length + sources.length * targets.length > MOST_RELATIONS) {
      return { ...batch, relations: `more than ${MOST_RELATIONS} relations` };
    }
    for (const sourceWorkName of sources) {
      for (const targetWorkName of targets) expanded.push({ ...relation, sourceWorkName, targetWorkName });
    }
  }
  return { ...batch, relations: expanded };
}
