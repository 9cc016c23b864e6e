import { isObject, type JsonObject } from "../../../common";
import type { Model, ScenarioV2, Submission } from "../../../model";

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

/** All that the scenario sends in, with the first of each stream. */
export function givenRequests({ scenario, script }: Model): unknown[] {
  return [...[scenario.initialSubmissions ?? []].flat(), ...script.arrivals.map(({ submission }) => submission(1))];
}

export function hasWork({ initialSubmissions, arrivals = [] }: ScenarioV2): boolean {
  return [initialSubmissions ?? []].flat().length > 0 || arrivals.length > 0;
}
