// The files in fixtures/stored are as their releases wrote them: mend the code, not them.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseRecording } from "../../src";
import { loadFactory } from "../../src/entries/node";
import { serve } from "../../src/server/serve";
import { workspace } from "../cli/command";
import { eventsOf, stepsOf } from "../support/build";
import { SESSION, start, startCommand } from "./support";

const textOf = (name) => readFileSync(`fixtures/stored/${name}`, "utf8");
const read = (name) => JSON.parse(textOf(name));
const recordsOf = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line).record);
const factory = read("factory.json");
const HOURS = 3_600_000;

const withoutSecrets = (text) =>
  text.replace(/"defaultValue":"FAKE-SECRET-default",/g, "").replace(/FAKE-SECRET-(env|auth)/g, "[redacted]");

/** Rows of failures aside, which are counted under today's rules. */
const boardOf = ({ virtualElapsedMs, state: { works, dispatches, counters, ...rest } }) => ({
  ...rest,
  virtualElapsedMs,
  counters: { ...counters, stillSteps: 0 },
  works: works.map(({ failures: _, ...work }) => work),
  dispatches: dispatches.map(({ marker: _, ...dispatch }) => dispatch),
});

async function opened(name, version) {
  const state = join(workspace().cwd, "state.jsonl");
  copyFileSync(`fixtures/stored/${name}`, state);
  const options = { factory, scenario: read(`scenario.${version}.json`), state };
  return { options, ...(await start(options)) };
}

describe("what was stored under a schedule that is now refused", () => {
  const mended = (change = (text) => text) => JSON.parse(change(textOf("sunday.factory.json").replace("* 7", "* 0")));
  const stateIn = () => join(workspace({ state: textOf("state.v1.sunday.jsonl") }).cwd, "state");
  const saved = read("server-checkpoint.v1.sunday.json");
  async function expectToGoOn({ advance, history }) {
    expect(await history()).toEqual(saved.events);
    await advance(14 * 24 * HOURS);
    const later = (await history()).slice(saved.events.length).map((text) => JSON.parse(text));
    const firings = later.filter(
      ({ type, payload }) => type === "DISPATCH_REQUEST" && payload.transitionId === "weekly",
    );
    expect(firings.map(({ context }) => context.eventTime.slice(5, 13))).toEqual(["01-20T09", "01-27T09"]);
    expect(later[0].context.sessionId).toBe(JSON.parse(saved.events[0]).context.sessionId);
  }

  it("opens as a state under the mended Factory, and again once it is rewritten", async () => {
    const options = { factory: mended(), state: stateIn() };
    await (await start(options)).server.close();
    await expectToGoOn(await start(options));
  });

  it("is restored under the mended Factory", async () => {
    const client = await start({ factory: mended() });
    expect((await client.post("/emulator/checkpoint", saved)).status).toBe(200);
    await expectToGoOn(client);
  });

  it("is still refused under a Factory that differs in more", async () => {
    const factory = mended((text) => text.replace("AGENT_WORKER", "SCRIPT_WORKER"));
    await expect(serve({ factory, state: stateIn() })).rejects.toThrow("This state is of another Factory");
  });
});

