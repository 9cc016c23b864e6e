import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isObject, type JsonObject, jsonFault, quote, readJson, suggestion } from "../common";
import { HttpError } from "./http-error";

export type Env = { Bindings: HttpBindings };
export type RequestContext = Context<Env>;

/** Below the kernel's own limit, which leaves room for the event or the checkpoint around a payload. */
const MOST_NESTED = 64;
const UTF_8 = new TextDecoder("utf-8", { fatal: true });

async function readBytes(c: RequestContext, maxSize: number): Promise<ArrayBuffer> {
  const { url, method, headers, body } = c.req.raw;
  // Hono copies a request that comes in chunks, which fails on the Node adapter's stand-in for one.
  if (headers.has("transfer-encoding"))
    c.req.raw = new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
  let bytes: ArrayBuffer | undefined;
  await bodyLimit({ maxSize, onError: () => new Response() })(c, async () => {
    bytes = await c.req.arrayBuffer();
  }).catch(() => {
    throw new HttpError(400, "The body was cut short.");
  });
  if (!bytes) throw new HttpError(413, `The body is larger than the limit of ${maxSize} bytes.`);
  return bytes;
}

/** `JSON.parse` reads 1e999 as Infinity, which would be stored as null and so replay as another request. */
function holdsInfinity(value: unknown): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsInfinity);
}

/** A request's body, which must be a JSON object. None at all reads as an empty one. */
export async function readObject(c: RequestContext, maxBytes: number, mostNested: number): Promise<JsonObject> {
  const bytes = await readBytes(c, maxBytes);
  let json: unknown = {};
  try {
    if (bytes.byteLength > 0) json = JSON.parse(UTF_8.decode(bytes));
  } catch (error) {
    const cause = error instanceof SyntaxError ? jsonFault(error) : "it is not UTF-8";
    throw new HttpError(400, `The body is not JSON: ${cause}.`);
  }
  if (!isObject(json)) throw new HttpError(400, "The body must be a JSON object.");
  if (readJson(json, mostNested).issue) throw new HttpError(400, `The body nests more than ${mostNested} deep.`);
  if (holdsInfinity(json)) throw new HttpError(400, "The body holds a number that is too large, such as 1e999.");
  return json;
}

/** An ordinary body, with no keys but `fields`, if those are given. */
export async function readBody(c: RequestContext, maxBytes: number, fields?: readonly string[]): Promise<JsonObject> {
  const body = await readObject(c, maxBytes, MOST_NESTED);
  const unknown = fields && Object.keys(body).find((key) => !fields.includes(key));
  if (fields && unknown !== undefined) {
    throw new HttpError(400, `The field ${quote(unknown)} is not known here.${suggestion(unknown, fields)}`);
  }
  return body;
}

/** Refuses a field or a query parameter that is not as wanted. */
export function need(isMet: unknown, name: string, wanted: string): asserts isMet {
  if (!isMet) throw new HttpError(400, `${name}: Must be ${wanted}.`);
}

/** An empty parameter counts as absent, as forms and generated clients send those. */
export function query(c: RequestContext, name: string): string | undefined {
  return c.req.query(name) || undefined;
}
