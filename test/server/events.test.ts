import { once } from "node:events";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { batch, drawnScenario, emulated, factory, SESSION, start, until } from "./support";

const GENERATION = "x-factory-session-stream-generation-id";
const RETAINED = "x-factory-session-retained-event-count";
const sequences = (texts) => texts.map((text) => JSON.parse(text).context.sequence);
const dataOf = (block) => block.split("\n")[0].slice("data: ".length);
const names = (count, prefix = "w") => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

describe("the event stream", () => {
  it("gives an EventSource the bytes of emulate() for the same timed inputs", async () => {
    const { listen, put, post, advance } = await start({ scenario: drawnScenario });
    const live = listen();
    const commands = [];
    let atMs = 0;
    for (const [index, gapMs] of fc.sample(fc.oneof(fc.constant(0), fc.nat(700)), { seed: 7, numRuns: 40 }).entries()) {
      const works = [
        { name: "a", payload: { "é😀": [index] } },
        { name: "b", state: "held" },
      ];
      await put(`r${index}`, ...works);
      commands.push({ type: "submit", atMs, submission: batch(`r${index}`, ...works) });
      await advance(gapMs);
      atMs += gapMs;
      await post(`${SESSION}/work/batch-r${index}-b/move`, { stateName: "new" });
      commands.push({ type: "move", atMs, workId: `batch-r${index}-b`, state: "new" });
    }
    await advance(60_000);

    const expected = emulated({ factory, scenario: drawnScenario }, commands, atMs + 60_000);
    expect(expected.length).toBeGreaterThan(300);
    const late = listen(`${SESSION}/events`);
    await until(() => expect([live.texts.length, late.texts.length]).toEqual([expected.length, expected.length]));
    expect(live.texts).toEqual(expected);
    expect(late.texts).toEqual(expected);
  });

  it("does so too when the clock runs, at a speed that makes its position fractional", async () => {
    const { history, put, post, advance, status } = await start({ scenario: drawnScenario, speed: 73.7 });
    for (const name of names(40)) await put(name, name);
    await post("/emulator/speed", { speed: 0 });
    await advance(777);
    const texts = await history();
    const events = texts.map((text) => JSON.parse(text));
    const commands = events
      .filter(({ type }) => type === "WORK_REQUEST")
      .map(({ context }) => ({
        type: "submit",
        atMs: Date.parse(context.eventTime) - Date.parse(events[0].context.eventTime),
        submission: batch(context.requestId, context.requestId),
      }));
    expect(commands.at(-1).atMs).toBeGreaterThan(commands[0].atMs);
    expect(texts).toEqual(emulated({ factory, scenario: drawnScenario }, commands, (await status()).virtualElapsedMs));
  });

  it("is framed as hosted frames it, with hosted's headers", async () => {
    const { open, status, send } = await start();
    const response = await open();
    expect(response.headers).toMatchObject({
      "content-type": "text/event-stream",
      "cache-control": "no-cache",
      "x-factory-session-backend-scope-id": "factory-emulator",
      "x-factory-session-logical-session-key-id": "~default",
      "x-factory-session-factory-session-id": expect.stringMatching(/^emulator-session-/),
      [GENERATION]: (await status()).generation,
    });
    const expected = emulated({ factory }, [], 0).map(
      (text, sequence) => `data: ${text}\nid: ${response.headers[GENERATION]}/${sequence}\n\n`,
    );
    let body = "";
    response.on("data", (chunk) => {
      body += chunk;
    });
    await until(() => expect(body).toBe(expected.join("")));
    expect(await send("HEAD", "/events")).toMatchObject({ status: 200, body: "" });
  });

  it("says at once how many events it has for a cursor, even if none", async () => {
    const { open } = await start();
    const counts = [];
    for (const cursor of ["", "?after_sequence=0", "?after_sequence=2"]) {
      counts.push((await open(`${SESSION}/events${cursor}`)).headers[RETAINED]);
    }
    expect(counts).toEqual(["3", "2", "0"]);
  });

  it("sends a comment after 15 silent seconds", async () => {
    const { open } = await start();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const response = await open("/events?after_sequence=2");
    vi.advanceTimersByTime(15_000);
    expect(`${(await once(response, "data"))[0]}`).toBe(":\n\n");
  });

  it("takes Last-Event-ID over the query's cursor, and only of its own generation", async () => {
    const { open, post, status } = await start();
    const resume = (lastEventId) => open("/events?after_sequence=0", { "Last-Event-ID": lastEventId });
    const id = `${(await status()).generation}/1`;
    expect((await resume(id)).headers[RETAINED]).toBe("1");
    await post("/emulator/reset");
    for (const stale of [id, "1"]) expect((await resume(stale)).statusCode).toBe(400);
  });

  it("has no gap and no repeat for a client that reconnects at random points", async () => {
    const { listen, put, advance, history } = await start({ scenario: drawnScenario });
    const taken = [];
    for (const [index, count] of fc.sample(fc.integer({ min: 1, max: 6 }), { seed: 3, numRuns: 40 }).entries()) {
      const last = taken.length > 0 && JSON.parse(taken.at(-1));
      const cursor = !last ? "" : index % 2 ? `?after_event_id=${last.id}` : `?after_sequence=${last.context.sequence}`;
      const { source, texts } = listen(`${index % 3 ? "" : SESSION}/events${cursor}`);
      await put(`r${index}`, "a", "b", "c");
      await advance(5_000);
      await until(() => expect(texts.length).toBeGreaterThanOrEqual(count));
      source.close();
      taken.push(...texts.slice(0, count));
    }
    const all = await history();
    const rest = listen(`/events?after_sequence=${taken.length - 1}`);
    await until(() => expect(taken.length + rest.texts.length).toBe(all.length));
    expect([...taken, ...rest.texts]).toEqual(all);
  });

  it.each(["after_sequence=3", "after_event_id=nonsense", "after_sequence=99999999999999999999"])(
    "refuses the unknown cursor %s",
    async (cursor) => {
      const { get } = await start();
      expect(await get(`/events?${cursor}`)).toMatchObject({ status: 400, body: { code: "CURSOR_STALE" } });
    },
  );

  it("answers a probe for JSON with the outcome", async () => {
    const { get } = await start();
    const probe = async (path) => (await get(path, { Accept: "application/json" })).body;
    const retry = (omit) => ({ omitAfterEventId: omit, omitAfterSequence: omit });
    expect(await probe(`${SESSION}/events?after_sequence=2`)).toMatchObject({
      outcome: "STREAM_READY",
      retry: retry(false),
    });
    expect(await probe(`${SESSION}/events?after_sequence=3`)).toMatchObject({
      outcome: "CURSOR_STALE",
      retry: retry(true),
    });
    expect(await probe("/factory-sessions/x/events")).toMatchObject({
      outcome: "UNKNOWN_SESSION",
      factorySessionId: "x",
    });
    expect((await get("/factory-sessions/x/events")).status).toBe(404);
    expect((await get("/events?after_sequence=two")).body.code).toBe("BAD_REQUEST");
    const preflight = await get("/factory-sessions/~default/sync-preflight?after_sequence=two");
    expect([preflight.status, preflight.body.reasonCode]).toEqual([200, "cursor_stale"]);
  });

  it("stays open after the run's end, so that no client reconnects for ever", async () => {
    const { listen, advance, get } = await start({ scenario: { until: "1s" } });
    const { texts, errors, source } = listen();
    await advance(5_000);
    await until(() => expect(JSON.parse(texts.at(-1)).type).toBe("SESSION_COMPLETED"));
    await get("/status");
    expect([errors, source.readyState]).toEqual([[], source.OPEN]);
  });
});

