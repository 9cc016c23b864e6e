import type { JsonObject } from "../../common";
import type { Operation } from "../operations";
import { type RequestContext, readBody } from "../request";
import type { Runtime } from "../runtime";
import type { Streams } from "../streams";
import { dropUnknown, type Shape, warnOfIgnored } from "../unknown-fields";
import type { Webhooks } from "../webhooks/webhooks";

export type Handler = (c: RequestContext) => Response | Promise<Response>;
export type Routes = Partial<Record<Operation, Handler>>;

/** What the routes work with. */
export interface Services {
  readonly runtime: Runtime;
  readonly streams: Streams;
  readonly webhooks: Webhooks;
  /** Counts a request that stays open, or refuses it. Resolves when it ends. */
  readonly holdOpen: (c: RequestContext) => Promise<void>;
  readonly close: () => void;
}

/** The body of one of hosted's routes, which ignore the fields that they do not know. */
export async function readKnown(c: RequestContext, { limits }: Runtime, shape: Shape): Promise<JsonObject> {
  const body = await readBody(c, limits.maxBodyBytes);
  warnOfIgnored(c, dropUnknown(body, shape));
  return body;
}

export function isSessionRoute(c: RequestContext): boolean {
  return c.req.path.startsWith("/factory-sessions/");
}

export function sessionIdOf({ generation }: Runtime): string {
  return generation.model.ids.sessionId;
}

export function isOurSession(runtime: Runtime, id: string | undefined): boolean {
  return id === "~default" || id === sessionIdOf(runtime);
}

/** What a client compares in order to know whether its stored board is of this stream. */
export function identityOf(runtime: Runtime) {
  return {
    backendScopeId: "factory-emulator",
    logicalSessionKeyId: "~default",
    factorySessionId: sessionIdOf(runtime),
    streamGenerationId: runtime.generation.id,
  };
}
