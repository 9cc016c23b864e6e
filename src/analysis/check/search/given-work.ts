import { addTo, at, getOrAdd, isObject, type JsonObject, strongComponents } from "../../../common";
import { type Model, type ScenarioV2, type Submission, selectedTag } from "../../../model";
import { comparedFields } from "./made-up-work";

/** Work to send in: what is there at the start, and queues of deliveries that come in order, each at any time. */
export interface Supply {
  readonly first: readonly Submission[];
  readonly queues: readonly (readonly (readonly Submission[])[])[];
}

const listIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export function itemsIn(request: unknown): JsonObject[] {
  return isObject(request) && !request.works ? [request] : listIn(isObject(request) ? request.works : request);
}

export function relationsIn(request: unknown): JsonObject[] {
  return isObject(request) ? listIn(request.relations) : [];
}

export function requestsOf({ first, queues }: Supply): Submission[] {
  return [...first, ...queues.flat(2)];
}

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
    const items = new Map<string, JsonObject[]>();
    for (const item of requests.flatMap(itemsIn)) addTo(items, String(item.name), item);
    const namesById = new Map(requests.flatMap(itemsIn).map(({ workId, name }) => [workId, name]));
    const relations = new Map<string, { target: string; text: string }[]>();
    for (const { type, sourceWorkName, targetWorkName, targetWorkId, requiredState } of requests.flatMap(relationsIn)) {
      const target = String(targetWorkName ?? namesById.get(targetWorkId));
      addTo(relations, String(sourceWorkName), { target, text: `${type} ${requiredState}` });
    }
    const relationsOf = (name: string) => relations.get(name) ?? [];
    const fields = comparedFields(model.net);
    const compared = (name: string): string[] =>
      (items.get(name) ?? []).flatMap(({ tags, payload, input, traceId }) =>
        fields.flatMap((field) => {
          const own = field === ".Payload" ? (payload ?? input) : field === ".TraceID" ? traceId : undefined;
          const value = own ?? (isObject(tags) ? tags[selectedTag(field) ?? ""] : undefined);
          return value === undefined ? [] : JSON.stringify([field, value]);
        }),
      );
    const selectors = isSelective ? model.script.rules.flatMap(({ selector }) => selector.input ?? []) : [];
    const shapeOf = (name: string): unknown[] =>
      (items.get(name) ?? []).map((item) => [
        item.workTypeName ?? item.workType,
        item.state,
        compared(name).length,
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
      const key = JSON.stringify([shapeOf(name), relationsOf(name), compared(name)]);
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
      addTo(kinds, JSON.stringify(group.map((name) => [shapeOf(name), ties(name)])), group);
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

export function hasWork({ initialSubmissions, arrivals = [] }: ScenarioV2): boolean {
  return [initialSubmissions ?? []].flat().length > 0 || arrivals.length > 0;
}
