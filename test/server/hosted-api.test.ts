import { describe, expect, it } from "vitest";
import { parseFactory } from "../../src";
import { expectHosted } from "./hosted-schema";
import { batch, factory, SESSION, start } from "./support";

const inState = (state, ...names) => names.map((name) => ({ name, state }));
const namesIn = ({ body }) => body.results.map(({ name }) => name);

describe.each(["", SESSION])("under %j", (root) => {
  it("submits one Work, and gives it back", async () => {
    const { post, get, put } = await start();
    await put("base", { name: "base", state: "held" });
    const content = [{ type: "text", text: "Do it." }];
    const relations = [{ type: "DEPENDS_ON", targetWorkId: "batch-base-base" }];
    const { status, body } = await post(`${root}/work`, {
      workTypeName: "task",
      name: "one",
      content,
      tags: { a: "b" },
      traceId: "t",
      relations,
    });
    expect([status, body]).toMatchObject([201, { traceId: "t", accepted: true, name: "one", workTypeName: "task" }]);
    expect((await get(`/factory-sessions/${body.sessionId}/status`)).status).toBe(200);
    expect((await get(`${root}/work/${body.workId}`)).body).toMatchObject({
      workId: body.workId,
      requestId: body.requestId,
      state: { name: "new", type: "INITIAL" },
      content,
      tags: { a: "b" },
      relations: [{ ...relations[0], sourceWorkName: "one", targetWorkName: "base", requiredState: "complete" }],
    });
    expect(await get(`${root}/work/nothing`)).toMatchObject({
      status: 404,
      body: { family: "NOT_FOUND", code: "NOT_FOUND" },
    });
  });

  it("admits a batch once, and repeats its receipt", async () => {
    const { send, advance, history } = await start();
    const request = () => send("PUT", `${root}/work-requests/a%2Fb`, batch("a/b", "x", { name: "y", workId: "why" }));
    const first = await request();
    await advance(600_000);
    const before = await history();
    const works = [
      { name: "x", workTypeName: "task", workId: "batch-a/b-x" },
      { name: "y", workTypeName: "task", workId: "why" },
    ];
    expect([first.status, first.body]).toEqual([201, { requestId: "a/b", traceId: "trace-a/b", works }]);
    expect(await request()).toMatchObject({ status: 201, body: first.body });
    expect(await history()).toEqual(before);
    expect((await send("GET", `${root}/work/batch-a%2Fb-x`)).body.name).toBe("x");
  });

  it("gives the status, and pauses and resumes", async () => {
    const { get, post, put, status } = await start({ speed: 0.001 });
    expect((await get(`${root}/status`)).body).toMatchObject({ factoryState: "RUNNING", runtimeStatus: "IDLE" });
    await put("r", "a", "b", "c", ...inState("held", "d"), ...inState("complete", "e", "f"), ...inState("failed", "g"));
    expect((await post(`${root}/pause`)).body).toMatchObject({ outcome: "ACCEPTED", status: "PAUSED" });
    expect((await post(`${root}/pause`)).body.outcome).toBe("NO_OP");
    expect((await get(`${root}/status`)).body).toEqual({
      factoryState: "PAUSED",
      lifecycleControlStatus: "PAUSED",
      runtimeStatus: "ACTIVE",
      totalTokens: 5,
      categories: { initial: 1, processing: 1, terminal: 2, failed: 1 },
      resources: [{ name: "agents", available: 0, total: 2 }],
    });
    await post(`${root}/resume`);
    expect(await status()).toMatchObject({ paused: false, speed: 0.001 });
  });
});

