import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workspace } from "../cli/command";
import { expectHosted } from "./hosted-schema";
import { factory, SESSION, start } from "./support";

const newState = () => join(workspace().cwd, "state.jsonl");

it("keeps totals, changes of capacity and content once their events have left the history", async () => {
  const scenario = { rules: [{ outcomes: [{ duration: 1_000, cost: 0.25, tokens: { input: 3, output: 1 } }] }] };
  const options = { scenario, state: newState(), serverLimits: { maxHistoryEvents: 12 } };
  const content = [{ type: "text", text: "Keep me." }];
  const resize = async ({ post }, capacity) =>
    (
      await post(`${SESSION}/resources/agents/capacity`, {
        requestId: "up",
        expectedRevision: 0,
        capacity,
        reason: "why",
      })
    ).body;
  async function expectWhole(served, dispatches) {
    const [metrics, costs] = [(await served.get("/metrics")).body, (await served.get("/metrics/costs")).body];
    expect(metrics.totals).toMatchObject({ completed_dispatches: dispatches, input_tokens: 3 * dispatches });
    expect(costs).toMatchObject({ known_cost: `${dispatches / 4}`, coverage: { priced_rows: dispatches } });
    expectHosted("MetricsReport", metrics);
    expectHosted("CostsReport", costs);
    expect([(await resize(served, 3)).outcome, (await resize(served, 4)).code]).toEqual([
      "REPLAYED",
      "REQUEST_CONFLICT",
    ]);
    expect((await served.get(`${SESSION}/work/kept`)).body.content).toEqual(content);
  }

  let served = await start(options);
  await resize(served, 3);
  await served.put("held", { name: "kept", workId: "kept", state: "held", content });
  for (const round of [1, 2, 3]) {
    await served.put(`r${round}`, "a", "b");
    await served.advance(2_000);
    await served.server.close();
    served = await start(options);
    await expectWhole(served, 4 * round);
  }
  await expect.poll(async () => (await served.get("/metrics")).headers.warning).toMatch(/rows and latencies"$/);
  const saved = (await served.get("/emulator/checkpoint")).body;
  const other = await start({ scenario });
  expect((await other.post("/emulator/checkpoint", saved)).status).toBe(200);
  await expectWhole(other, 12);
  await other.post("/emulator/checkpoint", saved.checkpoint);
  expect((await other.get("/metrics")).headers.warning).toContain("out of the totals");
});

it("opens a stored state whose totals outlast its history", async () => {
  const sample = (name) => readFileSync(`fixtures/server/${name}`, "utf8");
  const state = join(workspace({ state: sample("state.v2.trimmed.jsonl") }).cwd, "state");
  const scenario = { rules: [{ outcomes: [{ duration: 1_000, cost: 0.25 }] }] };
  const { get } = await start({ factory: JSON.parse(sample("factory.json")), scenario, state });
  expect((await get("/metrics")).body.totals.completed_dispatches).toBe(6);
  expect((await get("/metrics/costs")).body.known_cost).toBe("1.5");
});

it("tells a workId that is repeated in a batch from one that is on the board", async () => {
  const { put } = await start();
  const [a, b] = ["a", "b"].map((name) => ({ name, workId: "same" }));
  expect(await put("r", a, b)).toMatchObject({ status: 400, body: { message: expect.stringMatching(/repeated/) } });
  expect([(await put("r", a)).status, (await put("s", b)).status]).toEqual([201, 409]);
});

it("says so, at each restart, while unfinished Work lacks its own sensitive argument", async () => {
  const withSecret = {
    ...factory,
    invocationSignature: { parameters: [{ name: "limit", sensitive: true }] },
    workers: [{ name: "agent", timeout: ["$", "{limit}"].join("") }],
  };
  const options = { factory: withSecret, scenario: { args: { limit: "1h" } }, state: newState() };
  const invoke = async ({ post }) =>
    (await post(`${SESSION}/invocations`, { requestId: "r", args: { limit: "987654ms" }, timeoutMillis: 1 })).body;
  let served = await start(options);
  expect([(await invoke(served)).warnings, served.notices]).toEqual([undefined, []]);
  for (const _ of [1, 2]) {
    await served.server.close();
    served = await start(options);
    expect(served.notices).toEqual([expect.stringMatching(/trace-r.*"limit"/)]);
    expect((await invoke(served)).warnings).toEqual([expect.stringContaining('"limit"')]);
  }
  await served.advance(3_600_000);
  await served.server.close();
  expect(readFileSync(options.state, "utf8")).not.toContain("987654ms");
  expect((await start(options)).notices).toEqual([]);
});

it.each([
  [false, ["large", "small"]],
  [true, [undefined, undefined]],
])("names the model that arguments give, also after a restart (sensitive: %s)", async (sensitive, models) => {
  const argued = {
    ...factory,
    workTypes: factory.workTypes.map((type, index) => (index ? type : { ...type, handlingBehavior: ["DEFAULT"] })),
    workers: factory.workers.map((worker) => ({ ...worker, model: `\${model}` })),
    invocationSignature: { parameters: [{ name: "model", sensitive }] },
  };
  const scenario = { args: { model: "small" }, rules: [{ outcomes: [{ duration: 1_000, cost: 0.25 }] }] };
  const options = { factory: argued, scenario, state: newState() };
  async function expectNamed({ get }) {
    const { body } = await get("/metrics/costs");
    const named = [...new Set(models)].map((model) => model ?? "");
    expect(body.provider_models.map(({ model }) => model)).toEqual(named);
    expect(body.line_items.slice(0, 2).map(({ model }) => model)).toEqual(models);
  }
  const served = await start(options);
  await served.post(`${SESSION}/invocations`, { args: { model: "large" }, timeoutMillis: 1 });
  await served.put("r", "plain");
  await served.advance(5_000);
  await expectNamed(served);
  await served.server.close();
  await expectNamed(await start(options));
});