describe("a cursor from before a reset", () => {
  it("stops an EventSource with a 400, even once the new run has passed it", async () => {
    const { listen, put, post, history } = await start();
    await put("old", "a");
    const old = listen("/events?after_sequence=3");
    await until(() => expect(old.texts).toHaveLength(2));
    await post("/emulator/reset");
    await put("new", "x", "y");
    await until(() => expect(old.source.readyState).toBe(old.source.CLOSED));
    expect(old.errors).toEqual([undefined, 400]);
    expect(sequences(old.texts)).toEqual([4, 5]);
    expect((await history()).join()).not.toContain("batch-old-a");
  });

  it("is refused where the reset cut its stream off, though another client has read further", async () => {
    const { open, listen, put, post, get } = await start();
    await put("old", "a");
    const cut = (await open()).resume();
    await Promise.all([once(cut, "end"), post("/emulator/reset")]);
    await put("new", "x", "y");
    const other = listen();
    await until(() => expect(other.texts).toHaveLength(8));
    expect((await get("/events?after_sequence=5")).body.code).toBe("CURSOR_STALE");
    expect((await open("/events?after_sequence=6")).statusCode).toBe(200);
  });

  it("is told exactly by its generation", async () => {
    const { open, post, get, status, history } = await start();
    const before = (await status()).generation;
    const after = (await post("/emulator/reset")).body.generation;
    await history();
    expect(after).not.toBe(before);
    expect((await get(`/events?after_sequence=1&generation=${before}`)).body.message).toMatch(/before a reset/);
    expect((await open(`/events?after_sequence=1&generation=${after}`)).headers[GENERATION]).toBe(after);
  });
});

