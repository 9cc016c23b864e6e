import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseRoute, REFUSED, SERVED } from "../../src/server/operations";
import { expectHosted } from "./hosted-schema";
import { approvalFactory, batch, client, SESSION, start } from "./support";

const factory = {
  ...approvalFactory,
  workers: [{ name: "agent", type: "AGENT_WORKER", modelProvider: "CLAUDE", model: "small" }],
};
const scenario = {
  rules: [
    { selector: { workstation: "review" }, outcomes: [{ result: "pending" }] },
    { selector: { input: { name: "bad" } }, outcomes: [{ result: "failed", error: "No.", duration: "2s", cost: 0.2 }] },
    { selector: { input: { name: "running" } }, outcomes: [{ duration: "1s", tokens: { input: 1, output: 1 } }] },
    { selector: {}, outcomes: [{ duration: "1s", cost: 0.1, tokens: { input: 50_000, output: 25_000 } }] },
  ],
};

/** One Work waits for a person, one has failed, one is held and one runs. */
async function busy(options) {
  const served = await start({ factory, scenario, ...options });
  await served.put("r", "good", "bad", { name: "held", state: "held" });
  await served.advance(2_000);
  await served.put("s", "running");
  return served;
}

const resize = { requestId: "c", expectedRevision: 0, capacity: 3 };
const approval = async ({ status }) => (await status()).approvals[0].approvalId;
const dispatch = async ({ get }) => (await get(`${SESSION}/dispatches?status=FAILED`)).body.dispatches[0].id;
const CONTROL = { fits: "FactorySessionLifecycleControlResponse", has: { operation: expect.any(String) } };

/** For each operation: what to ask, hosted's name for the answer, and a part of it. */
const CALLS = {
  "GET S/events": {
    headers: { Accept: "application/json" },
    fits: "FactorySessionEventStreamRecovery",
    has: { outcome: "STREAM_READY" },
  },
  "GET S/sync-preflight": { fits: "FactorySessionSyncPreflightResponse", has: { reasonCode: "ok" } },
  "GET /factory-sessions": { fits: "ListFactorySessionsResponse", has: { sessions: [{ isDefault: true }] } },
  "GET S": {
    fits: "FactorySession",
    has: { runtime: { progress: { inFlightCount: 2 }, pendingHumanApprovals: [{}] } },
  },
  "DELETE S": { status: 409, fits: "ErrorResponse", has: { family: "CONFLICT" } },
  "POST S/work": { body: { workTypeName: "task" }, status: 201, fits: "SubmitWorkResponse", has: { accepted: true } },
  "PUT S/work-requests/{id}": {
    id: "t",
    body: batch("t", "a"),
    status: 201,
    fits: "UpsertWorkRequestResponse",
    has: { requestId: "t" },
  },
  "GET S/work": { fits: "ListWorkResponse", has: { results: expect.any(Array) } },
  "GET S/work/{id}": { id: "batch-s-running", fits: "WorkRead", has: { name: "running" } },
  "POST S/work/{id}/move": {
    id: "batch-r-held",
    body: { stateName: "failed" },
    fits: "WorkRead",
    has: { state: { type: "FAILED" } },
  },
  "POST S/invocations": {
    body: { args: {}, timeoutMillis: 1 },
    fits: "InvocationResponse",
    has: { status: "TIMED_OUT" },
  },
  "GET S/status": { fits: "StatusResponse", has: { totalTokens: 2 } },
  "GET S/result": { fits: "FactorySessionLiveResult", has: { status: "ACTIVE" } },
  "GET S/approvals": { fits: "ListHumanApprovalsResponse", has: { approvals: [{ workIds: ["batch-r-good"] }] } },
  "GET S/approvals/{id}": {
    id: approval,
    fits: "HumanApproval",
    has: { description: "Sign it off.", eventId: expect.any(String) },
  },
  "POST S/pause": CONTROL,
  "POST S/resume": CONTROL,
  "POST S/cancel": CONTROL,
  "POST S/terminate": CONTROL,
  "POST /shutdown": { status: 202, fits: "ShutdownAcceptedResponse", has: { status: "accepted" } },
  "GET S/factory": { fits: "Factory", has: { version: { logical: "1" } } },
  "GET /factory/~current": { fits: "Factory", has: { name: "workshop" } },
  "PUT S/factory": { isIdle: true, body: { factory }, fits: "Factory", has: { version: { logical: "2" } } },
  "POST /factory": { isIdle: true, body: factory, status: 201, fits: "Factory", has: { name: "workshop" } },
  "POST S/resources/{id}/capacity": {
    id: "agents",
    body: resize,
    fits: "FactorySessionResourceCapacityResponse",
    has: { outcome: "APPLIED" },
  },
  "POST /factory-validations": {
    body: { ...factory, workers: [], wokers: [] },
    fits: "FactoryValidationResult",
    has: {
      targets: [
        { severity: "error", subject: { type: "WORKSTATION", id: "build", location: "REFERENCE" } },
        { severity: "warning", subject: { type: "FACTORY", id: "workshop" } },
      ],
    },
  },
  "GET S/dispatches": {
    fits: "ListFactorySessionDispatchesResponse",
    has: { dispatches: ["COMPLETED", "FAILED", "RUNNING", "RUNNING"].map((status) => ({ status })) },
  },
  "GET S/dispatches/{id}": {
    id: dispatch,
    fits: "FactoryDispatch",
    has: { relatedWorkIds: ["batch-r-bad"], failureDetail: { message: "No." }, model: "small" },
  },
  "GET /metrics": {
    fits: "MetricsReport",
    has: {
      totals: {
        input_tokens: 50_000,
        completed_dispatches: 2,
        failures_by_reason: { unknown: 1 },
        dispatch_latency: { p50: 1_000, p95: 2_000 },
      },
    },
  },
  "GET /metrics/costs": {
    fits: "CostsReport",
    has: { status: "PRICED", known_cost: "0.3", work_items: [{ known_cost: "0.2" }, { known_cost: "0.1" }] },
  },
  "GET /models": { has: { results: [] } },
  "GET /packaged-factories": { has: { factories: [] } },
  "GET S/worker-sessions": { has: { sessions: [] } },
  "GET S/artifacts": { has: { artifacts: [] } },
};

