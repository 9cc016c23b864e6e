import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { workspace } from "../cli/command";
import { expectHosted } from "./hosted-schema";
import { receiver } from "./receiver";
import { factory, SESSION, start, startCommand, until } from "./support";

const FACTORY = `${SESSION}/factory`;
const [build] = factory.workstations;
/** Without a review, and under another name. */
const shorter = {
  ...factory,
  name: "shorter",
  workstations: [{ ...build, outputs: [{ workType: "task", state: "complete" }] }],
};

const resize = ({ post }, requestId, expectedRevision, capacity) =>
  post(`${SESSION}/resources/agents/capacity`, { requestId, expectedRevision, capacity });
const replace = ({ send }, next) => send("PUT", FACTORY, { factory: next });

async function eventsOf({ get }) {
  const events = (await get("/emulator/checkpoint")).body.events.map((text) => JSON.parse(text));
  for (const event of events) expectHosted("event", event);
  return events;
}

describe("pause and resume", () => {
  it("write events just when they are accepted, whatever else has stopped or started the clock", async () => {
    const served = await start();
    const outcomes = [];
    for (const step of ["pause", "resume", "resume", "pause", { paused: false }, "pause", { speed: 1 }, "resume"]) {
      if (typeof step === "object") await served.post("/emulator/speed", step);
      else outcomes.push((await served.post(`${SESSION}/${step}`, { reason: "why" })).body.outcome);
    }
    expect(outcomes).toEqual(["NO_OP", "ACCEPTED", "NO_OP", "ACCEPTED", "ACCEPTED", "NO_OP"]);
    const paused = ["RUNNING>PAUSED why", "SESSION_PAUSED"];
    const story = (await eventsOf(served))
      .slice(3)
      .map(({ type, payload: { previousStatus, newStatus, reason } }) =>
        reason ? `${previousStatus}>${newStatus} ${reason}` : type,
      );
    expect(story).toEqual(["PAUSED>RUNNING why", "SESSION_RESUMED", ...paused, ...paused]);
  });

  it("change nothing if they are refused", async () => {
    const { post, status } = await start({ speed: 1 });
    expect((await post(`${SESSION}/pause`, { reason: "x".repeat(5_000) })).status).toBe(400);
    expect((await status()).paused).toBe(false);
  });
});

it.each([
  ["cancel", "CANCELED"],
  ["terminate", "TERMINATED"],
])("%s ends the run for good, across a restart", async (operation, status) => {
  const state = join(workspace().cwd, "state.jsonl");
  const first = await start({ state });
  await first.put("r", "a");
  expect((await first.post(`${SESSION}/${operation}`)).body).toMatchObject({ outcome: "ACCEPTED", status });
  await first.server.close();
  const { get, post, put, listen } = await start({ state });
  const { texts } = listen();
  await until(() => expect(JSON.parse(texts.at(-1)).payload.finalStatus).toBe(status));
  expect(await post(`${SESSION}/resume`)).toMatchObject({ status: 409, body: { outcome: "TERMINAL_SESSION", status } });
  expect((await put("s", "b")).body.message).toContain(status.toLowerCase());
  expect((await get("/status")).body).toMatchObject({ runtimeStatus: "FINISHED", lifecycleControlStatus: status });
  expect((await get(`${SESSION}/dispatches`)).body.dispatches).toMatchObject([{ status: "INTERRUPTED" }]);
});

