import { once } from "node:events";
import { request } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { serve } from "../../src/server/serve";
import { batch, client, factory, SESSION, start } from "./support";

const work = { workTypeName: "task" };
const nested = (depth) => `{"workTypeName":"task","payload":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const WRITING_ROUTES = [
  "/work",
  `${SESSION}/work/batch-r-a/move`,
  `${SESSION}/invocations`,
  `${SESSION}/resume`,
  `${SESSION}/cancel`,
  `${SESSION}/resources/agents/capacity`,
  "/factory",
  "/factory-validations",
  "/shutdown",
  "/emulator/advance",
  "/emulator/speed",
  "/emulator/reset",
  "/emulator/approvals/x",
  "/emulator/checkpoint",
];

/** Runs `misuse`, and shows that it changed nothing and that the next good request succeeds. */
async function unharmed(options, misuse) {
  const served = await start(options);
  await served.put("r", { name: "a", state: "held" });
  const everything = async () => [await served.status(), (await served.get("/emulator/checkpoint")).body];
  const before = await everything();
  await misuse(served);
  expect(await everything()).toEqual(before);
  expect((await served.post("/work", work)).status).toBe(201);
}

describe("a bad request changes nothing", () => {
  it("when it is malformed", () =>
    unharmed({}, async ({ post, send }) => {
      const bodies = ["{", '{"a":1,}', "[]", "null", "7", Buffer.from([0x22, 0xff, 0x22]), nested(200_000)];
      for (const path of WRITING_ROUTES) {
        for (const body of bodies) expect((await post(path, body)).body.code, path).toBe("BAD_REQUEST");
      }
      const wrong = [
        ["/work", {}],
        ["/work", { ...work, name: 7 }],
        ["/work", { ...work, tags: { a: 1 } }],
        ["/work", { ...work, relations: "none" }],
        ["/work", { ...work, relations: [7] }],
        ["/work", { ...work, relations: [{ type: "DEPENDS_ON", targetWorkId: "nothing" }] }],
        ["/work", nested(65)],
        [`${SESSION}/work/batch-r-a/move`, { stateName: 1 }],
        [`${SESSION}/invocations`, {}],
        [`${SESSION}/invocations`, { sourceKind: "text", content: [{}] }],
        ["/emulator/advance", { durationMs: -1 }],
        ["/emulator/advance", { durationMs: 1.5 }],
        ["/emulator/advance", { durationMs: 1, duration: 2 }],
        ["/emulator/speed", '{"speed":1e999}'],
        ["/emulator/speed", { speed: "2" }],
        ["/emulator/reset", { webhook: "anywhere" }],
      ];
      for (const [path, body] of wrong) expect((await post(path, body)).status, JSON.stringify(body)).toBe(400);
      const halfGood = batch("s", "good", { name: "bad", workTypeName: "nothing" });
      expect((await send("PUT", "/work-requests/s", halfGood)).status).toBe(400);
    }));

  it("when it is too large, whether or not it says so first", () =>
    unharmed({ serverLimits: { maxBodyBytes: 1_000, maxCheckpointBytes: 2_000 } }, async ({ post }) => {
      const body = { ...work, payload: "x".repeat(200_000) };
      for (const path of WRITING_ROUTES) {
        for (const headers of [{}, { "Transfer-Encoding": "chunked" }]) {
          expect((await post(path, body, headers)).body, path).toMatchObject({ code: "PAYLOAD_TOO_LARGE" });
        }
      }
    }));

  it("when it is cut short", () =>
    unharmed({}, async ({ url }) => {
      const outgoing = request(`${url}/work`, {
        method: "POST",
        headers: { "Content-Length": 99, Expect: "100-continue" },
      });
      await once(outgoing, "continue");
      outgoing.write(JSON.stringify(work), () => outgoing.destroy());
      await once(outgoing, "error");
    }));

  it("when it lacks the token", () =>
    unharmed({ token: "sesame" }, async ({ url }) => {
      for (const headers of [{}, { Authorization: "Bearer sesam" }, { Authorization: "sesame" }]) {
        const { post, get } = client(url, headers);
        for (const path of WRITING_ROUTES) expect((await post(path, work)).status, path).toBe(401);
        for (const path of ["/events", "/events?token=sesame", "/factory/~current", "/nothing"]) {
          expect(await get(path)).toMatchObject({
            status: 401,
            headers: { "www-authenticate": expect.stringMatching(/^Bearer/) },
          });
        }
      }
    }));

  it("when it names a foreign host or origin", () =>
    unharmed({}, async ({ url, server }) => {
      const foreign = [
        { Host: `rebound.invalid:${server.port}` },
        { Host: "127.0.0.1.rebound.invalid" },
        { Origin: "http://other.invalid" },
        { Origin: `http://127.0.0.1:${server.port + 1}` },
        { Origin: "null" },
      ];
      for (const headers of foreign) {
        const { post, get } = client(url, headers);
        for (const path of WRITING_ROUTES) expect((await post(path, work)).status, path).toBe(403);
        for (const path of ["/", "/events"]) expect((await get(path)).body.message).toMatch(/--allow-(host|origin)/);
      }
      expect((await client(url, { Host: "a b" }).get("/status")).body.code).toBe("BAD_REQUEST");
    }));
});