describe("a state file", () => {
  const under = (version) => read(`server-checkpoint.v1.under-${version}.json`).checkpoint;

  it.each([
    ["state.v1.under-v1.jsonl", "v1", under("v1")],
    ["state.v1.under-v2.jsonl", "v2", under("v2")],
    ["state.v1.restored.jsonl", "v2", read("checkpoint.v1.restored.json")],
    ["state.v2.jsonl", "v2", read("checkpoint.v1.of-state-v2.json")],
  ])("%s opens with its board, ids and history, and again once it is rewritten", async (name, version, expected) => {
    const [header, ...entries] = recordsOf(textOf(name));
    const events = entries.flatMap((entry) => entry.events);
    const first = await opened(name, version);
    await first.server.close();
    expect(readFileSync(first.options.state, "utf8")).not.toMatch(/FAKE-SECRET|state\/v1/);
    const { get, status } = await start(first.options);
    const saved = (await get("/emulator/checkpoint")).body;
    expect(saved.events).toEqual(events.map((event) => withoutSecrets(JSON.stringify(event))));
    expect(boardOf(saved.checkpoint)).toEqual(boardOf(expected));
    expect((await status()).generation).toBe(header.generation);
    const probe = await get(
      `/factory-sessions/${events[0].context.sessionId}/events?after_event_id=${events.at(-1).id}`,
      {
        Accept: "application/json",
      },
    );
    expect(probe.body.outcome).toBe("STREAM_READY");
  });

  it("keeps its receipts, moves and approvals", async () => {
    const { put, post, status } = await opened("state.v1.under-v2.jsonl", "v2");
    const { works } = (await put("r1", { name: "other", workTypeName: "load" })).body;
    expect(works.map(({ name }) => name)).toEqual(["duvet", "guest", "lost"]);
    expect((await post(`${SESSION}/work/batch-r1-lost/move`, { stateName: "new", requestId: "m1" })).status).toBe(409);
    const [{ approvalId }] = (await status()).approvals;
    expect(textOf("state.v1.under-v2.jsonl")).toContain(approvalId);
    expect((await post(`/emulator/approvals/${approvalId}`, { result: "accepted" })).body.approvals).toEqual([]);
  });

  it("goes on under today's rules, while what was running ends as it was going to", async () => {
    const { put, advance, history } = await opened("state.v1.under-v1.jsonl", "v1");
    const before = (await history()).length;
    await put("r2", { name: "sheets", workTypeName: "load" });
    await advance(6 * HOURS);
    const story = (await history())
      .slice(before)
      .map((text) => JSON.parse(text))
      .filter(({ type, payload }) => type === "DISPATCH_RESPONSE" && payload.transitionId === "wash")
      .map(
        ({ context, payload }) => `${context.eventTime.slice(11, 16)} ${payload.outputWork[0].name} ${payload.outcome}`,
      );
    // The sheets wait for the one machine, and meet the default deadline.
    expect(story).toEqual([
      "03:01 towels ACCEPTED",
      "03:01 duvet ACCEPTED",
      "03:02 sheets FAILED",
      "05:02 sheets FAILED",
    ]);
  });

  it("loses nothing if its migration is cut short", async () => {
    const records = recordsOf(textOf("state.v1.under-v2.jsonl")).map((record) => JSON.stringify(record));
    const calls = [];
    const write = (name) => async () => {
      calls.push(name);
      throw new Error("killed");
    };
    const store = {
      open: async () => records,
      append: write("append"),
      replace: write("replace"),
      close: async () => {},
    };
    const options = { factory, scenario: read("scenario.v2.json") };
    await expect(serve({ ...options, state: store })).rejects.toThrow("killed");
    expect(calls).toEqual(["replace"]);

    const { cwd } = workspace({ state: textOf("state.v1.under-v2.jsonl") });
    writeFileSync(join(cwd, ".state.factory-emulator.tmp"), textOf("state.v2.jsonl").slice(0, 999));
    const { history } = await start({ ...options, state: join(cwd, "state") });
    expect(await history()).toHaveLength(read("server-checkpoint.v1.under-v2.json").events.length);
  });

  it("opens from the command line under a scenario v1, which then runs by hosted's rules", async () => {
    const { cwd } = workspace({
      state: textOf("state.v1.of-command.jsonl"),
      "f.json": factory,
      "s.json": read("scenario.v1.json"),
    });
    const { status, get } = await startCommand(cwd, [
      "f.json",
      "--scenario",
      "s.json",
      "--speed",
      "0",
      "--state",
      "state",
    ]);
    expect((await status()).virtualElapsedMs).toBe(90_000);
    expect((await get("/emulator/scenario")).body).not.toHaveProperty("ruleSet");
  });

  it("opens with other secrets once it is migrated", async () => {
    const { options, server } = await opened("state.v1.under-v2.jsonl", "v2");
    await server.close();
    const rotated = JSON.parse(JSON.stringify(options).replaceAll("FAKE-SECRET", "OTHER"));
    expect((await (await start(rotated)).status()).virtualElapsedMs).toBe(540_000);
  });
});

describe("a server's checkpoint v1", () => {
  it.each(["v1", "v2"])("under a scenario %s is restored whole", async (version) => {
    const saved = read(`server-checkpoint.v1.under-${version}.json`);
    const { post, get } = await start({ factory, scenario: read(`scenario.${version}.json`) });
    expect((await post("/emulator/checkpoint", saved)).status).toBe(200);
    const { checkpoint, events, moveIds } = (await get("/emulator/checkpoint")).body;
    expect([checkpoint.state, events, moveIds]).toEqual([
      saved.checkpoint.state,
      saved.events.map(withoutSecrets),
      ["m1"],
    ]);
  });
});

describe("a checkpoint v1", () => {
  it.each([
    ["checkpoint.v1.under-v1.json", "v1"],
    ["checkpoint.v1.restored.json", "v2"],
  ])("%s ends its dispatches when they are due, under their ids", (name, version) => {
    const from = read(name);
    const steps = stepsOf({ factory, scenario: read(`scenario.${version}.json`), from });
    const stem = from.state.works[0].workId.split("-")[1];
    const ends = steps.flatMap(({ events, virtualElapsedMs }) =>
      events
        .filter(({ type }) => type === "DISPATCH_RESPONSE")
        .map(({ context }) => [context.dispatchId, virtualElapsedMs]),
    );
    const due = from.state.dispatches.filter(({ dueMs }) => dueMs);
    expect(due).not.toEqual([]);
    for (const { number, dueMs } of due) expect(ends).toContainEqual([`dispatch-${stem}-${number}`, dueMs]);
    expect(JSON.stringify([eventsOf(steps), steps[0].checkpoint()])).not.toContain("FAKE-SECRET");
  });
});

it("a checkpoint v1 opens with a YAML Factory whose numbers and flags are now read as text", async () => {
  const from = read("checkpoint.v1.of-yaml.json");
  const factory = await loadFactory("fixtures/stored/factory.yaml");
  expect(factory.workstations[0].env).toEqual({ DEBUG: "true", PORT: "8080", QUOTED: "1" });
  expect(stepsOf({ factory, from }).at(-1).snapshot.counts["load:complete"]).toBe(1);
  const other = { ...factory, metadata: { revision: "1.2" } };
  expect(() => stepsOf({ factory: other, from })).toThrow(/another Factory/);
});

it("a recording v1 opens whole", () => {
  const idsOf = ({ events }) => events.map(({ id }) => id);
  expect(idsOf(parseRecording(textOf("recording.v1.json")))).toEqual(idsOf(read("recording.v1.json")));
});
