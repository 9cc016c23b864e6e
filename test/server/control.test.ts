import { readFileSync } from "node:fs";
import { join } from "node:path";
import { lastValueFrom, take } from "rxjs";
import { describe, expect, it } from "vitest";
import { emulate } from "../../src";
import { workspace } from "../cli/command";
import { approvalFactory, drawnScenario, emulated, factory, pendingReviews, SESSION, start, until } from "./support";

const everySecond = { until: "forever", arrivals: [{ every: "1s", work: { workType: "task", state: "held" } }] };

describe("the clock", () => {
  it("stands at speed 0, and advances add up, with the last instant included", async () => {
    const { put, advance, status, get } = await start();
    await put("r", "a");
    await Promise.all([advance(100_000), advance(19_999)]);
    expect(await status()).toMatchObject({ virtualElapsedMs: 119_999, paused: true, speed: 0, status: "running" });
    expect((await advance(1)).body.status).toBe("idle");
    expect((await get("/status")).body.categories.terminal).toBe(1);
  });

  it("runs at the speed that it is given, and a resume from 0 takes the last one", async () => {
    const { put, post, status } = await start();
    await put("r", "a");
    await post("/emulator/speed", { speed: 100_000 });
    await until(async () => expect((await status()).status).toBe("idle"));
    const stopped = (await post("/emulator/speed", { speed: 0 })).body;
    expect(await status()).toEqual(stopped);
    await post(`${SESSION}/resume`);
    expect(await status()).toMatchObject({ speed: 100_000, paused: false });
  });

  it("keeps the chosen speed through a pause, and plays at one that was chosen meanwhile", async () => {
    const { post } = await start({ speed: 5 });
    const pace = async (body) => (await post("/emulator/speed", body)).body;
    expect(await pace({ paused: true })).toMatchObject({ paused: true, speed: 0, chosenSpeed: 5 });
    expect(await pace({ chosenSpeed: 3600 })).toMatchObject({ paused: true, speed: 0, chosenSpeed: 3600 });
    expect(await pace({ paused: false })).toMatchObject({ paused: false, speed: 3600, chosenSpeed: 3600 });
    expect(await pace({ chosenSpeed: 60 })).toMatchObject({ paused: false, speed: 60 });
    expect(await pace({ speed: 7, paused: true })).toMatchObject({ paused: true, chosenSpeed: 7 });
    for (const body of [{}, { chosenSpeed: 0 }, { chosenSpeed: null }, { paused: 1 }, { speed: 1, chosenSpeed: 2 }]) {
      expect((await pace(body)).code).toBe("BAD_REQUEST");
    }
  });

  it.each([
    [5, { chosenSpeed: 60 }, 5, { paused: false, chosenSpeed: 60 }],
    [5, { chosenSpeed: 60 }, undefined, { paused: false, chosenSpeed: 60 }],
    [5, { chosenSpeed: 60 }, 9, { paused: false, chosenSpeed: 9 }],
    [5, { chosenSpeed: 60 }, 0, { paused: true, chosenSpeed: 60 }],
    [5, { paused: true }, 5, { paused: true, chosenSpeed: 5 }],
    [5, { speed: 0 }, 9, { paused: true, chosenSpeed: 9 }],
    [0, { chosenSpeed: 60 }, undefined, { paused: true, chosenSpeed: 60 }],
    [0, { chosenSpeed: 60 }, 9, { paused: false, chosenSpeed: 9 }],
  ])("started at %s, told %j and restarted at %s, has %j", async (speed, request, later, expected) => {
    const state = join(workspace({}).cwd, "run.jsonl");
    const first = await start({ state, speed });
    await first.post("/emulator/speed", request);
    await first.server.close();
    expect(await (await start({ state, speed: later })).status()).toMatchObject(expected);
  });

  it("answers other requests during a long advance, which a reset cuts short", async () => {
    const { advance, status, post } = await start({ scenario: everySecond });
    const long = advance(1e11);
    await until(async () => expect((await status()).virtualElapsedMs).toBeGreaterThan(0));
    await post("/emulator/reset");
    expect((await long).status).toBe(409);
    expect((await advance(5)).body.virtualElapsedMs).toBe(5);
  });

  it("goes on for longer than a run's default limit, but not past the calendar", async () => {
    const { advance, put } = await start();
    await advance(1e12);
    expect((await put("r", "a")).status).toBe(201);
    expect((await advance(1e15)).body.message).toMatch(/9999/);
  });

  it("fires schedules without an until", async () => {
    const cron = { name: "nightly", behavior: "CRON", worker: "agent", cron: { schedule: "0 * * * *" } };
    const scheduled = { ...factory, workstations: [{ ...cron, outputs: [{ workType: "task", state: "held" }] }] };
    const { advance, get, history } = await start({ factory: scheduled });
    await advance(3.5 * 3_600_000);
    expect((await get("/work")).body.results).toHaveLength(3);
    const scenario = (await get("/emulator/scenario")).body;
    expect(await history()).toEqual(emulated({ factory: scheduled, scenario }, [], 3.5 * 3_600_000));
  });
});

