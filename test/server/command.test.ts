import { createHmac } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pageHint } from "../../src/cli/commands/serve";
import { workspace } from "../cli/command";
import { receiver } from "./receiver";
import { batch, client, drawnScenario, emulated, factory, start, startCommand, until } from "./support";

const FILES = { "factory.json": factory, "scenario.json": drawnScenario };

describe("factory-emulator serve", () => {
  it("prints its URL, makes up no Work, streams emulate()'s bytes, and ends well on a signal", async () => {
    const args = ["factory.json", "--speed", "0"];
    const { url, put, advance, history, open, child, exit } = await startCommand(workspace(FILES).cwd, args);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    await advance(5);
    await put("r", "a");
    await advance(120_000);
    expect(await history()).toEqual(
      emulated({ factory }, [{ type: "submit", atMs: 5, submission: batch("r", "a") }], 120_005),
    );
    await open();
    child.kill("SIGTERM");
    expect(await exit).toEqual({ code: 0, stderr: "Serving workshop, paused. Ctrl-C stops it.\n" });
  });

  it("takes the token and the webhook's secret from the environment, and prints neither", async () => {
    const hook = await receiver();
    const env = { FACTORY_EMULATOR_TOKEN: "sesame", FACTORY_EMULATOR_WEBHOOK_SECRET: "hush" };
    const args = ["factory.json", "--webhook", hook.url, "--server-limit", "maxRequestsPerMinute=9"];
    const { url, get, child, exit } = await startCommand(workspace(FILES).cwd, args, env);
    expect((await get("/status")).status).toBe(401);
    expect((await client(url, { Authorization: "Bearer sesame" }).get("/status")).headers["ratelimit-limit"]).toBe("9");
    await until(() => expect(hook.received).toHaveLength(3));
    const [{ body, headers }] = hook.received;
    expect(headers["x-emulator-signature"]).toBe(`sha256=${createHmac("sha256", "hush").update(body).digest("hex")}`);
    child.kill("SIGINT");
    expect(url + (await exit).stderr).not.toMatch(/sesame|hush/);
  });

  it("gives a terminal a link that holds any token, and tells a wrong token from none", async () => {
    const link = new URL(pageHint("http://127.0.0.1:1", "a&b%41+#", true).split(" ").at(-1));
    const token = new URLSearchParams(link.hash.slice(1)).get("token");
    const { url } = await start({ token: "a&b%41+#" });
    const answer = async (headers) => (await client(url, headers).get("/status")).body;
    expect(await answer({ Authorization: `Bearer ${token}` })).toHaveProperty("factoryState");
    expect((await answer({ Authorization: "Bearer a" })).message).toMatch(/^The token is wrong/);
    expect((await answer({})).message).toMatch(/needs its token/);
  });

  it("names the flag at fault, and exits with 2", async () => {
    const { cwd, read } = workspace(FILES);
    const { url } = await receiver();
    const refusal = async (...args) => {
      const { code, stderr } = await (await startCommand(cwd, ["factory.json", ...args])).exit;
      return `${code} ${stderr}`;
    };
    const open = await refusal("--host", "0.0.0.0", "--webhook", url);
    expect(open).toMatch(/^2 error: --token or FACTORY_EMULATOR_TOKEN: "0.0.0.0" is not a loopback address/);
    expect(open).toMatch(/\nerror: FACTORY_EMULATOR_WEBHOOK_SECRET: /);
    expect(await refusal("--state", "factory.json")).toMatch(/^2 error: .*overwrite one of the inputs/);
    expect(await refusal("--state", "scenario.json")).toMatch(/^2 error: scenario.json: This is not a server's state/);
    expect(JSON.parse(read("scenario.json"))).toEqual(drawnScenario);

    await startCommand(cwd, ["factory.json", "--state", "run.jsonl"]);
    expect(await refusal("--state", "./run.jsonl")).toMatch(
      /^2 error: .\/run.jsonl: Another server is using this file/,
    );
  });

  it.each([
    ["as it grows", []],
    ["as it is rewritten", ["--server-limit", "maxHistoryEvents=60"]],
  ])("keeps what it acknowledged or streamed when it is killed, with its file %s", async (_, flags) => {
    const { cwd } = workspace(FILES);
    const args = ["factory.json", "--scenario", "scenario.json", "--speed", "500", "--state", "run.jsonl", ...flags];
    const acknowledged = [];
    const streamed = new Map();
    let submitted = 0;
    const moments = fc.sample(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.nat(8)), { seed: 11, numRuns: 5 });

    for (const moment of [...moments, undefined]) {
      const { post, get, listen, child, exit } = await startCommand(cwd, args);
      const { checkpoint, events } = (await get("/emulator/checkpoint")).body;
      const names = checkpoint.state.works.map(({ name }) => name);
      expect(new Set(names).size).toBe(names.length);
      expect(names).toEqual(expect.arrayContaining(acknowledged));
      const held = new Map(events.map((text) => [JSON.parse(text).context.sequence, text]));
      expect(Math.max(...held.keys())).toBeGreaterThanOrEqual(Math.max(...streamed.keys()));
      for (const [sequence, text] of held) expect(text).toBe(streamed.get(sequence) ?? text);
      if (!moment) break;

      const [acknowledgements, delayMs] = moment;
      const killAt = acknowledged.length + acknowledgements;
      const { texts, source } = listen();
      const submitUntilKilled = async () => {
        for (;;) {
          const name = `w${submitted++}`;
          const answer = await post("/work", { workTypeName: "task", name }).catch(() => undefined);
          if (!answer) return;
          expect(answer.status).toBe(201);
          if (acknowledged.push(name) === killAt) setTimeout(() => child.kill("SIGKILL"), delayMs);
        }
      };
      await Promise.all([exit, ...Array.from({ length: 6 }, submitUntilKilled)]);
      source.close();
      for (const text of texts) streamed.set(JSON.parse(text).context.sequence, text);
    }
    expect(Math.min(acknowledged.length, streamed.size)).toBeGreaterThan(20);
  });
});
