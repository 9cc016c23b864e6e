import type { Hono } from "hono";
import type { Env, RequestContext } from "../request";
import type { Runtime } from "../runtime";
import type { Streams } from "../streams";
import type { Webhook } from "../webhook";

export type App = Hono<Env>;

/** What the routes work with. */
export interface Services {
  readonly runtime: Runtime;
  readonly streams: Streams;
  readonly webhook: Webhook | undefined;
  /** Counts a request that stays open, or refuses it. Resolves when it ends. */
  readonly holdOpen: (c: RequestContext) => Promise<void>;
}

export const SESSION = "/factory-sessions/:session";

/** A path at the root, as older hosted releases have it, and under a session. */
export function bothPaths(path: string): string[] {
  return [path, SESSION + path];
}

export function isSessionRoute(c: RequestContext): boolean {
  return c.req.path.startsWith("/factory-sessions/");
}

export function sessionIdOf({ generation }: Runtime): string {
  return generation.model.ids.sessionId;
}