describe("a run that has ended", () => {
  it.each([
    ["its until", { scenario: { until: "90s" } }, "horizon", "COMPLETED", /until/],
    ["a limit", { limits: { maxEvents: 6 } }, "limit", "FAILED", /maxEvents/],
  ])("by %s can be read and reset, and takes no commands", async (_, options, status, factoryState, cause) => {
    const { put, advance, get, post } = await start(options);
    await put("r", "a");
    expect((await advance(600_000)).body.status).toBe(status);
    expect((await get("/status")).body).toMatchObject({ factoryState, runtimeStatus: "FINISHED" });
    expect(await put("s", "b")).toMatchObject({ status: 409, body: { message: expect.stringMatching(cause) } });
    expect((await put("r", "a")).status).toBe(201);
    expect((await post("/emulator/checkpoint", (await get("/emulator/checkpoint")).body)).status).toBe(200);
    await post("/emulator/reset");
    expect((await put("s", "b")).status).toBe(201);
  });
});

describe("the blocked Work of a large board", () => {
  it("is cut to a length, and is exact whenever the clock stands", async () => {
    const { put, post, status } = await start({ speed: 0.001 });
    await put("r", "running", ...Array.from({ length: 1_200 }, (_, index) => ({ name: `${index}`, state: "held" })));
    expect(await status()).toMatchObject({ blocked: { length: 1_000 }, blockedCount: 1_200 });
    await put("s", { name: "one more", state: "held" });
    expect((await post("/emulator/speed", { speed: 0 })).body.blockedCount).toBe(1_201);
  });
});

describe("approvals", () => {
  it("are listed, with the Work that they block, and decided once", async () => {
    const { put, advance, post, get } = await start({ factory: approvalFactory, scenario: pendingReviews });
    await put("r", "a", "b");
    const { approvals, blocked } = (await advance(60_000)).body;
    expect(approvals).toMatchObject([{ workstation: "review", workIds: ["batch-r-a"] }, { workIds: ["batch-r-b"] }]);
    expect(blocked).toMatchObject([{ reason: "approval" }, { reason: "approval" }]);
    const [first, second] = approvals.map(({ approvalId }) => `/emulator/approvals/${approvalId}`);
    expect((await post(first, { result: "maybe" })).status).toBe(400);
    await post(first, { result: "accepted" });
    expect((await post(second, { result: "rejected", feedback: "No." })).body.approvals).toEqual([]);
    expect((await post(first, { result: "accepted" })).status).toBe(404);
    expect((await get("/status")).body.categories).toMatchObject({ terminal: 1, failed: 1 });
  });

  it("are no longer pending once the run has ended", async () => {
    const { put, advance, post, get } = await start({ factory: approvalFactory, scenario: pendingReviews });
    await put("r", "a");
    expect((await advance(60_000)).body.approvals).toHaveLength(1);
    await post(`${SESSION}/cancel`, {});
    for (const path of [`${SESSION}/approvals`, "/emulator/status"])
      expect((await get(path)).body.approvals).toEqual([]);
  });
});

