import { chmodSync, copyFileSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { serve } from "../../src/server/serve";
import { workspace } from "../cli/command";
import { approvalFactory, drawnScenario, factory, pendingReviews, SESSION, start, until } from "./support";

const fixture = (name) => new URL(`../../fixtures/server/${name}`, import.meta.url);
const statePath = () => join(workspace().cwd, "state.jsonl");

/** A closed server's file, with the history after each of two batches. */
async function storedRun() {
  const state = statePath();
  const { put, history, server } = await start({ state });
  await put("first", "é");
  const histories = [await history()];
  await put("second", "é😀");
  histories.push(await history());
  const bytes = readFileSync(state);
  await server.close();
  return { state, bytes, histories };
}

/** Keeps records in a list, and writes only when `gate` lets it. */
function memoryStore(records = []) {
  const store = {
    records,
    gate: () => {},
    open: async () => store.records,
    append: async (record) => {
      await store.gate();
      store.records.push(record);
    },
    replace: async (all) => {
      await store.gate();
      store.records = [...all];
    },
    close: async () => {},
  };
  return store;
}

describe("a restart", () => {
  it("goes on with the same generation, history, clock and applied requests", async () => {
    const options = { factory: approvalFactory, scenario: pendingReviews, state: statePath() };
    const first = await start(options);
    const receipt = (await first.put("r", "a", "b", { name: "c", state: "held" })).body;
    const move = ({ post }) => post(`${SESSION}/work/batch-r-c/move`, { stateName: "held", requestId: "m" });
    await move(first);
    const { approvals } = (await first.advance(61_234)).body;
    await first.post(`/emulator/approvals/${approvals[0].approvalId}`, { result: "accepted" });
    await first.advance(5);
    const before = [await first.status(), await first.history()];
    await first.server.close();

    const second = await start(options);
    expect([await second.status(), await second.history()]).toEqual(before);
    expect((await second.put("r", "z")).body).toEqual(receipt);
    expect((await move(second)).status).toBe(409);
    expect((await second.open("/events?after_sequence=4")).statusCode).toBe(200);
  });

  it.each([
    ["a reset", ({ post }) => post("/emulator/reset")],
    ["a restore", ({ post }, saved) => post("/emulator/checkpoint", saved)],
    ["a restore without history", ({ post }, saved) => post("/emulator/checkpoint", saved.checkpoint)],
    ["the run's end", ({ advance }) => advance(3_600_000)],
  ])("goes on after %s", async (_, act) => {
    const options = { scenario: { ...drawnScenario, until: "1h" }, state: statePath() };
    const first = await start(options);
    await first.put("r", "a", "b", "c");
    const saved = (await first.get("/emulator/checkpoint")).body;
    await first.advance(500);
    await act(first, saved);
    await first.put("s", "d");
    const before = [await first.status(), await first.history()];
    await first.server.close();
    const second = await start(options);
    expect([await second.status(), await second.history()]).toEqual(before);
  });

  it("reads a file that was kept short, and goes on as an unbroken run does", async () => {
    const options = { scenario: drawnScenario, serverLimits: { maxHistoryEvents: 12 } };
    const state = statePath();
    const unbroken = await start({ scenario: drawnScenario });
    for (let round = 0; round < 4; round++) {
      const stored = await start({ ...options, state });
      for (let index = 0; index < 8; index++) {
        for (const { put, advance } of [stored, unbroken])
          await put(`r${round}-${index}`, "a").then(() => advance(300));
      }
      const [kept, all] = await Promise.all(
        [stored, unbroken].map(async ({ get }) => (await get("/emulator/checkpoint")).body),
      );
      expect(kept.checkpoint).toEqual(all.checkpoint);
      expect(kept.events.slice(-12)).toEqual(all.events.slice(-12));
      await stored.server.close();
    }
    expect(readFileSync(state, "utf8").match(/agent-factory\.event/g).length).toBeLessThan(
      (await unbroken.history()).length / 2,
    );
  });

  it("opens a file of version 1", async () => {
    const state = statePath();
    copyFileSync(fixture("state.v1.jsonl"), state);
    const read = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));
    const { status, history, advance, post } = await start({
      factory: read("factory.json"),
      scenario: pendingReviews,
      state,
    });
    expect(await status()).toMatchObject({ virtualElapsedMs: 90_000, approvals: [{ workIds: ["batch-r1-b"] }] });
    expect(await history()).toEqual(read("server-checkpoint.v1.json").events);
    expect((await post(`${SESSION}/work/batch-r1-c/move`, { stateName: "new", requestId: "m1" })).status).toBe(409);
    expect((await advance(60_000)).body.approvals).toHaveLength(2);
  });
});

