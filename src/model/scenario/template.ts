import { at, isObject, type JsonObject, mix } from "../../common";
import { type DrawSeed, uniformInteger } from "./draws";
import type { BatchTemplate, Count } from "./scenario";

const MOST_WORK = 250_000;
const MOST_RELATIONS = 1_000_000;

interface TemplateContext {
  readonly lead: string;
  readonly drawSeed: DrawSeed;
  /** The next `{n}`. */
  nextNumber(): number;
  /** Hears how much the batch comes to, before it is made. It may throw. */
  reserve?(workCount: number, relationCount: number): void;
}

/** The name of a counted item: its copies must differ. */
export function numbered(name: string): string {
  return name.includes("{n}") ? name : `${name}-{n}`;
}

function fill(value: unknown, lead: string, number: () => number): unknown {
  if (typeof value !== "string" || !value.includes("{")) return value;
  if (!value.includes("{lead}")) return value.includes("{n}") ? value.replaceAll("{n}", `${number()}`) : value;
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

function drawCount(count: Count, drawSeed: DrawSeed): number {
  return typeof count === "number" ? count : uniformInteger(drawSeed, count.min, count.max);
}

function copiesOf({ count, ...item }: JsonObject, length: number, context: TemplateContext): JsonObject[] {
  const name = (count ?? 1) !== 1 && typeof item.name === "string" ? numbered(item.name) : item.name;
  return new Array(length).fill(undefined).map(() => {
    const number = once(context.nextNumber);
    const copy: JsonObject = { ...item, name: fill(name, context.lead, number) };
    if (item.workId !== undefined) copy.workId = fill(item.workId, context.lead, number);
    if (isObject(item.tags)) {
      copy.tags = Object.fromEntries(
        Object.entries(item.tags).map(([key, tag]) => [key, fill(tag, context.lead, number)]),
      );
    }
    return copy;
  });
}

/** The copies of the items that have each value of `key`, as written. */
function indexCopies(
  items: readonly JsonObject[],
  copies: readonly JsonObject[][],
  key: string,
): Map<unknown, JsonObject[]> {
  const index = new Map<unknown, JsonObject[]>();
  for (const [position, { [key]: written }] of items.entries()) {
    if (written !== undefined) index.set(written, (index.get(written) ?? []).concat(at(copies, position)));
  }
  return index;
}

/**
 * A template as one hosted batch, still unchecked; undefined if its counts all came to 0.
 * Only `works` and `count` are known to be well shaped, so whatever else is wrong passes through for validation.
 */
export function expandTemplate(template: BatchTemplate, context: TemplateContext): JsonObject | undefined {
  const given = template as unknown as { works?: JsonObject[] } & JsonObject;
  const { works: items = [], relations, requestId } = given;
  const counts = items.map(({ count }, index) => drawCount((count ?? 1) as Count, mix(context.drawSeed, index)));
  const total = counts.reduce((sum, count) => sum + count, 0);
  // Validation refuses it by its length, so no copy need be made.
  if (total > MOST_WORK)
    return { type: "FACTORY_REQUEST_BATCH", ...given, works: new Array(MOST_WORK + 1).fill(items[0]) };
  context.reserve?.(total, 0);
  const copiesByItem = items.map((item, index) => copiesOf(item, at(counts, index), context));
  const works = copiesByItem.length === 1 ? at(copiesByItem, 0) : copiesByItem.flat();
  if (items.length > 0 && works.length === 0) return undefined;
  const batch: JsonObject = { type: "FACTORY_REQUEST_BATCH", ...given, works };
  if (requestId !== undefined) batch.requestId = fill(requestId, context.lead, once(context.nextNumber));
  if (!Array.isArray(relations)) return batch;

  const [byName, byId] = [indexCopies(items, copiesByItem, "name"), indexCopies(items, copiesByItem, "workId")];
  const filled = (end: unknown): unknown => fill(end, context.lead, context.nextNumber);
  const namesOf = (end: unknown): unknown[] => byName.get(end)?.map(({ name }) => name) ?? [filled(end)];
  const targetsOf = ({ targetWorkName, targetWorkId }: JsonObject): JsonObject[] =>
    byId.get(targetWorkId)?.map(({ name, workId }) => ({ targetWorkName: name, targetWorkId: workId })) ??
    namesOf(targetWorkName).map((name) => ({ targetWorkName: name, targetWorkId: filled(targetWorkId) }));
  const expanded: unknown[] = [];
  for (const relation of relations) {
    const [sources, targets] = [namesOf(relation?.sourceWorkName), targetsOf({ ...relation })];
    const relationCount = expanded.length + sources.length * targets.length;
    if (relationCount > MOST_RELATIONS) {
      return { ...batch, relations: `more than ${MOST_RELATIONS} relations` };
    }
    context.reserve?.(total, relationCount);
    for (const sourceWorkName of sources) {
      for (const target of targets) expanded.push({ ...relation, sourceWorkName, ...target });
    }
  }
  return { ...batch, relations: expanded };
}