describe("submissions", () => {
  it("names Work that has no name, and takes snake_case", async () => {
    const { post, send } = await start();
    const answers = [
      await post("/work", { workTypeName: "task" }),
      await post("/work", { work_type_name: "task", name: null }),
    ];
    expect(new Set(answers.map(({ body }) => body.name)).size).toBe(2);
    const old = { request_id: "r", type: "FACTORY_REQUEST_BATCH", works: [{ name: "a", work_type_name: "task" }] };
    expect((await send("PUT", "/work-requests/r", old)).status).toBe(201);
  });

  it("names the field at fault as the client wrote it", async () => {
    const { post, send } = await start();
    expect((await post("/work", { workTypeName: "tusk" })).body).toEqual({
      message: 'workTypeName: The work type "tusk" is not declared. Did you mean "task"?',
      family: "BAD_REQUEST",
      code: "BAD_REQUEST",
    });
    const { body } = await send("PUT", "/work-requests/r", batch("r", "a", { name: "b", state: "lost" }));
    expect(body.message).toMatch(/^works\[1\]\.state: /);
    expect((await send("PUT", "/work-requests/r", batch("s", "a"))).body.message).toMatch(/^requestId: /);
  });

  it("takes text items as content, and no staged file", async () => {
    const { post, get } = await start();
    const submit = (fields) => post(`${SESSION}/work`, { workTypeName: "task", ...fields });
    const items = [{ type: "text", text: "a" }];
    expect((await get(`/work/${(await submit({ items })).body.workId}`)).body.content).toEqual(items);
    expect((await submit({ items: [] })).status).toBe(201);
    for (const wrong of [
      { items, payload: "" },
      { items, content: items },
      { items: "a" },
      { items: [{ type: "image" }] },
    ]) {
      expect((await submit(wrong)).body.message).toMatch(/^items/);
    }
  });

  it("limits a payload under a session, and refuses a workId in use", async () => {
    const { post, send, put } = await start();
    const work = (bytes) => ({ name: "a", workTypeName: "task", payload: "é".repeat(bytes / 2 - 1) });
    expect((await post(`${SESSION}/work`, work(65_536))).status).toBe(201);
    expect((await post(`${SESSION}/work`, work(65_538))).status).toBe(400);
    expect((await send("PUT", `${SESSION}/work-requests/r`, batch("r", work(65_538)))).status).toBe(400);
    expect((await put("r", { ...work(65_538), workId: "w" })).status).toBe(201);
    expect((await put("s", { name: "b", workId: "w" })).status).toBe(409);
  });

  it("repeats the receipt of a batch that the scenario submitted", async () => {
    const { put } = await start({ scenario: { initialSubmissions: [batch("seeded", "a")] } });
    expect((await put("seeded", "other")).body.works).toMatchObject([{ name: "a" }]);
  });
});

describe("the Factory and one Work", () => {
  it("gives the definition at both routes", async () => {
    const { get } = await start();
    for (const path of ["/factory/~current", "/factory/%7Ecurrent"]) {
      expect((await get(path)).body).toEqual(parseFactory(factory));
    }
    const version = { logical: "1", physical: (await get(SESSION)).body.runtime.lifecycle.startedAt };
    expect((await get(`${SESSION}/factory`)).body).toEqual({ ...parseFactory(factory), version });
  });

  it("adds the older token's fields at the root", async () => {
    const { get, put, advance } = await start({ scenario: { startAt: "2030-01-01T00:00:00Z" } });
    await advance(1_000);
    await put("r", "a");
    await advance(120_000);
    expect((await get("/work/batch-r-a")).body).toMatchObject({
      id: "batch-r-a",
      placeId: "task:complete",
      workType: "task",
      createdAt: "2030-01-01T00:00:01.000Z",
      enteredAt: "2030-01-01T00:02:01.000Z",
      history: { totalVisits: { build: 1, review: 1 } },
    });
    expect((await get(`${SESSION}/work/batch-r-a`)).body).not.toHaveProperty("placeId");
  });
});