describe("a torn last write", () => {
  it("is dropped wherever it was cut, and the file takes more", async () => {
    const { state, bytes, histories } = await storedRun();
    const lineStart = bytes.lastIndexOf("\n", -2) + 1;
    for (const end of [lineStart + 1, lineStart + 30, bytes.lastIndexOf("😀") + 2, bytes.length - 2]) {
      writeFileSync(state, bytes.subarray(0, end));
      const mended = await start({ state });
      expect(await mended.history()).toEqual(histories[0]);
      await mended.put("second", "é😀");
      await mended.server.close();
      const again = await start({ state });
      expect(await again.history()).toEqual(histories[1]);
      await again.server.close();
    }
  });

  it.each([
    ["lacks only its newline", (bytes) => bytes.subarray(0, -1)],
    ["is zeros", (bytes) => Buffer.concat([bytes, Buffer.alloc(99)])],
    ["was saved with a mark and CRLF", (bytes) => `\ufeff${bytes.toString().replaceAll("\n", "\r\n")}`],
  ])("loses nothing if it %s", async (_, change) => {
    const { state, bytes, histories } = await storedRun();
    writeFileSync(state, change(bytes));
    await (await start({ state })).server.close();
    expect(await (await start({ state })).history()).toEqual(histories[1]);
  });
});

