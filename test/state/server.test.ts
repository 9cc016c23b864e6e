import { createServer } from "node:http";
import { firstValueFrom, lastValueFrom, take, toArray } from "rxjs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, FactoryEmulatorSubmissionError } from "../../src";
import { serve } from "../../src/server";
import { createPlayer } from "../../src/state";
import { factoryOf, stepsOf } from "../support/build";
import { factory, scenario, until, watch } from "./support";

const events = stepsOf({ factory, scenario }).flatMap((step) => step.events);
const first = (count, events$) => firstValueFrom(events$.pipe(take(count), toArray()));

async function emulator(options = {}) {
  const server = await serve({ factory, scenario, port: 0, speed: 0, ...options });
  onTestFinished(() => server.close());
  const headers = { "Content-Type": "application/json" };
  const post = (route, body) =>
    fetch(`${server.url}/emulator/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
  return { url: server.url, post };
}

/** Like hosted's older releases: a stream at the root alone, with no `id:` lines, no headers and no cursor. */
async function hosted(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    if (!request.url.startsWith("/events")) return response.writeHead(404).end();
    const send = (list) => {
      response.writeHead(200, { "Content-Type": "text/event-stream" });
      response.write(
        list.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
      );
      return response;
    };
    answer(send, requests.push({ url: request.url, response }), response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

function playerOf(options) {
  const player = createPlayer(options);
  onTestFinished(player.dispose);
  return player;
}

describe("connect", () => {
  test("gives a server's history and then its news, and tells of a reset", async () => {
    const { url, post } = await emulator();
    const seen = [];
    const ending = connect(url)
      .forEach((event) => void seen.push(event))
      .catch((error) => error);
    await vi.waitFor(() => expect(seen).toHaveLength(6));
    const served = stepsOf({ factory, scenario: { ...scenario, attempts: true } }).flatMap((step) => step.events);
    await post("advance", { durationMs: 2000 });
    await vi.waitFor(() => expect(seen.map(({ type }) => type)).toEqual(served.slice(0, -1).map(({ type }) => type)));
    await post("reset", {});
    expect(await ending).toMatchObject({ name: "ConnectionError", code: "reset" });
    expect(seen).toHaveLength(served.length - 1);
  });

  test("goes on from its cursor through failures, repeats nothing, and closes on unsubscription", async () => {
    const { url, requests } = await hosted((send, number, response) => {
      if (number === 2) response.writeHead(503).end();
      else if (number === 1) send(events.slice(0, 4)).end("data: {cut");
      else send(events);
    });
    expect(await first(events.length, connect(url))).toEqual(events);
    expect(requests.map(({ url }) => url)).toEqual([
      "/events",
      ...Array(2).fill(`/events?after_event_id=${events[3].id}`),
    ]);
    await vi.waitFor(() => expect(requests[2].response.destroyed).toBe(true));
  });

  test("knows a restarted hosted runtime by its other first event", async () => {
    const later = events.map((event) => ({
      ...event,
      context: { ...event.context, eventTime: "2031-01-01T00:00:00Z" },
    }));
    const { url } = await hosted((send, number) => send(number === 1 ? events.slice(0, 4) : later).end());
    await expect(lastValueFrom(connect(url))).rejects.toMatchObject({ code: "reset" });
  });

  test("tells a wrong token from none, and takes one from a link", async () => {
    const token = "a&b%c+d-0123456789";
    const { url } = await emulator({ token });
    await expect(first(1, connect(url))).rejects.toMatchObject({ code: "needs-token" });
    await expect(first(1, connect(url, { token: "other" }))).rejects.toMatchObject({ code: "wrong-token" });
    expect(await first(1, connect(`${url}/#token=${encodeURIComponent(token)}`))).toHaveLength(1);
    expect(await first(1, connect(`${url}/events`, { token }))).toHaveLength(1);
  });

  test("names what is no address, no stream or no event", async () => {
    for (const url of ["localhost:7437", "ftp://a", "http://me:secret@a"])
      expect(() => connect(url)).toThrow("The url must");
    const { url } = await hosted((send, number) => send([number === 1 ? "{oops" : "[]"]));
    await expect(first(1, connect(url))).rejects.toThrow("not JSON");
    await expect(first(1, connect(url))).rejects.toThrow("no Factory event");
    await expect(first(1, connect(`${url}/elsewhere`))).rejects.toMatchObject({ code: "refused" });
  });
});