describe("the list of Work", () => {
  async function board() {
    const served = await start();
    await served.put(
      "r",
      "run1",
      "run2",
      "Queued",
      ...inState("complete", "done", "again"),
      ...inState("failed", "bad"),
    );
    await served.put("s", ...inState("held", "held", "again"));
    return served;
  }

  it.each([
    ["", ["Queued", "run1", "run2", "again", "held", "bad", "done"]],
    ["includeSuperseded=true", ["Queued", "run1", "run2", "again", "held", "bad", "again", "done"]],
    ["sortBy=state.type", ["bad", "Queued", "run1", "run2", "again", "held", "done"]],
    ["state.name=held", ["again", "held"]],
    ["state.type=FAILED", ["bad"]],
    ["state.type=PROCESSING&state.name=new", ["run1", "run2"]],
    ["name=qUEU", ["Queued"]],
    ["workTypeName=other", []],
    ["workTypeName=task&traceId=trace-s", ["again", "held"]],
    ["terminal=true", ["bad", "done"]],
    ["nonTerminal=true&terminal=false&name=", ["Queued", "run1", "run2", "again", "held"]],
    ["nextToken=bm90aGluZw==", []],
  ])("answers ?%s", async (search, expected) => {
    const { get } = await board();
    expect(namesIn(await get(`${SESSION}/work?${search}`))).toEqual(expected);
  });

  it("counts before paging, and lists running Work only under a session", async () => {
    const { get } = await board();
    const { counts, results } = (await get(`${SESSION}/work?counts=true&maxResults=1`)).body;
    expect([counts, results]).toMatchObject([{ total: 7 }, [{ confirmationState: "CONFIRMED" }]]);
    expect(namesIn(await get("/work?name=run"))).toEqual([]);
  });

  it("hides nothing at the root, and says what is superseded", async () => {
    const { get } = await board();
    const { body } = await get("/work?name=again");
    expect(body.results.map(({ supersededBy }) => supersededBy)).toEqual([undefined, "batch-s-again"]);
  });

  it("pages by token and by Link, keeping the filter", async () => {
    const { get, put, url } = await start();
    const names = Array.from({ length: 120 }, (_, index) => `é>${index}`);
    await put("r", ...inState("held", ...names), ...inState("failed", "other"));
    const pages = [];
    for (let path = "/work?state.name=held&maxResults=0"; path; ) {
      const { body, headers } = await get(path);
      pages.push(body);
      path = /^<(.*)>; rel="next"$/.exec(headers.link ?? "")?.[1].replace(url, "");
    }
    expect(pages.flatMap((body) => namesIn({ body }))).toEqual(names.toSorted());
    const tokenOf = (page) => Buffer.from(page.results.at(-1).workId).toString("base64");
    expect(pages.map(({ paginationContext }) => paginationContext)).toEqual([
      { maxResults: 50, nextToken: tokenOf(pages[0]) },
      { maxResults: 50, nextToken: tokenOf(pages[1]) },
      { maxResults: 50 },
    ]);
    expect((await get("/work?state.name=held&maxResults=120")).headers).not.toHaveProperty("link");
  });

  it.each(["maxResults=many", "state.type=DONE", "sortBy=name", "terminal=1", "terminal=true&nonTerminal=true"])(
    "refuses ?%s",
    async (search) => {
      const { get } = await start();
      expect((await get(`/work?${search}`)).status).toBe(400);
    },
  );
});

describe("a move", () => {
  it("gives the Work, and applies a requestId once", async () => {
    const { post, put } = await start();
    await put("r", "running", { name: "a", state: "held" });
    const move = (id, body) => post(`${SESSION}/work/${id}/move`, body);
    expect((await move("batch-r-a", { stateName: "lost", requestId: "m" })).status).toBe(400);
    expect((await move("nothing", { stateName: "new", requestId: "m" })).status).toBe(404);
    expect((await move("batch-r-running", { stateName: "held", requestId: "m" })).body.family).toBe("CONFLICT");
    expect(await move("batch-r-a", { stateName: "failed", requestId: "m" })).toMatchObject({
      status: 200,
      body: { name: "a", state: { name: "failed", type: "FAILED" } },
    });
    expect(await move("batch-r-a", { stateName: "held", requestId: "m" })).toMatchObject({
      status: 409,
      body: { family: "CONFLICT", code: "MOVE_WORK_REQUEST_ALREADY_APPLIED" },
    });
  });
});