describe("what is let in", () => {
  it("includes a body at the limits, and one with a byte-order mark", async () => {
    const { post } = await start({ serverLimits: { maxBodyBytes: nested(64).length } });
    expect((await post("/work", nested(64))).status).toBe(201);
    expect((await post("/work", `\ufeff${JSON.stringify(work)}\r\n`)).status).toBe(201);
  });

  it("includes a body that comes in chunks", async () => {
    const { post } = await start({});
    expect((await post("/work", work, { "Transfer-Encoding": "chunked" })).status).toBe(201);
  });

  it("includes a token of any visible characters", async () => {
    const token = 'p@ss!"#=word';
    const { url } = await start({ token });
    expect((await client(url, { Authorization: `bearer  ${token}` }).get("/status")).status).toBe(200);
  });

  it("includes loopback's names, the page's own origin, and the hosts that were allowed", async () => {
    const { post, url } = await start({ allowHosts: ["Emulator.internal"] });
    for (const headers of [
      { Host: "localhost:1" },
      { Host: "[::1]" },
      { Host: "emulator.internal:80" },
      { Origin: url },
    ]) {
      expect((await post("/work", work, headers)).status).toBe(201);
    }
  });

  it("includes an allowed origin, whose preflight needs no token", async () => {
    const Origin = "http://localhost:5173";
    const { url, open } = await start({ token: "sesame", allowOrigins: [`${Origin}/`] });
    const shared = { "access-control-allow-origin": Origin, "access-control-expose-headers": "*" };
    const stranger = client(url, { Origin });
    expect(
      await stranger.send("OPTIONS", "/work", undefined, { "Access-Control-Request-Headers": "authorization" }),
    ).toMatchObject({
      status: 204,
      headers: { ...shared, "access-control-allow-headers": "authorization" },
    });
    expect(await stranger.get("/status")).toMatchObject({ status: 401, headers: shared });
    expect(await open("/events", { Origin })).toMatchObject({ statusCode: 200, headers: shared });
  });

  it("includes the page without the token, under its policy", async () => {
    const { url } = await start({ token: "sesame" });
    const { status, headers, body } = await client(url).get("/");
    expect([status, headers["content-security-policy"]]).toEqual([
      200,
      expect.stringContaining("frame-ancestors 'none'"),
    ]);
    expect(body).not.toMatch(/sesame|workshop/);
  });
});

describe("the rate limit", () => {
  it("counts down in the headers, refuses with the wait, and is not spent by strangers", async () => {
    const { post, url } = await start({ token: "sesame", serverLimits: { maxRequestsPerMinute: 2 } });
    await client(url).get("/status");
    const answers = [await post("/work", work), await post("/work", work), await post("/work", work)];
    expect(
      answers.map(({ status, headers }) => [status, headers["ratelimit-limit"], headers["ratelimit-remaining"]]),
    ).toEqual([
      [201, "2", "1"],
      [201, "2", "0"],
      [429, "2", "0"],
    ]);
    expect(Number(answers[2].headers["retry-after"])).toBeGreaterThan(0);
  });

  it("starts afresh after a minute, and the refused request was not applied", async () => {
    const { post, get } = await start({ serverLimits: { maxRequestsPerMinute: 1 } });
    await get("/status");
    expect((await post("/work", { ...work, state: "held" })).status).toBe(429);
    const now = performance.now.bind(performance);
    const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
    onTestFinished(() => later.mockRestore());
    expect((await get("/work")).body.results).toEqual([]);
  });
});

describe("options", () => {
  it("listens on loopback, and leaves the program's globals alone", async () => {
    const globals = [Request, Response];
    expect((await start()).url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect([Request, Response]).toEqual(globals);
  });

  it("are all checked before anything listens", async () => {
    const error = await serve({
      factory,
      host: "0.0.0.0",
      port: -1,
      speed: -1,
      allowHosts: ["*"],
      allowOrigins: ["localhost:5173"],
      webhook: { url: "not a URL", secret: "" },
      serverLimits: { maxBodyByte: 1, maxOpenRequests: 0 },
    }).catch((thrown) => thrown);
    expect(error.diagnostics.map(({ path }) => path.join("."))).toEqual([
      "port",
      "token",
      "speed",
      "allowHosts",
      "allowOrigins",
      "webhook.url",
      "webhook.secret",
      "serverLimits.maxBodyByte",
      "serverLimits.maxOpenRequests",
    ]);
  });

  it("refuses a bad Factory, and a port that is taken", async () => {
    const { server } = await start();
    await expect(serve({ factory: { name: "x", workTypes: 1 } })).rejects.toMatchObject({
      code: "invalid_configuration",
    });
    await expect(serve({ factory, port: server.port })).rejects.toThrow(/another program has that port/);
  });
});
