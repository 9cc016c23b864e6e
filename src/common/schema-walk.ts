import type { Path } from "./issue";
import { getOwn, isObject, type JsonObject } from "./json";

/** `schema` and every schema that it may defer to, through references and conditions. */
function alternatives(root: JsonObject, schema: unknown): JsonObject[] {
  if (!isObject(schema)) return [];
  const target = typeof schema.$ref === "string" ? (root.$defs as JsonObject)[schema.$ref.slice(8)] : undefined;
  const nested = [target, schema.then, schema.else, ...(Array.isArray(schema.allOf) ? schema.allOf : [])];
  return [schema, ...nested.flatMap((item) => alternatives(root, item))];
}

/** The keys that a schema names for the object at `path`, each with its own schema. */
export function propertiesAt(root: JsonObject, path: Path, start: unknown = root): Map<string, unknown> {
  let schemas = alternatives(root, start);
  for (const key of path) {
    const children = schemas.map(({ items, properties, additionalProperties }) =>
      typeof key === "number" ? items : (getOwn(properties as JsonObject | undefined, key) ?? additionalProperties),
    );
    schemas = [...new Set(children.flatMap((child) => alternatives(root, child)))];
  }
  return new Map(schemas.flatMap(({ properties }) => Object.entries(properties ?? {})));
}
