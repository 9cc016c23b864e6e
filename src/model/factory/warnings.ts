import factorySchema from "../../../schema/factory.schema.json";
import { getOwn, type Issue, isObject, nearestName, type Path, quote } from "../../common";
import { impossibleClaimsOf } from "./claims";
import { declarationsOf } from "./declarations";
import { type FactoryDefinition, type FactoryRoute, type FactoryWorkstation, routeLists } from "./definition";
import { isObserved } from "./guards/registry";
import { compileNet } from "./net";

/** Keys that the schema does not name. The walk follows the schema, so it never enters inert fields. */
export function* unknownKeys(value: unknown, schema: unknown = factorySchema, path: Path = []): Generator<Issue> {
  if (typeof value !== "object" || !isObject(schema)) return;
  if (typeof schema.$ref === "string") {
    yield* unknownKeys(value, getOwn<unknown>(factorySchema.$defs, schema.$ref.replace("#/$defs/", "")), path);
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* unknownKeys(item, schema.items, [...path, index]);
  }
  const { properties } = schema;
  if (!isObject(value) || !isObject(properties)) return;
  for (const [key, item] of Object.entries(value)) {
    if (Object.hasOwn(properties, key)) {
      yield* unknownKeys(item, properties[key], [...path, key]);
      continue;
    }
    const nearest = nearestName(key, Object.keys(properties));
    const isTypo = nearest !== undefined && properties[nearest] !== true;
    const message = `Unknown field ${quote(key)} has no effect.${nearest ? ` Did you mean ${quote(nearest)}?` : ""}`;
    yield { code: isTypo ? "possible_typo" : "unknown_field", path: [...path, key], message };
  }
}

function* typeCountCollisions(station: FactoryWorkstation, path: Path): Generator<Issue> {
  const consumed = (station.inputs ?? []).filter((input) => !isObserved(input));
  const count = (routes: readonly FactoryRoute[], type: string): number =>
    routes.filter(({ workType }) => workType === type).length;
  for (const { path: list, routes } of routeLists(station).slice(1)) {
    for (const type of new Set(consumed.map(({ workType }) => workType))) {
      const [taken, routed] = [count(consumed, type), count(routes, type)];
      if (routed === 0 || routed === taken) continue;
      const message = `${quote(station.name)} consumes ${taken} ${quote(type)} and routes ${routed}. The hosted runtime refuses this (TYPE_COUNT_COLLISION); here they pair by position.`;
      yield { code: "type_count_collision", path: [...path, ...list], message };
    }
  }
}

/** What is suspect in a valid Factory. */
export function* suspectRules(factory: FactoryDefinition): Generator<Issue> {
  const declared = declarationsOf(factory);
  for (const [worker, { resources = [] }] of (factory.workers ?? []).entries()) {
    for (const [index, { name }] of resources.entries()) {
      if (declared.pools.has(name)) continue;
      const message = `The pool ${quote(name)} is not among the Factory's resources, so it limits nothing.`;
      yield { code: "undeclared_worker_resource", path: ["workers", worker, "resources", index, "name"], message };
    }
  }
  for (const station of compileNet(factory).stations) {
    const { index, name, definition } = station;
    yield* typeCountCollisions(definition, ["workstations", index]);
    for (const { pool, units } of impossibleClaimsOf(station)) {
      const isOwn = definition.resources?.some((claim) => declared.pools.get(claim.name)?.name === pool.name);
      const message = `${quote(name)} claims ${units} of ${quote(pool.name)}, which holds ${pool.capacity}, so it can never start.`;
      yield { code: "impossible_claim", path: ["workstations", index, isOwn ? "resources" : "worker"], message };
    }
  }
}