describe("unknown fields", () => {
  const warning = (paths) => `299 - "ignored unknown request fields at ${paths}"`;
  const work = { workTypeName: "task" };

  it("are dropped at any depth, and named in a warning", async () => {
    const { send, history } = await start();
    const content = [{ type: "JSON", json: { data: 1 }, size: "unseen" }];
    const item = { name: "a", color: "unseen", content, tags: { free: "key" }, state: { name: "new", x: "unseen" } };
    const { status, headers } = await send("PUT", "/work-requests/r", { ...batch("r", item), extra: "unseen" });
    expect([status, headers.warning]).toEqual([
      201,
      warning("$.extra, $.works[0].color, $.works[0].content[0].size, $.works[0].state.x"),
    ]);
    expect((await history()).join()).not.toContain("unseen");
  });

  it("are escaped and cut short, and only a success tells of them", async () => {
    const { post } = await start();
    const odd = await post("/work", '{"workTypeName":"task","__proto__":1,"a\\"\\né":1}');
    expect(odd.headers.warning).toBe(warning(String.raw`$.__proto__, $[\"a\\\"\\n\\u00e9\"]`));
    const many = Object.fromEntries(Array.from({ length: 5_000 }, (_, index) => [`k${index}`, 1]));
    expect((await post("/work", { ...work, ...many })).headers.warning).toMatch(/^.{1900,2100} \d+ more"$/);
    expect((await post("/work", { ...work, payload: { any: 1 } })).headers).not.toHaveProperty("warning");
    for (const wrong of [{ name: 7 }, { work_type_id: "task" }, { target_state: "new" }]) {
      const { status, headers } = await post("/work", { ...work, extra: 1, ...wrong });
      expect([status, headers.warning]).toEqual([400, undefined]);
    }
  });
});

describe("routes that do not exist", () => {
  it("get hosted's error shape", async () => {
    const { get, send } = await start();
    expect(await get("/nothing")).toMatchObject({ status: 404, body: { code: "NOT_FOUND" } });
    expect(await get("/factory-sessions/other/work")).toMatchObject({ status: 404, body: { code: "NOT_FOUND" } });
    expect(await send("DELETE", `${SESSION}/status`)).toMatchObject({
      status: 405,
      headers: { allow: "GET, HEAD" },
      body: { code: "METHOD_NOT_ALLOWED" },
    });
  });
});

describe("one Work", () => {
  it("takes the blanks that a form or a generated client sends as left out", async () => {
    const { post } = await start();
    const blanks = { name: "", requestId: "", traceId: "", tags: null, content: null, relations: null };
    const { status, body } = await post("/work", { workTypeName: "task", ...blanks });
    expect([status, body.name]).toEqual([201, "work-3"]);
  });

  it.each(["1e999", '{"a":[-1e999]}'])("is refused with the payload %s, which could not be stored", async (payload) => {
    const { post, history } = await start();
    const { status, body } = await post("/work", `{"workTypeName":"task","payload":${payload}}`);
    expect([status, body.message]).toEqual([400, expect.stringContaining("number that is too large")]);
    expect(await history()).toHaveLength(3);
  });

  it("is admitted once under its requestId", async () => {
    const { post, get } = await start();
    const submit = (requestId) => post("/work", { workTypeName: "task", state: "held", requestId });
    const first = await submit("once");
    expect([first.status, first.body.requestId]).toEqual([201, "once"]);
    expect(await submit("once")).toMatchObject({ status: 201, body: first.body });
    expect((await submit(5)).body.message).toBe("requestId: Must be text.");
    expect(namesIn(await get("/work"))).toEqual([first.body.name]);
  });
});

it("writes a logical move as a request and its response, under a scenario v1 too", async () => {
  const [build, { inputs, outputs }] = factory.workstations;
  const moving = { ...factory, workstations: [build, { name: "move", type: "LOGICAL_MOVE", inputs, outputs }] };
  const unmatched = { behavior: "outcome", outcome: { result: "accepted", durationMs: 1_000 } };
  const v1 = {
    schemaVersion: "factory-emulator-scenario/v1",
    id: "old",
    factory: { name: factory.name },
    seed: "1",
    startAt: "2026-01-01T00:00:00.000Z",
    rules: [],
    unmatched,
  };
  for (const scenario of [undefined, v1]) {
    const { put, advance, history } = await start({ factory: moving, scenario });
    await put("r", "a", "b", "c");
    await advance(600_000);
    const events = (await history()).map((text) => JSON.parse(text));
    for (const event of events) expectHosted("event", event);
    const ofType = (wanted) => events.filter(({ type }) => type === wanted);
    const moves = ofType("DISPATCH_RESPONSE").filter(({ payload }) => payload.transitionId === "move");
    expect(
      moves.map(({ payload }) => [payload.outcome, payload.durationMillis, payload.outputWork[0].state.name]),
    ).toEqual(Array(3).fill(["ACCEPTED", 0, "complete"]));
    for (const {
      context: { sequence, dispatchId, tick, eventTime, workIds },
    } of moves) {
      expect(events[sequence - 1]).toMatchObject({
        type: "DISPATCH_REQUEST",
        context: { dispatchId, tick, eventTime, workIds },
      });
    }
    expect(new Set(ofType("DISPATCH_REQUEST").flatMap(({ context }) => context.dispatchId ?? [])).size).toBe(6);
    const claims = (type, field) => ofType(type).flatMap(({ payload }) => payload[field] ?? []).length;
    expect([claims("DISPATCH_REQUEST", "resources"), claims("DISPATCH_RESPONSE", "outputResources")]).toEqual([3, 3]);
  }
});