describe("a player of a server", () => {
  test("asks nothing until it is used, and then sends commands that have shown when they resolve", async () => {
    const approve = { type: "HUMAN_APPROVAL", inputs: ["job:new"], outputs: ["job:mid"], onRejection: ["job:failed"] };
    const { url, post } = await emulator({
      factory: factoryOf(["job"], { approve }),
      scenario: { rules: [{ outcomes: [{ result: "pending" }] }] },
    });
    const player = playerOf({ url });
    await post("advance", { durationMs: 70 });
    expect([player.source$.getValue().connection, player.snapshot$.getValue().works()]).toEqual(["connecting", []]);
    const { atMs, workIds } = await player.submit({ name: "ask", workType: "job", input: "May I?" });
    expect([atMs, player.work$(workIds[0]).getValue().payload]).toEqual([70, "May I?"]);
    expect(player.reasons$.getValue().byWorkId.get(workIds[0]).reason).toBe("approval");
    await player.decide({ approvalId: player.dispatches$.getValue()[0].approvalId, result: "accepted" });
    await player.move({ workId: workIds[0], state: "late" });
    expect(player.count$("job:late").getValue()).toBe(1);
    await expect(player.submit({ name: "x", workType: "jab" })).rejects.toThrow(FactoryEmulatorSubmissionError);
    await expect(player.step()).rejects.toThrow("cannot be stepped");
    await player.reset();
    expect([player.status$.getValue().generation, player.snapshot$.getValue().works()]).toEqual([1, []]);
  });

  test("leaves the speed to the server, and looks back without stopping it", async () => {
    const { url, post } = await emulator();
    const [one, other] = [playerOf({ url }), playerOf({ url })];
    await post("advance", { durationMs: 1500 });
    await one.setSpeed(3600);
    expect(one.status$.getValue()).toMatchObject({ isPlaying: false, speed: 3600 });
    await other.play();
    expect(other.status$.getValue()).toMatchObject({ isPlaying: true, speed: 3600 });
    await other.seek(500);
    expect([other.status$.getValue().isPlaying, other.reasons$.getValue().caveat]).toEqual([false, expect.any(String)]);
    await one.seek(Infinity);
    expect(one.status$.getValue().isPlaying).toBe(true);
    other.play();
    await until(other.source$, ({ isAtEnd }) => isAtEnd);
    expect(await until(other.count$("job:complete"), Boolean)).toBe(1);
  });

  test("says that a server has dropped the start of its run, and still reaches its present", async () => {
    const arrivals = [{ every: "3s", count: 20, work: { workType: "job" } }];
    const { url, post } = await emulator({
      scenario: { ...scenario, arrivals },
      serverLimits: { maxHistoryEvents: 10 },
    });
    await post("advance", { durationMs: 100_000 });
    // The server trims a moment later, once its readers have had the news.
    const head = () => fetch(`${url}/events`, { method: "HEAD" });
    await vi.waitFor(async () => expect((await head()).headers.get("X-Emulator-First-Sequence")).toMatch(/^[1-9]/));
    const player = playerOf({ url });
    await player.seek(Infinity);
    expect(player.source$.getValue()).toMatchObject({
      phase: "idle",
      notices: [expect.stringMatching("first events")],
    });
    expect(player.clock$.getValue()).toBe(100_000);
  });

  test("shows a token's trouble", async () => {
    const player = playerOf({ url: (await emulator({ token: "0123456789abcdef" })).url, token: "other" });
    expect(await until(player.source$, ({ trouble }) => trouble)).toMatchObject({
      connection: "wrong-token",
      phase: "error",
    });
    await expect(player.reset()).rejects.toThrow("token is wrong");
  });

  test("follows hosted, pauses only itself, and rejects what only an emulator does", async () => {
    const { url } = await hosted((send) => send(events.slice(0, -2)));
    const player = playerOf({ url });
    const phases = watch(player.status$);
    await player.seek(Infinity);
    expect([player.dispatches$.getValue()[0].workstation, phases.at(-1).phase]).toEqual(["sand", "running"]);
    await expect(player.reset()).rejects.toThrow("Only an emulator");
    await player.pause();
    expect([player.status$.getValue().isPlaying, player.source$.getValue().isAtEnd]).toEqual([false, false]);
    await player.seek(1);
    expect(player.dispatches$.getValue()[0].workstation).toBe("cut");
  });
});