describe("a file that cannot be used", () => {
  const lines = (change) => (text) => `${change(text.trimEnd().split("\n")).join("\n")}\n`;

  it.each([
    ["a changed character", (text) => text.replace("batch-first", "batch-worst"), "damaged_state"],
    ["a changed last line", (text) => text.replace("batch-second", "batch-sekond"), "damaged_state"],
    ["a changed last newline", (text) => `${text.slice(0, -1)}x`, "damaged_state"],
    ["a missing line", lines((all) => all.toSpliced(-2, 1)), "damaged_state"],
    ["a repeated line", lines((all) => [...all, all.at(-1)]), "damaged_state"],
    ["only a part of its first line", (text) => text.slice(0, 99), "damaged_state"],
    ["only its first line", lines((all) => all.slice(0, 1)), "damaged_state"],
    ["someone's notes", () => "notes", "invalid_state"],
  ])("is refused and left alone, with %s", async (_, change, code) => {
    const { state, bytes } = await storedRun();
    const changed = change(bytes.toString());
    writeFileSync(state, changed);
    await expect(serve({ factory, state })).rejects.toMatchObject({
      name: "InputError",
      problems: [{ file: state, code }],
    });
    expect(readFileSync(state, "utf8")).toBe(changed);
  });

  it.each([
    [{ factory: { ...factory, name: "other" } }, /another Factory/],
    [{ scenario: { seed: "other" } }, /another scenario/],
    [{ limits: { maxEvents: 4 } }, /maxEvents/],
  ])("is refused under other inputs, torn or not", async (other, cause) => {
    const { state, bytes } = await storedRun();
    writeFileSync(state, `${bytes}{"sum`);
    await expect(serve({ factory, state, ...other })).rejects.toThrow(cause);
    expect(readFileSync(state, "utf8")).toBe(`${bytes}{"sum`);
  });

  it("is refused while another server has it, by any of its names", async () => {
    const state = statePath();
    symlinkSync(state, `${state}.link`);
    const first = await start({ state: `${state}.link` });
    await expect(serve({ factory, state })).rejects.toThrow(/Another server/);
    expect((await first.put("r", "a")).status).toBe(201);
    await first.server.close();
    expect(await (await start({ state })).history()).toHaveLength(6);
    expect(statSync(state).mode & 0o777).toBe(0o600);
  });

  it("is refused if it is a folder, or in none; an empty one is a fresh start", async () => {
    const { cwd } = workspace({ empty: "" });
    await expect(serve({ factory, state: cwd })).rejects.toThrow(/not a server's state/);
    await expect(serve({ factory, state: join(cwd, "no", "state") })).rejects.toThrow(/folder does not exist/);
    expect(await (await start({ state: join(cwd, "empty") })).history()).toHaveLength(3);
  });
});

describe("a file that was there before", () => {
  it.each([
    ["empty", async () => ""],
    ["with a run", async () => (await storedRun()).bytes],
  ])("becomes its owner's alone, %s", async (_, content) => {
    const state = statePath();
    writeFileSync(state, await content());
    chmodSync(state, 0o644);
    await start({ state });
    expect(statSync(state).mode & 0o777).toBe(0o600);
  });
});

describe("a store of the host's own", () => {
  it("is given only what changed, however large the board", async () => {
    const store = memoryStore();
    const { put } = await start({ state: store });
    await put("many", ...Array.from({ length: 2_000 }, (_, n) => ({ name: `w${n}`, state: "held" })));
    const before = store.records.length;
    await put("one", "a");
    expect(store.records.length).toBeGreaterThan(before);
    expect(store.records.slice(before).join("").length).toBeLessThan(3_000);
  });

  it("is read, not re-enacted: events that the rules would not give stay as they are", async () => {
    const store = memoryStore();
    const first = await start({ state: store });
    await first.put("r", "a");
    await first.advance(60_000);
    const edit = (text) => text.replaceAll('"durationMillis":60000', '"durationMillis":7');
    const second = await start({ state: memoryStore(store.records.map(edit)) });
    expect(await second.history()).toEqual((await first.history()).map(edit));
    expect((await second.history()).join()).toContain('"durationMillis":7');
  });

  it("holds back the answer, the stream and the lists until it has written", async () => {
    const store = memoryStore();
    const { put, listen, get, url } = await start({ state: store });
    const { texts } = listen();
    await until(() => expect(texts).toHaveLength(3));
    let letThrough = () => {};
    const gate = new Promise((resolve) => {
      letThrough = resolve;
    });
    store.gate = vi.fn(() => gate);
    const answered = vi.fn();
    const submitted = put("r", "a").then(answered);
    await until(() => expect(store.gate).toHaveBeenCalled());
    const listed = get("/work/batch-r-a").then(answered);
    for (let turn = 0; turn < 20; turn++) await fetch(url, { method: "HEAD" });
    expect([answered.mock.calls, texts.length]).toEqual([[], 3]);
    letThrough();
    await Promise.all([submitted, listed, until(() => expect(texts).toHaveLength(6))]);
    expect(await (await start({ state: memoryStore([...store.records]) })).history()).toEqual(texts);
  });

  it("stops the server when it fails, with nothing acknowledged or streamed", async () => {
    const store = memoryStore();
    const { put, open, server } = await start({ state: store });
    const stream = await open();
    store.gate = () => Promise.reject(new Error("the disk is gone"));
    expect(await put("r", "a")).toMatchObject({
      status: 500,
      body: { family: "INTERNAL_SERVER_ERROR", code: "INTERNAL_ERROR" },
    });
    await expect(server.closed).rejects.toThrow("the disk is gone");
    expect((await stream.toArray()).join("")).not.toContain("WORK_REQUEST");
    await expect(serve({ factory, state: Object.assign(store, { records: [] }) })).rejects.toThrow("the disk is gone");
  });

  it.each([
    ["a newer version", (record) => record.replace("state/v2", "state/v3"), /newer than this release/],
    ["a board that is not possible", (record) => record.replace('"place":0', '"place":99'), /cannot be read/],
    ["a patch of another shape", (record) => record.replace('"drop":{}', '"drop":{"works":1}'), /cannot be read/],
    ["a changed checkpoint", (record) => record.replace('"isClosed":false', '"isClosed":true'), /cannot be read/],
    ["events that pass the board", (record) => record.replace('"events":6', '"events":5'), /do not fit/],
    [
      "a record of another shape",
      (record) => record.replace('"delivered":0', '"delivered":""'),
      /state:2: .*delivered/,
    ],
  ])("is refused with %s", async (_, change, cause) => {
    const store = memoryStore();
    await (await start({ state: store })).put("r", "a");
    await expect(serve({ factory, state: memoryStore(store.records.map(change)) })).rejects.toThrow(cause);
  });
});
