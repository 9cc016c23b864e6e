import { addTo, at, getOrAdd, getOwn, isObject, type JsonObject, strongComponents } from "../../../common";
import { type Model, type Submission, selectedTag } from "../../../model";
import { itemsIn, relationsIn, requestsOf, type Supply } from "./given-work";
import { comparedFields } from "./made-up-work";

/** The scenario's Work, with at most `most` of each stream. */
function supplyOf({ scenario, script }: Model, most: number): Supply {
  const given = [scenario.initialSubmissions ?? []].flat();
  const first = given.some((one) => "works" in one) ? given : given.length > 0 ? [given] : [];
  const isSingle = (index: number): boolean => "at" in at(scenario.arrivals ?? [], index);
  const singles = script.arrivals.filter((_, index) => isSingle(index)).sort((a, b) => a.firstMs - b.firstMs);
  const streams = script.arrivals
    .filter((_, index) => !isSingle(index))
    .map(({ count, submission }) => Array.from({ length: Math.min(count, most) }, (_, n) => [submission(n + 1)]));
  return { first: first as Submission[], queues: [singles.map((one) => [one.submission(1)]), ...streams] };
}

function only(supply: Supply, names: readonly unknown[]): Supply {
  const kept = new Set(names);
  const filter = (request: Submission): Submission[] => {
    const works = itemsIn(request).filter(({ name }) => kept.has(name));
    const relations = relationsIn(request).filter(({ sourceWorkName }) => kept.has(sourceWorkName));
    const whole = "works" in request ? { ...request, works, ...(request.relations && { relations }) } : request;
    return works.length === 0 ? [] : [(Array.isArray(request) ? works : whole) as Submission];
  };
  const queues = supply.queues.map((queue) => queue.map((one) => one.flatMap(filter)).filter((one) => one.length > 0));
  return { first: supply.first.flatMap(filter), queues: queues.filter((queue) => queue.length > 0) };
}

/** A batch with more Work than this is no group by its trace or request alone, or none of it could be left out. */
const LARGEST_LINKED_BATCH = 12;

interface GivenItem {
  readonly item: JsonObject;
  /** What it may have in common with other Work: when it comes, its trace, and each field that a guard compares. */
  readonly traits: readonly unknown[];
  /** The values by which a guard would match it with other Work. */
  readonly links: readonly string[];
}

/** `supply` has the single arrivals in its first queue, and a stream in each other. */
function givenItems({ first, queues: [singles = [], ...streams] }: Supply, fields: readonly string[]): GivenItem[] {
  const deliveries = [first, ...singles, ...streams.flat()];
  return deliveries.flatMap((requests, delivery) =>
    requests.flatMap((request, position) => {
      const batch: JsonObject = isObject(request) ? request : {};
      const items = itemsIn(request);
      const requestKey = `${delivery}.${position}`;
      const sharedTrace = batch.type === undefined ? undefined : (batch.currentChainingTraceId ?? [requestKey]);
      const isSmall = items.length <= LARGEST_LINKED_BATCH;
      return items.map((item) => {
        const { name, tags, payload, input, traceId } = item;
        const own = new Map<string, unknown>([
          [".Payload", payload ?? input],
          [".TraceID", traceId ?? (isSmall ? sharedTrace : undefined)],
          [".RequestID", isSmall ? requestKey : undefined],
        ]);
        const values = fields.map((field) => {
          const value = own.get(field) ?? (isObject(tags) ? getOwn(tags, selectedTag(field) ?? "") : undefined);
          return value === undefined ? undefined : JSON.stringify([field, value]);
        });
        // Streams come in any order, and all else in one.
        const timing = [`at ${delivery}`, delivery > singles.length ? `stream ${delivery}` : "in order"];
        const trace = JSON.stringify(["trace", traceId ?? sharedTrace ?? `trace-${name}`]);
        return { item, traits: [...timing, trace, ...values], links: values.filter((value) => value !== undefined) };
      });
    }),
  );
}

/** Which of some items' traits are equal, whatever their values. */
function patternOf(items: readonly GivenItem[]): unknown[] {
  const numbers = new Map<unknown, number>();
  return items.map(({ traits }) => traits.map((trait) => trait && getOrAdd(numbers, trait, () => numbers.size)));
}

