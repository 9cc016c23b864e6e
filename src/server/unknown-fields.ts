import scenarioSchema from "../../schema/scenario.v2.schema.json";
import { camelCase, compareText, getOwn, isObject, type Path } from "../common";
import type { RequestContext } from "./request";

/** As much of a JSON Schema as says which fields there are. A value without `properties` is data. */
export interface Shape {
  readonly properties?: Readonly<Record<string, Shape | boolean>>;
  readonly items?: Shape;
  readonly takesSnakeCase?: boolean;
}

/** Node's own client refuses a head above 16 KiB, and some proxies one above 4. */
const LONGEST_LIST = 2_000;

export function shapeOf(...fields: string[]): Shape {
  return { properties: Object.fromEntries(fields.map((field) => [field, true])) };
}

const { hostedBatch, hostedWork } = scenarioSchema.$defs as Record<"hostedBatch" | "hostedWork", Shape>;
/** The retired keys stay in, so that the kernel refuses them as hosted does. */
const WORK = { ...hostedWork.properties, workTypeId: true, targetState: true };
const relations = hostedBatch.properties?.relations ?? true;

export const BATCH: Shape = {
  takesSnakeCase: true,
  properties: { ...hostedBatch.properties, works: { items: { properties: WORK } } },
};

export const ONE_WORK: Shape = {
  takesSnakeCase: true,
  properties: { ...WORK, relations, items: { items: shapeOf("type", "text") } },
};

export const CONTENT = hostedWork.properties?.content ?? true;

/** Deletes the fields that the shape does not name, and gives their paths. */
export function dropUnknown(body: unknown, root: Shape): Path[] {
  const dropped: Path[] = [];
  const visit = (value: unknown, shape: Shape | boolean, path: Path): void => {
    if (typeof shape === "boolean") return;
    const { items, properties } = shape;
    if (Array.isArray(value) && items)
      for (const [index, item] of value.entries()) visit(item, items, [...path, index]);
    if (!isObject(value) || !properties) return;
    for (const key of Object.keys(value)) {
      const field = getOwn(properties, key) ?? (root.takesSnakeCase && getOwn(properties, camelCase(key)));
      if (field) visit(value[key], field, [...path, key]);
      else if (delete value[key]) dropped.push([...path, key]);
    }
  };
  visit(body, root, []);
  return dropped;
}

function stepText(key: string | number): string {
  if (typeof key === "number") return `[${key}]`;
  if (/^[A-Za-z_]\w*$/.test(key)) return `.${key}`;
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `[${JSON.stringify(key).replace(/[^ -~]/g, escaped)}]`;
}

/** An HTTP warning, which only a success carries. `text` must be ASCII. */
export function warn(c: RequestContext, text: string): void {
  c.header("Warning", `299 - ${JSON.stringify(text)}`);
}

export function warnOfIgnored(c: RequestContext, paths: readonly Path[]): void {
  if (paths.length === 0) return;
  const texts = paths.map((path) => `$${path.map(stepText).join("")}`).sort(compareText);
  let room = LONGEST_LIST;
  const shown = texts.filter((text) => {
    room -= text.length + 2;
    return room >= 0;
  });
  if (shown.length < texts.length) shown.push(`${texts.length - shown.length} more`);
  warn(c, `ignored unknown request fields at ${shown.join(", ")}`);
}