describe("the limit on history", () => {
  it("drops the oldest events but the opening ones, and none for a client that keeps up", async () => {
    const { listen, put, advance, get, open } = await start({ serverLimits: { maxHistoryEvents: 10 } });
    const live = listen();
    await until(() => expect(live.texts).toHaveLength(3));
    await put("r", ...names(5));
    await advance(600_000);
    await until(() => expect(sequences(live.texts)).toEqual([...Array(64).keys()]));

    expect((await get("/events?after_sequence=52")).body.message).toMatch(/left the history/);
    expect((await open("/events?after_sequence=53")).headers["x-emulator-first-sequence"]).toBe("54");
    expect((await open()).headers[RETAINED]).toBe("13");
    const late = listen();
    await until(() => expect(late.texts).toEqual([...live.texts.slice(0, 3), ...live.texts.slice(54)]));
  });

  it("counts bytes too", async () => {
    const { put, open } = await start({ serverLimits: { maxHistoryBytes: 25_000 } });
    for (const name of names(5)) await put(name, { name, state: "held", payload: "é".repeat(5_000) });
    await until(async () => expect((await open()).headers["x-emulator-first-sequence"]).toBe("6"));
  });
});

describe("a stalled client", () => {
  const payload = "x".repeat(1 << 20);

  async function floodPast(options) {
    const served = await start(options);
    const stalled = await served.open();
    const live = (await served.open()).setEncoding("utf8");
    let events = 0;
    live.on("data", (text) => {
      events += (text.split("\n").length - 1) / 3;
    });
    // Far more than the system's socket buffers hold.
    for (const [index, name] of names(24).entries()) {
      await served.put(name, { name, state: "held", payload });
      await until(() => expect(events).toBeCloseTo(index + 4));
    }
    return { ...served, stalled };
  }

  it("delays nobody, and gets everything once it reads again", async () => {
    const { stalled, server } = await floodPast();
    let text = "";
    for await (const chunk of stalled.setEncoding("utf8")) {
      text += chunk;
      if (chunk.endsWith("\n\n") && text.length > 24 << 20) break;
    }
    expect(sequences(text.trim().split("\n\n").map(dataOf))).toEqual([...Array(27).keys()]);
    await server.close();
  });

  it("has nothing queued for it, and is ended without a gap once the history has passed it", async () => {
    const { stalled } = await floodPast({ serverLimits: { maxHistoryEvents: 2 } });
    let text = "";
    stalled.setEncoding("utf8").on("data", (chunk) => {
      text += chunk;
    });
    await until(() => expect(stalled.closed).toBe(true));
    const wholeBlocks = text.split("\n\n").slice(0, -1);
    const got = sequences(wholeBlocks.map(dataOf));
    expect(got.length).toBeGreaterThanOrEqual(3);
    expect(got).toEqual([...got.keys()]);
    expect(got.length).toBeLessThan(20);
  });

  it("gives up its place among the open requests when it goes", async () => {
    const { open, get } = await start({ serverLimits: { maxOpenRequests: 1 } });
    const first = await open();
    expect(await get("/events")).toMatchObject({ status: 429, headers: { "retry-after": "1" } });
    first.destroy();
    await until(async () => expect((await open()).statusCode).toBe(200));
  });
});
