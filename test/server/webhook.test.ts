import { createHmac } from "node:crypto";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { workspace } from "../cli/command";
import { receiver } from "./receiver";
import { start, until } from "./support";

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
    await put("r", ...Array.from({ length: 52 }, (_, index) => `é${index}`));
    await advance(1e9);
    expect(await settled()).toMatchObject({
      delivered: 212,
      failed: 0,
      deliveries: { length: 200, 199: { sequence: 211 } },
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
    expect(sequencesOf(received)).toEqual([0, 0, 0, 1, 1, 1, 2, 3, 4]);
    expect(received.filter(({ path }) => path !== "/hook")).toEqual([]);
    expect(deliveries.map(({ outcome, attempts, status }) => `${outcome} ${attempts} ${status}`)).toEqual([
      "delivered 3 200",
      "failed 3 500",
      "failed 1 400",
      "failed 1 307",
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
    const { put, settled } = await startHooked(url);
    await settled();
    close();
    await put("r", "a");
    expect(await settled()).toMatchObject({ delivered: 3, failed: 2, deliveries: { 4: { error: "ECONNREFUSED" } } });
  });

  it("stalls nothing while its receiver hangs, and goes on with the new run after a reset", async () => {
    const { url, received } = await receiver((index) => (index === 0 ? undefined : 200));
    const { put, advance, history, log, settled, post } = await startHooked(url, { timeoutMs: 3_600_000 });
    await until(() => expect(received).toHaveLength(1));
    await put("r", "a");
    await advance(120_000);
    expect([(await history()).length, (await log()).pending]).toEqual([8, 8]);
    await post("/emulator/reset");
    expect(await settled()).toMatchObject({ skipped: 8, delivered: 3 });
    expect(sequencesOf(received)).toEqual([0, 0, 1, 2]);
  });

  it("logs the events that left the history before their turn", async () => {
    let isUp = false;
    const { url, received } = await receiver(() => (isUp ? 200 : 503));
    const patient = { retryDelaysMs: Array(100_000).fill(5) };
    const { put, advance, settled, open } = await startHooked(url, patient, { serverLimits: { maxHistoryEvents: 2 } });
    await put("r", "a");
    await advance(120_000);
    await until(async () => expect((await open()).headers["x-emulator-first-sequence"]).toBe("6"));
    isUp = true;
    expect(await settled()).toMatchObject({ delivered: 5, skipped: 3 });
    expect([...new Set(sequencesOf(received))]).toEqual([0, 1, 2, 6, 7]);
  });

  it("goes on after a restart with the first event that was not delivered", async () => {
    const { url, received } = await receiver((index) => (index === 3 ? undefined : 200));
    const state = join(workspace().cwd, "state.jsonl");
    const first = await startHooked(url, {}, { state });
    await first.put("r", "a");
    await until(() => expect(received).toHaveLength(4));
    await first.server.close();
    await (await startHooked(url, {}, { state })).settled();
    expect(sequencesOf(received)).toEqual([0, 1, 2, 3, 3, 4]);
  });
});
