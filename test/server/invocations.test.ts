import { describe, expect, it } from "vitest";
import { factory, SESSION, start, until } from "./support";

const PATH = `${SESSION}/invocations`;
const FAST = 1_000_000;
const text = (content, more) => ({ sourceKind: "text", content, ...more });
const reviews = (outcome) => ({ rules: [{ selector: { workstation: "review" }, outcomes: [outcome] }] });

const withSignature = {
  ...factory,
  invocationSignature: {
    parameters: [
      { name: "request", externalName: "to", required: true, bindings: [{ kind: "POSITIONAL", position: 1 }] },
      { name: "tone", choices: ["dry", "warm"] },
      { name: "model", defaultValue: "small" },
    ],
  },
  workers: [{ name: "agent", model: ["$", "{model}"].join("") }],
};

describe("an invocation", () => {
  it("waits for its Work, and gives the last output", async () => {
    const { post, get } = await start({ speed: FAST, scenario: reviews({ output: "Looks good." }) });
    const { status, body } = await post(PATH, text([{ type: "text", text: "Go." }]));
    expect([status, body]).toEqual([
      200,
      {
        requestId: expect.any(String),
        traceId: `trace-${body.requestId}`,
        status: "COMPLETED",
        primaryResult: [{ type: "text", text: "Looks good." }],
      },
    ]);
    expect((await get(`/work?traceId=${body.traceId}`)).body.results).toMatchObject([{ state: { name: "complete" } }]);
  });

  it("takes a generated client's zero values as left out", async () => {
    const { post } = await start({ speed: FAST });
    const withText = await post(PATH, text("Go.", { args: null, requestId: "", timeoutMillis: 0 }));
    const withArgs = await post(PATH, {
      args: {},
      sourceKind: "",
      content: null,
      requestId: null,
      timeoutMillis: null,
    });
    expect([withText.body.status, withArgs.body.status]).toEqual(["COMPLETED", "COMPLETED"]);
  });

  it("fails with its Work", async () => {
    const { post } = await start({ speed: FAST, scenario: reviews({ result: "failed" }) });
    expect((await post(PATH, text("Go."))).body.status).toBe("FAILED");
  });

  it("fails, and says why, when its Work is stuck", async () => {
    const { post } = await start({ speed: FAST, scenario: { capacities: { agents: 0 } } });
    expect((await post(PATH, text("Go."))).body).toMatchObject({
      status: "FAILED",
      errorCode: "INVOCATION_BLOCKED",
      message: expect.stringMatching(/agents/),
    });
  });

  it("takes an explicit result, though a workstation moves it on at once", async () => {
    const [build, review] = factory.workstations;
    const { post } = await start({
      speed: FAST,
      scenario: { rules: [{ selector: { workstation: "build" }, outcomes: [{ output: "Built.", duration: 0 }] }] },
      factory: {
        ...factory,
        workTypes: [
          ...factory.workTypes,
          {
            name: "note",
            states: [
              { name: "done", type: "TERMINAL" },
              { name: "filed", type: "TERMINAL" },
            ],
          },
        ],
        workstations: [
          { ...build, outputs: [...build.outputs, { workType: "note", state: "done" }] },
          review,
          {
            name: "file",
            type: "LOGICAL_MOVE",
            inputs: [{ workType: "note", state: "done" }],
            outputs: [{ workType: "note", state: "filed" }],
          },
        ],
        invocationReturn: { policy: "EXPLICIT", workTypeName: "note", terminalState: "done" },
      },
    });
    expect((await post(PATH, text("Go."))).body).toMatchObject({
      status: "COMPLETED",
      primaryResult: [{ text: "Built." }],
    });
  });

  it("times out while the clock stands, and a repeat of its requestId gets the result", async () => {
    const { post, advance, get } = await start();
    expect((await post(PATH, text("Go.", { requestId: "i", timeoutMillis: 1 }))).body.status).toBe("TIMED_OUT");
    const repeat = post(PATH, text("Go.", { requestId: "i" }));
    await advance(120_000);
    expect((await repeat).body).toMatchObject({ requestId: "i", status: "COMPLETED" });
    expect((await get("/work")).body.results).toHaveLength(1);
  });

  it.each([
    ["a reset", ({ post }) => post("/emulator/reset")],
    ["the run's end", ({ advance }) => advance(1_000)],
    ["the server's closing", ({ server }) => server.close()],
  ])("is canceled by %s", async (_, interrupt) => {
    const served = await start({ scenario: { until: "1s" } });
    const waiting = served.post(PATH, text("Go."));
    await until(async () => expect((await served.get("/status")).body.runtimeStatus).toBe("ACTIVE"));
    await interrupt(served);
    expect((await waiting).body.status).toBe("CANCELED");
  });

  it("checks its arguments by the signature, and gives its Work those that act", async () => {
    const { get, post, history } = await start({ factory: withSignature, speed: FAST });
    const refusal = async (args) => (await post(PATH, { args })).body.message;
    expect(await refusal({ tone: "dry" })).toMatch(/"request" is required/);
    expect(await refusal({ to: [] })).toMatch(/is required/);
    expect(await refusal({ to: null })).toMatch(/found null/);
    expect(await refusal({ to: "x", model: ["small", "large"] })).toMatch(/one value/);
    expect(await refusal({ to: "x", tone: ["dry", "wet"] })).toMatch(/^args\.tone: "wet" is not among/);
    expect(await refusal({ to: "x", tune: "dry" })).toMatch(/Did you mean "tone"/);
    expect(await refusal({ to: {} })).toMatch(/^args\.to: /);
    expect(await history()).toHaveLength(3);

    expect((await post(PATH, { args: { to: "Write it.", model: "large" } })).body.status).toBe("COMPLETED");
    const { checkpoint } = (await get("/emulator/checkpoint")).body;
    expect(checkpoint.state.works[0].args).toEqual({ model: "large" });
    expect(JSON.parse((await history())[3]).payload.works[0].payload).toBe("Write it.");
  });

  it("has its own visit limit, beside another's", async () => {
    const [build, review] = factory.workstations;
    const guards = [{ type: "VISIT_COUNT", workstation: "review", maxVisits: 9, maxVisitsArgument: "rounds" }];
    const giveUp = {
      name: "give-up",
      type: "LOGICAL_MOVE",
      guards,
      inputs: build.inputs,
      outputs: [{ workType: "task", state: "failed" }],
    };
    const { post, get } = await start({
      speed: FAST,
      scenario: reviews({ result: "rejected" }),
      factory: {
        ...factory,
        invocationSignature: { parameters: [{ name: "rounds", defaultValue: "5" }] },
        workstations: [build, { ...review, onRejection: build.inputs }, giveUp],
      },
    });
    const reviewsFor = async (args) => {
      const { traceId } = (await post(PATH, { args })).body;
      const [{ workId }] = (await get(`/work?traceId=${traceId}`)).body.results;
      return (await get(`/work/${workId}`)).body.history.totalVisits.review;
    };
    expect(await Promise.all([{ rounds: 1 }, { rounds: "3" }, {}].map(reviewsFor))).toEqual([1, 3, 5]);
  });

  it("needs a work type that is handled by default", async () => {
    const { post } = await start({
      factory: { ...factory, workTypes: [{ ...factory.workTypes[0], handlingBehavior: [] }] },
    });
    expect(await post(PATH, text("Go."))).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(/DEFAULT/) },
    });
  });
});