/** Given Work, sorted into kinds. Work that is related, or that a guard would match, is one group. */
export class GivenWork {
  /** By kind, its first groups, each as the names of its Work. */
  private readonly kinds: (readonly string[])[][];
  private readonly supply: Supply;
  /** Whether some Work is left out of `all(most)`. */
  readonly isTrimmed: boolean;

  /** `isSelective` says that the scenario's rules must tell Work apart. */
  constructor(model: Model, most: number, isSelective: boolean) {
    this.supply = supplyOf(model, most);
    const requests = requestsOf(this.supply);
    const items = new Map<string, GivenItem[]>();
    for (const one of givenItems(this.supply, comparedFields(model.net))) addTo(items, String(one.item.name), one);
    const namesById = new Map(requests.flatMap(itemsIn).map(({ workId, name }) => [workId, name]));
    const relations = new Map<string, { target: string; text: string }[]>();
    for (const { type, sourceWorkName, targetWorkName, targetWorkId, requiredState } of requests.flatMap(relationsIn)) {
      const target = String(targetWorkName ?? namesById.get(targetWorkId));
      addTo(relations, String(sourceWorkName), { target, text: `${type} ${requiredState}` });
    }
    const relationsOf = (name: string) => relations.get(name) ?? [];
    const itemsOf = (name: string): GivenItem[] => items.get(name) ?? [];
    const compared = (name: string): string[] => itemsOf(name).flatMap(({ links }) => links);
    const selectors = isSelective ? model.script.rules.flatMap(({ selector }) => selector.input ?? []) : [];
    const shapeOf = (name: string): unknown[] =>
      itemsOf(name).map(({ item }) => [
        item.workTypeName ?? item.workType,
        item.state,
        selectors.map((one) => [
          one.name === name || (one.workId ?? 0) === item.workId || (one.traceId ?? 0) === item.traceId,
          one.payloadHash && (item.payload ?? item.input),
          Object.entries(one.tags ?? {}).every(([key, value]) => isObject(item.tags) && item.tags[key] === value),
        ]),
      ]);

    // Of Work that nothing waits for and that is alike in all else, such as siblings, a few stand for all.
    const targets = new Set([...relations.values()].flat().map(({ target }) => target));
    const alike = new Map<string, string[]>();
    const names = [...items.keys()].filter((name) => {
      const key = JSON.stringify([shapeOf(name), patternOf(itemsOf(name)), relationsOf(name), compared(name)]);
      return targets.has(name) || getOrAdd(alike, key, () => []).push(name) <= most;
    });

    const numbers = new Map<string, number>();
    const numberOf = (text: string): number => getOrAdd(numbers, text, () => numbers.size);
    const links = names.flatMap((name) =>
      [name, ...relationsOf(name).map(({ target }) => target), ...compared(name)].flatMap((other) => {
        const [a, b] = [numberOf(name), numberOf(other)];
        return [[a, b] as const, [b, a] as const];
      }),
    );
    const components = strongComponents(numbers.size, links);
    const groups = new Map<unknown, string[]>();
    for (const name of names) addTo(groups, components[numberOf(name)], name);
    const kinds = new Map<string, string[][]>();
    for (const group of groups.values()) {
      const positions = new Map(group.map((name, position) => [name, position]));
      const ties = (name: string) => relationsOf(name).map(({ target, text }) => [positions.get(target), text]);
      const shapes = group.map((name) => [shapeOf(name), ties(name)]);
      addTo(kinds, JSON.stringify([shapes, patternOf(group.flatMap(itemsOf))]), group);
    }
    this.kinds = [...kinds.values()].map((ofKind) => ofKind.slice(0, most));
    this.isTrimmed = this.kinds.flat(2).length < items.size || model.script.arrivals.some(({ count }) => count > most);
  }

  /** One group of each kind, alone. */
  eachKind(): Supply[] {
    return this.kinds.map((groups) => only(this.supply, at(groups, 0)));
  }

  /** So many groups of every kind. */
  all(count: number): Supply {
    return only(
      this.supply,
      this.kinds.flatMap((groups) => groups.slice(0, count).flat()),
    );
  }
}