describe("a change of capacity", () => {
  it("starts waiting Work, and is applied once", async () => {
    const served = await start();
    await served.put("r", "a", "b", "c");
    const applied = (await resize(served, "up", 0, 5)).body;
    expect(applied).toMatchObject({ outcome: "APPLIED", previousCapacity: 2, effectiveCapacity: 5, revision: 1 });
    expect((await served.get("/status")).body.resources).toEqual([{ name: "agents", available: 2, total: 5 }]);
    expect((await served.get(FACTORY)).body.resources[0].capacity).toBe(5);
    expect((await resize(served, "up", 0, 5)).body).toEqual({ ...applied, outcome: "REPLAYED" });
    const same = (await resize(served, "same", 1, 5)).body;
    expect(same).toMatchObject({ outcome: "NO_OP", revision: 1, inUseCount: 3 });
    expectHosted("FactorySessionResourceCapacityResponse", same);
    const codes = [];
    for (const request of [
      ["up", 0, 6],
      ["old", 0, 6],
      ["low", 1, 2],
      ["half", 1, 3.5],
      ["", 1, 4],
      ["any", undefined, 4],
    ]) {
      const { body } = await resize(served, ...request);
      expectHosted("ErrorResponse", body);
      codes.push(body.code);
    }
    expect(codes).toEqual([
      "REQUEST_CONFLICT",
      "REVISION_CONFLICT",
      "RESOURCE_CAPACITY_IN_USE",
      ...Array(3).fill("BAD_REQUEST"),
    ]);
    expect(
      (await served.post(`${SESSION}/resources/none/capacity`, { requestId: "n", expectedRevision: 1, capacity: 1 }))
        .status,
    ).toBe(404);
    expect((await eventsOf(served)).filter(({ type }) => type.startsWith("FACTORY_CHANGE"))).toHaveLength(2);
  });

  it("is in the opening events once its own have left the history", async () => {
    const served = await start({ serverLimits: { maxHistoryEvents: 2 } });
    await resize(served, "up", 0, 5);
    await served.put("r", "a");
    await until(async () => expect((await eventsOf(served))[1].payload.factory.resources[0].capacity).toBe(5));
  });
});

describe("replacing the Factory", () => {
  it("takes a valid, newer one while the run is idle, until the next reset", async () => {
    const served = await start();
    const { get, put, advance, post } = served;
    const at = (logical) => ({ ...shorter, version: { logical, physical: "2031-01-01T00:00:00Z" } });
    await put("r", "a");
    expect((await replace(served, shorter)).body.code).toBe("FACTORY_NOT_IDLE");
    await advance(120_000);
    expect((await replace(served, at("1"))).body.code).toBe("STALE_FACTORY_VERSION");
    const otherTypes = JSON.parse(JSON.stringify(shorter).replaceAll('"task"', '"job"'));
    for (const wrong of [{ ...shorter, workers: [] }, otherTypes]) {
      const { body } = await replace(served, wrong);
      expect(body).toMatchObject({ code: "INVALID_FACTORY", targets: [{ severity: "error" }] });
      expectHosted("ErrorResponse", body);
    }
    const { body, headers } = await replace(served, { ...at("7"), colour: "red" });
    expect([body.version, body.colour, headers.warning]).toEqual([
      at("7").version,
      undefined,
      expect.stringContaining("$.factory.colour"),
    ]);
    await put("s", "b");
    await advance(60_000);
    expect((await get("/status")).body.categories.terminal).toBe(2);
    expect((await eventsOf(served)).find(({ type }) => type === "FACTORY_CHANGE").payload.factory.name).toBe("shorter");
    await post("/emulator/reset");
    expect((await get(FACTORY)).body).toMatchObject({ name: "workshop", version: { logical: "1" } });
  });

  it("is kept in a checkpoint, for a server with the same inputs alone", async () => {
    const first = await start();
    await replace(first, shorter);
    await first.put("r", "a");
    const saved = (await first.get("/emulator/checkpoint")).body;
    const second = await start();
    for (const checkpoint of [saved, saved.checkpoint]) {
      expect((await second.post("/emulator/checkpoint", checkpoint)).status).toBe(200);
      expect((await second.get(FACTORY)).body).toMatchObject({ name: "shorter", version: { logical: "2" } });
    }
    expect((await eventsOf(second))[1].payload.factory.name).toBe("shorter");
    const other = await start({ factory: { ...factory, name: "other" } });
    expect((await other.post("/emulator/checkpoint", saved)).body.message).toMatch(/another Factory/);
  });

  it("starts the new one's schedules and webhooks", async () => {
    const { url, received } = await receiver();
    const served = await start({ allowWebhookHosts: ["127.0.0.1"], env: { INFINITE_YOU_SECRET_K: "key" } });
    await served.put("r", "earlier");
    await served.advance(120_000);
    const hourly = {
      name: "hourly",
      behavior: "CRON",
      worker: "agent",
      cron: { schedule: "0 * * * *" },
      outputs: build.inputs,
    };
    const webhooks = [
      { name: "w", enabled: true, url, signingSecretRef: "k", filter: { eventTypes: ["WORK_STATE_CHANGE"] } },
    ];
    await replace(served, { ...shorter, workstations: [...shorter.workstations, hourly], webhooks });
    await served.advance(3_660_000);
    await served.server.close();
    expect(received.map(({ body }) => JSON.parse(body).payload.toState)).toEqual(["complete"]);
    const [{ headers, body }] = received;
    const signature = createHmac("sha256", "key")
      .update(`${headers["x-factory-webhook-timestamp"]}.${body}`)
      .digest("hex");
    expect(headers["x-factory-webhook-signature"]).toBe(`v1=${signature}`);
  });

  it("stores and shows no secret, and keeps the server's own", async () => {
    const withSecrets = (parameter) => ({
      ...factory,
      invocationSignature: { parameters: [{ name: "limit", sensitive: true, ...parameter }] },
      workers: [{ name: "agent", timeout: ["$", "{limit}"].join("") }],
    });
    const options = { factory: withSecrets({ defaultValue: "4321ms" }), state: join(workspace().cwd, "state.jsonl") };
    const first = await start(options);
    expect((await replace(first, withSecrets({ defaultValue: "9s" }))).body.message).toMatch(/no secret is stored/);
    const read = (await first.get("/factory/~current")).body;
    await replace(first, { ...read, workstations: [{ ...build, env: { KEY: "FAKE-SECRET" } }] });
    await first.server.close();
    expect(readFileSync(options.state, "utf8")).not.toMatch(/FAKE-SECRET|4321ms/);
    const { put, advance, get } = await start(options);
    await put("r", "a");
    await advance(4_321);
    expect((await get(`${SESSION}/dispatches`)).body.dispatches[0].failureClassification).toBe("timeout");

    const given = await start({ factory: withSecrets(), scenario: { args: { limit: "4321ms" } } });
    const { status, body } = await replace(given, withSecrets({ sensitive: false, choices: ["1s"] }));
    expect([status, JSON.stringify(body).includes("4321")]).toEqual([400, false]);
  });
});