function requestOf(route, id = "x", session = "~default") {
  const { method, path } = parseRoute(route);
  const filled = path.replace(":session", session).replace(/:\w+/, id);
  return [method, filled];
}

const routesOf = (operations) => operations.flatMap((operation) => [operation, ...SERVED[operation]]);
const hosted = Object.keys(SERVED).filter((operation) => !operation.includes("/emulator/"));
const refused = Object.values(REFUSED).flat();
const everyRoute = [...routesOf(Object.keys(SERVED)), ...refused];

describe("the table of operations", () => {
  it.each(hosted)("serves %s in hosted's shape", async (operation) => {
    const { id, body, headers, isIdle, status = 200, fits, has } = CALLS[operation];
    const served = isIdle ? await start({ factory, scenario }) : await busy();
    const answer = await served.send(
      ...requestOf(operation, typeof id === "function" ? await id(served) : id),
      body,
      headers,
    );
    expect([answer.status, answer.body]).toMatchObject([status, has]);
    if (fits) expectHosted(fits, answer.body);
    if (status === 202) await served.server.closed;
  });

  it("serves the other routes of an operation too", async () => {
    const { send } = await busy({ speed: 1e-9 });
    for (const operation of hosted.filter((one) => one !== "GET S/events")) {
      const { id, body, status = 200 } = CALLS[operation];
      for (const route of SERVED[operation])
        expect((await send(...requestOf(route, id), body)).status, route).toBe(status);
    }
  });

  it("refuses the rest, and says why", async () => {
    const { send } = await start();
    for (const [reason, routes] of Object.entries(REFUSED)) {
      for (const route of routes) {
        const { status, body } = await send(...requestOf(route));
        expect([status, body.code, body.message], route).toEqual([
          501,
          "INTERNAL_ERROR",
          expect.stringMatching(`not emulated.*${reason}`),
        ]);
        expectHosted("ErrorResponse", body);
      }
    }
  });

  it("refuses only what hosted has under worker-sessions", async () => {
    const { get } = await start();
    const paths = ["x/made-up", "x/events/more", "detail"].flatMap((end) =>
      ["", SESSION].map((root) => `${root}/worker-sessions/${end}`),
    );
    const answers = await Promise.all(paths.map((path) => get(path)));
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404, 501, 501]);
  });

  it("has no other session", async () => {
    const { send } = await start();
    for (const route of everyRoute.filter((one) => / S(?!\/sync)/.test(one))) {
      expect((await send(...requestOf(route, "x", "other"))).status, route).toBe(404);
    }
  });

  it("is all behind the token, Host, Origin and the rate limit", async () => {
    const { url, get } = await start({ token: "t", serverLimits: { maxRequestsPerMinute: 1 } });
    await get("/status");
    const bearer = { Authorization: "Bearer t" };
    const strangers = [
      [401, {}],
      [403, { ...bearer, Host: "other.invalid" }],
      [403, { ...bearer, Origin: "http://other.invalid" }],
      [429, bearer],
    ];
    for (const [status, headers] of strangers) {
      const { send } = client(url, headers);
      for (const route of everyRoute) expect((await send(...requestOf(route))).status, route).toBe(status);
    }
  });

  it("is the one in the docs", () => {
    const rows = readFileSync("docs/serve.md", "utf8").match(/^\| `[A-Z]+ [S/].*?\|/gm);
    const documented = rows.flatMap((cell) => cell.match(/(?<=`)[A-Z]+ [^`]+/g));
    expect(documented.toSorted()).toEqual(everyRoute.toSorted());
  });
});

describe("metrics", () => {
  it("never write an unknown cost as 0", async () => {
    const { get, advance } = await busy();
    await advance(1_000);
    const { body } = await get("/metrics/costs?session_id=~default");
    expect(body).toMatchObject({
      status: "PARTIAL",
      known_cost: "0.3",
      unpriced_pairs: [{ model: "small", dispatch_count: 1 }],
    });
    expect(body.work_items.map(({ known_cost }) => known_cost)).toEqual(["0.2", "0.1", null]);
    expectHosted("CostsReport", body);
    expect((await get("/metrics?session_id=other")).status).toBe(404);
  });

  it("say when the history no longer holds every dispatch", async () => {
    const { get, open } = await busy({ serverLimits: { maxHistoryEvents: 3 } });
    await expect.poll(async () => (await get("/metrics")).body.totals.dispatch_latency.samples).toBe(0);
    const first = (await open()).headers["x-emulator-first-sequence"];
    expect((await get("/metrics")).headers.warning).toContain(`before event ${first}`);
  });
});