describe("checkpoints", () => {
  async function halfWay() {
    const served = await start({ scenario: drawnScenario });
    await served.put("r", "a", "b", "c", { name: "d", state: "held" });
    await served.post(`${SESSION}/work/batch-r-d/move`, { stateName: "new", requestId: "m" });
    await served.advance(700);
    return { ...served, saved: (await served.get("/emulator/checkpoint")).body };
  }

  it("restore the board, the clock, the history and what was applied, on another server too", async () => {
    const first = await halfWay();
    await first.advance(60_000);
    for (const { post, advance, history, put, status } of [await start({ scenario: drawnScenario }), first]) {
      const expected = await first.history();
      const { generation } = await status();
      const restored = (await post("/emulator/checkpoint", first.saved)).body;
      expect(restored.virtualElapsedMs).toBe(700);
      expect(restored.generation).not.toBe(generation);
      expect(await history()).toEqual(first.saved.events);
      expect((await put("r", "x")).body.works).toHaveLength(4);
      expect((await post(`${SESSION}/work/batch-r-d/move`, { stateName: "new", requestId: "m" })).status).toBe(409);
      await advance(60_000);
      expect(await history()).toEqual(expected);
    }
  });

  it("go to and come from emulate(), without their history", async () => {
    const { saved, advance, history, post, put } = await halfWay();
    await advance(60_000);
    const all = await history();
    const resumed = { factory, scenario: { ...drawnScenario, attempts: true }, from: saved.checkpoint };
    expect(emulated(resumed, [], 60_000)).toEqual(all.slice(saved.events.length));

    const step = await lastValueFrom(emulate(resumed).pipe(take(1)));
    await post("/emulator/checkpoint", step.checkpoint());
    expect((await put("r", "x")).body).toMatchObject({ traceId: "trace-r", works: { length: 4 } });
    await advance(60_000);
    expect(await history()).toEqual([...all.slice(0, 3), ...all.slice(step.events.at(-1).context.sequence + 1)]);
  });

  it("are refused, and the run goes on, if they are damaged or of other inputs", async () => {
    const { saved, post, status } = await halfWay();
    const before = await status();
    const closed = await lastValueFrom(emulate({ factory, scenario: drawnScenario }));
    const refusals = [
      [{}, /not a checkpoint/],
      [{ ...saved, events: saved.events.slice(1) }, /checksum/],
      [{ ...saved, events: [1] }, /events\[0\]/],
      [{ ...saved, checkpoint: { ...saved.checkpoint, virtualElapsedMs: 1 } }, /damaged/],
      [{ ...saved, schemaVersion: "factory-emulator-server-checkpoint/v2" }, /newer/],
      [(await (await start()).get("/emulator/checkpoint")).body, /another scenario/],
      [closed.checkpoint(), /has ended/],
    ];
    for (const [body, cause] of refusals) {
      expect(await post("/emulator/checkpoint", body)).toMatchObject({
        status: 400,
        body: { message: expect.stringMatching(cause) },
      });
    }
    expect(await status()).toEqual(before);
  });

  it("of version 1 still open", async () => {
    const read = (name) => JSON.parse(readFileSync(new URL(`../../fixtures/server/${name}`, import.meta.url), "utf8"));
    const saved = read("server-checkpoint.v1.json");
    const { post, history, advance, get } = await start({ factory: read("factory.json"), scenario: pendingReviews });
    expect((await post("/emulator/checkpoint", saved)).body).toMatchObject({
      virtualElapsedMs: 90_000,
      approvals: [{}],
    });
    expect(await history()).toEqual(saved.events);
    expect((await advance(60_000)).body.approvals).toHaveLength(2);
    expect((await get("/status")).body.categories).toMatchObject({ terminal: 1 });
  });
});