it("opens a stored state with a replaced Factory, a changed capacity and a chosen pace", async () => {
  const sample = (name) => readFileSync(`fixtures/server/${name}`, "utf8");
  const state = join(workspace({ state: sample("state.v2.replaced.jsonl") }).cwd, "state");
  const served = await start({ factory: JSON.parse(sample("factory.json")), state, speed: undefined });
  const expected = { name: "renamed", version: { logical: "2" }, resources: [{ capacity: 5 }] };
  expect((await served.get(FACTORY)).body).toMatchObject(expected);
  expect(await served.status()).toMatchObject({ paused: true, chosenSpeed: 60, status: "running" });
  expect((await resize(served, "up", 1, 5)).body.outcome).toBe("REPLAYED");
});

it("keeps each acknowledged command when it is killed", async () => {
  const { cwd } = workspace({ "factory.json": factory });
  const commands = [
    async (served) => [await served.post(`${SESSION}/pause`), await resize(served, "up", 0, 5)],
    async (served) => [await replace(served, shorter), await served.put("r", "a"), await resize(served, "down", 2, 1)],
    async (served) => [await resize(served, "up", 0, 5), await served.post(`${SESSION}/cancel`)],
    async () => [],
  ];
  let before = null;
  for (const command of commands) {
    const served = await startCommand(cwd, ["factory.json", "--speed", "60", "--state", "run.jsonl"]);
    const everything = () =>
      Promise.all([SESSION, FACTORY, "/emulator/checkpoint"].map(async (path) => (await served.get(path)).body));
    if (before) expect(await everything()).toEqual(before);
    for (const { status } of await command(served)) expect(status).toBeLessThan(300);
    before = await everything();
    served.child.kill("SIGKILL");
    await served.exit;
  }
  expect(before[0]).toMatchObject({ project: "shorter", runtime: { lifecycleControlStatus: "CANCELED" } });
});
