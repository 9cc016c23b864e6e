import { once } from "node:events";
import { createServer } from "node:http";
import { buildSync } from "esbuild";
import { expect, it, onTestFinished } from "vitest";
import { describeInChromium, useChromium } from "../support/browser";
import { canEvaluate, runAll } from "./pages/draws";

/** Serves one of ./pages under a policy that forbids eval, which a Worker takes from its own script's response. */
async function serve(name) {
  const entryPoints = [`test/testing/pages/${name}.ts`];
  const [script] = buildSync({ entryPoints, bundle: true, platform: "browser", write: false }).outputFiles;
  const server = createServer(({ url }, response) => {
    const isScript = url === "/page.js";
    response.setHeader("Content-Security-Policy", "default-src 'self'");
    response.setHeader("Content-Type", `text/${isScript ? "javascript" : "html"}; charset=utf-8`);
    response.end(isScript ? script.text : '<!doctype html><body><script src="page.js"></script>');
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

describeInChromium("in Chromium", () => {
  const open = useChromium();

  it("the kernel gives Node's bytes, in a page and in a Web Worker, where eval is forbidden", async () => {
    const { page, errors } = await open(await serve("kernel"));
    const expected = await runAll();
    expect(canEvaluate()).toBe(true);
    expect(expected.many.events.match(/"DISPATCH_RESPONSE"/g)).toHaveLength(1600);
    for (const [name, scope] of [
      ["inPage", "Window"],
      ["inWorker", "DedicatedWorkerGlobalScope"],
    ]) {
      const { runs, ...where } = await page.evaluate((name) => window[name], name);
      expect(where).toEqual({ scope, canEvaluate: false });
      expect(runs).toEqual(expected);
    }
    // The policy's complaint about canEvaluate() is the only one allowed.
    expect(errors.filter((error) => !error.includes("script-src"))).toEqual([]);
  });

  it("a test waits for quiet by the bridge, without sleeping", async () => {
    const { page, errors } = await open(await serve("shop"));
    // Read in the same turn, since a locator would itself wait.
    const shownWhenQuiet = () =>
      page.evaluate(async () => {
        const { scenario, generation } = await window.factoryEmulator.whenQuiet();
        return `${scenario} ${generation}: ${document.querySelector("output").textContent}`;
      });
    expect(await page.evaluate(() => window.factoryEmulator.manifest)).toEqual([
      { name: "calm", description: "One loaf" },
      { name: "rush" },
    ]);
    expect(await shownWhenQuiet()).toBe("calm 1: 1 sold");

    await page.getByRole("button", { name: "Order" }).click();
    expect(await shownWhenQuiet()).toBe("calm 1: 2 sold");

    expect(await page.evaluate(() => window.factoryEmulator.reset("rush"))).toMatchObject({ isQuiet: false });
    expect(await shownWhenQuiet()).toBe("rush 2: 6 sold");
    expect(errors).toEqual([]);
  });
});
