import type { MiddlewareHandler } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { cors } from "hono/cors";
import { quote } from "../common";
import { HttpError } from "./http-error";
import { DEFAULT_HOST, hostnameOf, isLoopback, originOf, parseUrl, type ServeOptions } from "./options";
import type { Env, RequestContext } from "./request";

type Guard = MiddlewareHandler<Env>;

const WINDOW_MS = 60_000;

/** A page of another site can have its own name resolve to this machine, but cannot hide that name. */
export function knownHostsOnly({ host = DEFAULT_HOST, allowHosts = [] }: ServeOptions): Guard {
  const allowed = new Set([host, ...allowHosts].map(hostnameOf));
  return (c, next) => {
    const { headers, socket } = c.env.incoming;
    const name = hostnameOf(headers.host ?? "");
    const isOwn = (): boolean => name === hostnameOf(socket.localAddress?.replace(/^::ffff:/, "") ?? "");
    if (name !== undefined && (allowed.has(name) || isLoopback(name) || isOwn())) return next();
    throw new HttpError(403, `The host ${quote(headers.host ?? "")} is not allowed. Allow it with --allow-host.`);
  };
}

export function knownOriginsOnly({ allowOrigins = [] }: ServeOptions): Guard {
  const allowed = new Set(allowOrigins.map(originOf));
  const share = cors({ origin: (origin) => origin, exposeHeaders: ["*"], maxAge: 600 });
  return (c, next) => {
    const { origin, host } = c.env.incoming.headers;
    if (origin === undefined || parseUrl(origin)?.host === host?.toLowerCase()) return next();
    if (allowed.has(origin)) return share(c, next);
    throw new HttpError(403, `The origin ${quote(origin)} is not allowed. Allow it with --allow-origin.`);
  };
}

export function bearersOnly(token: string): Guard {
  const message = (c: RequestContext): never => {
    c.header("WWW-Authenticate", "Bearer");
    throw new HttpError(401, 'This server needs its token, as the header "Authorization: Bearer <token>".');
  };
  const wrong = (c: RequestContext): never => {
    c.header("WWW-Authenticate", 'Bearer error="invalid_token"');
    throw new HttpError(401, "The token is wrong: it is not the one that this server was started with.");
  };
  // A token may hold any visible character, of which Hono takes only some.
  const hex = (text: string): string => Buffer.from(text).toString("hex");
  const answers = { noAuthenticationHeader: { message }, invalidAuthenticationHeader: { message } };
  const guard = bearerAuth<Env>({ token: hex(token), invalidToken: { message: wrong }, ...answers });
  return (c, next) => {
    c.req.raw.headers.set("Authorization", c.req.header("Authorization")?.replace(/(?<= )\S+$/, hex) ?? "");
    return guard(c, next);
  };
}

/** Counts the requests of each client address, in fixed windows of a minute. */
export function rateLimit(mostRequests: number): Guard {
  const counts = new Map<string | undefined, number>();
  let windowEndMs = 0;
  return (c, next) => {
    const nowMs = performance.now();
    if (nowMs >= windowEndMs) {
      counts.clear();
      windowEndMs = nowMs + WINDOW_MS;
    }
    const { remoteAddress } = c.env.incoming.socket;
    const count = (counts.get(remoteAddress) ?? 0) + 1;
    counts.set(remoteAddress, count);
    const resetSeconds = `${Math.ceil((windowEndMs - nowMs) / 1_000)}`;
    c.env.outgoing.setHeader("RateLimit-Limit", mostRequests);
    c.env.outgoing.setHeader("RateLimit-Remaining", Math.max(0, mostRequests - count));
    c.env.outgoing.setHeader("RateLimit-Reset", resetSeconds);
    if (count <= mostRequests) return next();
    c.header("Retry-After", resetSeconds);
    throw new HttpError(429, `The limit is ${mostRequests} requests a minute. Try again in ${resetSeconds} s.`);
  };
}

/** Counts the requests that stay open. The function throws if there is no room, and else resolves when this one ends. */
export function openRequestLimit(mostOpen: number): (c: RequestContext) => Promise<void> {
  let openCount = 0;
  return (c) => {
    if (openCount >= mostOpen) {
      c.header("Retry-After", "1");
      throw new HttpError(429, `The limit is ${mostOpen} open streams and invocations. Close one first.`);
    }
    if (c.env.incoming.socket.destroyed) return Promise.resolve();
    openCount++;
    return new Promise((resolve) => {
      c.env.outgoing.once("close", () => {
        openCount--;
        resolve();
      });
    });
  };
}
