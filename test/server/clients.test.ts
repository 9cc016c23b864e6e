// The calls of hosted's own clients, in their order. Each meets a lost connection, a restart and a reset.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { EventSource } from "eventsource";
import { describe, expect, it, onTestFinished } from "vitest";
import { workspace } from "../cli/command";
import { expectHosted } from "./hosted-schema";
import { batch, client, SESSION, start, until } from "./support";

const JSON_ONLY = { Accept: "application/json" };
const cursorOf = ({ id, context }) => `after_event_id=${id}&after_sequence=${context.sessionSequence}`;

/** A server behind a relay, so that its address outlasts a restart and its connections can be cut. */
async function site() {
  const state = join(workspace().cwd, "state.jsonl");
  let direct = await start({ state });
  const sockets = new Set();
  const relay = createServer((near) => {
    const far = connect(direct.server.port, "127.0.0.1");
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one);
      one
        .on("error", () => {})
        .on("close", () => other.destroy())
        .pipe(other);
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    relay.close();
    cut();
  });
  const url = `http://127.0.0.1:${relay.address().port}`;
  return {
    ...client(url, { Connection: "close" }),
    cut,
    async restart() {
      await direct.server.close();
      direct = await start({ state });
    },
    advance: (ms) => direct.advance(ms),
    reset: () => direct.post("/emulator/reset"),
    stored: async () => (await direct.get("/emulator/checkpoint")).body.events.map((text) => JSON.parse(text)),
    /** A standard EventSource. Only its wait before it reconnects is shortened. */
    follow(path, events = []) {
      const source = new EventSource(url + path, {
        async fetch(input, init) {
          const response = await fetch(input, init);
          const start = (controller) => controller.enqueue(Buffer.from("retry: 20\n\n"));
          return new Response(response.body.pipeThrough(new TransformStream({ start })), response);
        },
      });
      source.onmessage = ({ data }) => events.push(JSON.parse(data));
      onTestFinished(() => source.close());
      return { source, events };
    },
  };
}

const caughtUp = (hosted, events) => until(async () => expect(events).toEqual(await hosted.stored()));

describe("the dashboard of May 2026", () => {
  it("goes on by the browser's own reconnection, and stops at a reset", async () => {
    const hosted = await site();
    const { source, events } = hosted.follow("/events");
    await caughtUp(hosted, events);
    expect((await hosted.get("/factory/~current")).body).toEqual(events[1].payload.factory);
    for (const interrupt of [hosted.cut, hosted.restart]) {
      expect((await hosted.post("/work", { workTypeName: "task", payload: "Go." })).status).toBe(201);
      await interrupt();
      await hosted.advance(120_000);
      await caughtUp(hosted, events);
    }
    expect(events.filter(({ payload }) => payload.toState === "complete")).toHaveLength(2);
    const { length } = events;
    await hosted.reset();
    await until(() => expect(source.readyState).toBe(source.CLOSED));
    expect(events).toHaveLength(length);
    await caughtUp(hosted, hosted.follow("/events").events);
  });
});

describe("the newest dashboard", () => {
  it("keeps its board while its cursor is good, and starts afresh after a reset", async () => {
    const hosted = await site();
    const preflight = async (path, search = "") => {
      const { body } = await hosted.get(`${path}/sync-preflight?${search}`);
      expectHosted("FactorySessionSyncPreflightResponse", body);
      return body;
    };
    const [{ id }] = (await hosted.get("/factory-sessions")).body.sessions;
    const identity = await preflight(SESSION);
    const session = `/factory-sessions/${identity.factorySessionId}`;
    expect([identity.factorySessionId, identity.reconnectCursor.provided]).toEqual([id, false]);
    let { source, events } = hosted.follow(`${session}/events`);
    expect((await hosted.get(`${session}/factory`)).body.version.logical).toBe("1");
    expect((await hosted.get(session)).body.runtime.streamIdentity.streamGenerationID).toBe(
      identity.streamGenerationId,
    );
    const hints = `backend_scope_id=${identity.backendScopeId}&logical_session_key_id=${identity.logicalSessionKeyId}`;

    /** It closes a broken stream itself, and asks how to go on. */
    async function afterBreak(interrupt) {
      await hosted.post(`${session}/work`, { workTypeName: "task", name: "a", items: [{ type: "text", text: "Go." }] });
      await caughtUp(hosted, events);
      source.onerror = () => source.close();
      await Promise.all([once(source, "error"), interrupt()]);
      await hosted.advance(60_000);
      const cursor = cursorOf(events.at(-1));
      const probe = (await hosted.get(`${session}/events?${cursor}`, JSON_ONLY)).body;
      return { cursor, probe, reloaded: await preflight(session, `${cursor}&${hints}`) };
    }

    for (const interrupt of [hosted.cut, hosted.restart]) {
      const { cursor, probe, reloaded } = await afterBreak(interrupt);
      expect([probe.outcome, reloaded]).toMatchObject([
        "STREAM_READY",
        { ...identity, requestedSessionId: id, reconnectCursor: { validForStreamGeneration: true } },
      ]);
      expect((await hosted.open(`${session}/events?${cursor}`)).destroy().statusCode).toBe(200);
      ({ source } = hosted.follow(`${session}/events?${cursor}`, events));
    }
    const { probe, reloaded } = await afterBreak(hosted.reset);
    expect(probe).toMatchObject({ outcome: "CURSOR_STALE", factorySessionId: id });
    expect(reloaded).toMatchObject({ reasonCode: "cursor_stale", checkpointReusable: false });
    expect(reloaded.streamGenerationId).not.toBe(identity.streamGenerationId);
    await caughtUp(hosted, hosted.follow(`${session}/events`).events);

    expect(await preflight("/factory-sessions/gone", hints)).toMatchObject({
      reasonCode: "logical_session_remap",
      factorySessionId: id,
    });
    expect(await preflight("/factory-sessions/gone")).not.toHaveProperty("factorySessionId");
  });
});

describe("the newest command line", () => {
  it("submits, lists, and watches Work to its end", async () => {
    const hosted = await site();
    expect((await hosted.post(`${SESSION}/work`, { name: "a", workTypeName: "task", payload: "Go." })).status).toBe(
      201,
    );
    expect((await hosted.send("PUT", `${SESSION}/work-requests/r`, batch("r", "b"))).status).toBe(201);
    expect((await hosted.get(`${SESSION}/work?nonTerminal=true`)).body.results).toHaveLength(2);

    const events = [];
    const watchPath = () => `${SESSION}/events?${events.length > 0 ? cursorOf(events.at(-1)) : ""}`;
    for (const interrupt of [hosted.cut, hosted.restart, hosted.reset]) {
      const { headers } = (await hosted.open(watchPath())).destroy();
      const owed = events.length + Number(headers["x-factory-session-retained-event-count"]);
      const { source } = hosted.follow(watchPath(), events);
      await until(() => expect(events).toHaveLength(owed));
      await caughtUp(hosted, events);
      source.onerror = () => source.close();
      await Promise.all([once(source, "error"), interrupt()]);
      await hosted.advance(60_000);
    }
    expect((await hosted.get(watchPath())).status).toBe(400);
    expect(events.map(({ context }) => context.sequence)).toEqual([...events.keys()]);
    expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
    const printed = events.filter(({ type }) => type === "WORK_STATE_CHANGE").map(({ payload }) => payload.toState);
    expect(printed).toEqual(["built", "built", "complete", "complete"]);
    for (const event of events) expectHosted("event", event);
  });
});
