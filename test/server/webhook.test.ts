import { createHmac } from "node:crypto";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { workspace } from "../cli/command";
import { receiver } from "./receiver";
import { factory, start, until } from "./support";

const secret = "shared secret";
const sequencesOf = (received) => received.map(({ body }) => JSON.parse(body).context.sequence);

async function startHooked(url, webhook = {}, options = {}) {
  const served = await start({ webhook: { url, secret, retryDelaysMs: [0, 0], ...webhook }, ...options });
  const log = async () => (await served.get("/emulator/webhook")).body;
  const settled = () => until(async () => expect((await log()).pending).toBe(0)).then(log);
  return { ...served, log, settled };
}

describe("a webhook", () => {
  it("posts each event in order, signed, and keeps a bounded log", async () => {
    const { url, received } = await receiver();
    const { put, advance, history, settled, status } = await startHooked(url);
    await put("r", ...Array.from({ length: 17 }, (_, index) => `é${index}`));
    await advance(1e9);
    expect(await settled()).toMatchObject({
      delivered: 208,
      failed: 0,
      deliveries: { length: 200, 199: { sequence: 207 } },
    });
    expect(received.map(({ body }) => body)).toEqual(await history());
    const { generation } = await status();
    for (const [sequence, { body, headers }] of received.entries()) {
      expect(headers["x-emulator-signature"]).toBe(`sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);
      expect(headers["x-emulator-delivery"]).toBe(`${generation}/${sequence}`);
    }
  });

  it("retries a bounded number of times, and neither a refusal nor a redirect", async () => {
    const { url, received } = await receiver((index) => [503, 429, 200, 500, 500, 500, 400, 307][index] ?? 200);
    const { put, settled } = await startHooked(url);
    await put("r", "a");
    const { deliveries } = await settled();
    expect(sequencesOf(received)).toEqual([0, 0, 0, 1, 1, 1, 2, 3, 4, 5]);
    expect(received.filter(({ path }) => path !== "/hook")).toEqual([]);
    expect(deliveries.map(({ outcome, attempts, status }) => `${outcome} ${attempts} ${status}`)).toEqual([
      "delivered 3 200",
      "failed 3 500",
      "failed 1 400",
      "failed 1 307",
      "delivered 1 200",
      "delivered 1 200",
    ]);
  });

  it("gives up on an attempt at its timeout", async () => {
    const { url } = await receiver(() => undefined);
    const { settled } = await startHooked(url, { timeoutMs: 20, retryDelaysMs: [0] });
    expect(await settled()).toMatchObject({ failed: 3, deliveries: { 0: { attempts: 2, error: "timeout" } } });
  });

  it("logs a receiver that has gone", async () => {
    const { url, close } = await receiver();
    const { put, settled, notices, server } = await startHooked(`${url}?key=hidden`);
    await settled();
    close();
    await put("r", "a");
    expect(await settled()).toMatchObject({ delivered: 3, failed: 3, deliveries: { 4: { error: "ECONNREFUSED" } } });
    await server.close();
    const said = notices.map((line) => line.replace(`The webhook at ${new URL(url).host} `, "").split(":")[0]);
    expect(said).toEqual(["failed", "gave up an event", "gave up 2 events"]);
  });

  it("stalls nothing while its receiver hangs, and goes on with the new run after a reset", async () => {
    const { url, received } = await receiver((index) => (index === 0 ? undefined : 200));
    const { put, advance, history, log, settled, post } = await startHooked(url, { timeoutMs: 3_600_000 });
    await until(() => expect(received).toHaveLength(1));
    await put("r", "a");
    await advance(120_000);
    expect([(await history()).length, (await log()).pending]).toEqual([16, 16]);
    await post("/emulator/reset");
    expect(await settled()).toMatchObject({ skipped: 16, delivered: 3 });
    expect(sequencesOf(received)).toEqual([0, 0, 1, 2]);
  });

  it("logs the events that left the history before their turn", async () => {
    let isUp = false;
    const { url, received } = await receiver(() => (isUp ? 200 : 503));
    const patient = { retryDelaysMs: Array(100_000).fill(5) };
    const { put, advance, settled, open } = await startHooked(url, patient, { serverLimits: { maxHistoryEvents: 2 } });
    await put("r", "a");
    await advance(120_000);
    await until(async () => expect((await open()).headers["x-emulator-first-sequence"]).toBe("14"));
    isUp = true;
    expect(await settled()).toMatchObject({ delivered: 5, skipped: 11 });
    expect([...new Set(sequencesOf(received))]).toEqual([0, 1, 2, 14, 15]);
  });

  it("goes on after a restart with the first event that was not delivered", async () => {
    const { url, received } = await receiver((index) => (index === 3 ? undefined : 200));
    const state = join(workspace().cwd, "state.jsonl");
    const first = await startHooked(url, {}, { state });
    await first.put("r", "a");
    await until(() => expect(received).toHaveLength(4));
    await first.server.close();
    await (await startHooked(url, {}, { state })).settled();
    expect(sequencesOf(received)).toEqual([0, 1, 2, 3, 3, 4, 5]);
  });
});

describe("a Factory's webhook", () => {
  const env = { INFINITE_YOU_SECRET_SECRETS_OPS_HOOK: secret };
  const allowed = { env, allowWebhookHosts: ["127.0.0.1"] };
  const scenario = { rules: [{ selector: { input: { name: "bad" } }, outcomes: [{ result: "failed" }] }] };
  const hooked = (url, more) => {
    const filter = { eventTypes: ["DISPATCH_RESPONSE", "WORK_REQUEST"] };
    const hook = { name: "ops", enabled: true, url, signingSecretRef: "secrets/ops-hook", filter, ...more };
    return { factory: { ...factory, webhooks: [hook] }, scenario };
  };
  async function play(options, requestId = "r") {
    const served = await start(options);
    await served.put(requestId, "good", "bad");
    await served.advance(120_000);
    return served;
  }

  it.each([
    [{ env }, {}, 'to turn it on, give --allow-webhook-host "127.0.0.1"'],
    [{ env, allowWebhookHosts: ["localhost"] }, {}, 'to turn it on, give --allow-webhook-host "127.0.0.1"'],
    [{ ...allowed, env: {} }, {}, "to turn it on, set INFINITE_YOU_SECRET_SECRETS_OPS_HOOK"],
    [allowed, { deliveryPolicy: { maxAttempts: 0 } }, "deliveryPolicy.maxAttempts must be at least 1"],
    [allowed, { enabled: false }, undefined],
    [allowed, { filter: { eventTypes: ["DISPATCH_RESPONSE"], dispatchStatuses: ["INTERRUPTED"] } }, undefined],
  ])("is not called under %j with %j", async (options, more, why) => {
    const { url, received } = await receiver();
    const { server, notices } = await play({ ...hooked(url, more), ...options });
    await server.close();
    expect([received, notices]).toEqual([[], why ? [`The webhook "ops" is off: ${why}.`] : []]);
  });

  it("gets the failed responses, signed, and is waited for as it asks, up to the longest backoff", async () => {
    const { url, received } = await receiver((index) => (index === 0 ? [429, { "Retry-After": "3600" }] : 204));
    const deliveryPolicy = { initialBackoff: "1ms", maxBackoff: "150ms" };
    const withSecrets = `${url.replace("//", "//me:p%40ss@")}?key=hidden`;
    const { history, notices } = await play({ ...hooked(withSecrets, { deliveryPolicy }), ...allowed });
    await until(() => expect(received).toHaveLength(2));
    const failure = (await history()).find((text) => /"DISPATCH_RESPONSE".*"outcome":"FAILED"/.test(text));
    for (const { path, body, headers } of received) {
      const signed = `${headers["x-factory-webhook-timestamp"]}.${failure}`;
      expect([path, body]).toEqual(["/hook?key=hidden", failure]);
      expect(headers).toMatchObject({
        authorization: `Basic ${btoa("me:p@ss")}`,
        "x-factory-event-id": JSON.parse(failure).id,
        "x-factory-webhook-signature": `v1=${createHmac("sha256", secret).update(signed).digest("hex")}`,
      });
    }
    expect(received[1].atMs - received[0].atMs).toBeGreaterThan(140);
    expect(notices).toEqual([`The webhook "ops" at ${new URL(url).host} failed: status 429.`]);
  });

  it("goes on after a restart, and is owed nothing from before it was on", async () => {
    const { url, received } = await receiver((index) => (index === 0 ? 503 : 204));
    const options = { ...hooked(url), state: join(workspace().cwd, "state.jsonl") };
    await (await play(options, "early")).server.close();
    const { server, notices } = await play({ ...options, ...allowed }, "late");
    await until(() => expect(notices).toHaveLength(1));
    await server.close();
    await (await start({ ...options, ...allowed })).server.close();
    expect(received.map(({ body }) => JSON.parse(body).context.workIds)).toEqual([
      ["batch-late-bad"],
      ["batch-late-bad"],
    ]);
  });
});
