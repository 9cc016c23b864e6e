import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { quote } from "../../common";
import { HttpError } from "../http-error";
import { need, query, type RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { identityOf, isOurSession, isSessionRoute, type Routes, type Services } from "./services";

const STALE = "CURSOR_STALE";

function stale(why: string): HttpError {
  return new HttpError(400, `${why} Connect without a cursor, and start afresh.`, STALE);
}

/** The last event that the client has, if it names one. The header wins, as a browser sends its first URL again. */
function namedCursor(c: RequestContext, runtime: Runtime): { sequence: number; generation?: string } | undefined {
  const lastEventId = c.req.header("Last-Event-ID");
  if (lastEventId) {
    const [, generation, digits] = /^([\w-]+)\/(\d+)$/.exec(lastEventId) ?? [];
    if (digits === undefined) throw stale("The Last-Event-ID is not one of this server's.");
    return { sequence: Number(digits), generation };
  }
  const eventId = query(c, "after_event_id");
  const digits = query(c, "after_sequence");
  need(eventId !== undefined || digits === undefined || /^\d+$/.test(digits), "after_sequence", "a whole number");
  if (eventId === undefined && digits === undefined) return undefined;
  const sequence = eventId === undefined ? Number(digits) : runtime.generation.model.ids.numberIn("event", eventId);
  if (sequence === undefined) throw stale(`No event has the id ${quote(eventId)}.`);
  return { sequence, generation: query(c, "generation") };
}

/** The cursor's sequence number. Throws unless a stream can go on from there. */
function readCursor(c: RequestContext, { runtime, streams }: Services): number | undefined {
  const { id, history } = runtime.generation;
  const cursor = namedCursor(c, runtime);
  if (!cursor) return undefined;
  const { sequence, generation } = cursor;
  if (generation === undefined ? streams.isFromEarlierGeneration(sequence) : generation !== id) {
    throw stale("The cursor is from before a reset.");
  }
  if (sequence >= history.released) throw stale("The run has not come as far as the cursor.");
  if (sequence + 1 < history.start) throw stale("The events after the cursor have left the history.");
  return sequence;
}

/** Whether the client asks how a stream would fare, and not for the stream. */
export function isProbe(c: RequestContext): boolean {
  const accept = c.req.header("Accept") ?? "";
  const wantsJson = accept.includes("application/json") && !accept.includes("text/event-stream");
  return wantsJson && c.req.method === "GET" && isSessionRoute(c);
}

function probeAnswer(factorySessionId: string, outcome: string): object {
  const isStale = outcome === STALE;
  return { factorySessionId, outcome, retry: { omitAfterEventId: isStale, omitAfterSequence: isStale } };
}

/** A malformed cursor counts as stale: the client is to drop it either way. */
function probe(c: RequestContext, services: Services): string {
  try {
    readCursor(c, services);
    return "STREAM_READY";
  } catch (error) {
    if (error instanceof HttpError) return STALE;
    throw error;
  }
}

function preflight(c: RequestContext, services: Services): object {
  const identity = identityOf(services.runtime);
  const requestedSessionId = c.req.param("session");
  const isKnown = isOurSession(services.runtime, requestedSessionId);
  const isRemapped =
    query(c, "backend_scope_id") === identity.backendScopeId &&
    query(c, "logical_session_key_id") === identity.logicalSessionKeyId;
  const [afterEventId, digits] = [query(c, "after_event_id"), query(c, "after_sequence")];
  const provided = (afterEventId ?? digits) !== undefined;
  const isOk = probe(c, services) !== STALE && isKnown;
  const ifUnknown = isRemapped ? "logical_session_remap" : "session_not_found";
  return {
    requestedSessionId,
    reasonCode: isOk ? "ok" : isKnown ? "cursor_stale" : ifUnknown,
    ...((isKnown || isRemapped) && identity),
    checkpointReusable: isOk,
    reconnectCursor: {
      provided,
      validForStreamGeneration: provided && isOk,
      afterEventId,
      afterSequence: /^\d{1,15}$/.test(digits ?? "") ? Number(digits) : undefined,
    },
  };
}

export function eventRoutes(services: Services): Routes {
  const { runtime, streams, holdOpen } = services;
  return {
    "GET S/sync-preflight": async (c) => {
      await runtime.stored();
      return c.json(preflight(c, services));
    },
    "GET S/events": async (c) => {
      await runtime.stored();
      const session = c.req.param("session") ?? "~default";
      if (!isOurSession(runtime, session)) return c.json(probeAnswer(session, "UNKNOWN_SESSION"));
      const identity = identityOf(runtime);
      for (const [key, value] of Object.entries(identity))
        c.header(`X-Factory-Session-${key.replace(/[A-Z]/g, "-$&")}`, value);
      c.header("X-Emulator-First-Sequence", `${runtime.generation.history.start}`);
      if (isProbe(c)) return c.json(probeAnswer(identity.factorySessionId, probe(c, services)));

      const cursor = readCursor(c, services);
      c.header("X-Factory-Session-Retained-Event-Count", `${runtime.generation.history.countAfter(cursor)}`);
      const head = { "Content-Type": "text/event-stream", "Cache-Control": "no-cache" };
      if (c.req.method === "HEAD") return c.body(null, 200, head);
      const closed = holdOpen(c);
      const { incoming, outgoing } = c.env;
      // Written straight to the socket: that is how a full one shows, and one chunk then serves every client.
      if (!incoming.socket.destroyed) {
        for (const [name, value] of c.body(null, 200, head).headers) outgoing.setHeader(name, value);
        outgoing.flushHeaders();
        streams.add(outgoing, cursor);
      }
      await closed;
      return RESPONSE_ALREADY_SENT;
    },
  };
}
