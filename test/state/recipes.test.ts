// Runs the browser recipes of docs/front-ends.md as they stand there, against the built package.
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/server";
import { ROOT } from "../docs/blocks";
import { describeInChromium, useChromium } from "../support/browser";
import { factory, scenario } from "./support";

const [reactiveUi, liveChart, worker] = [
  ...readFileSync(`${ROOT}/docs/front-ends.md`, "utf8").matchAll(/^```tsx browser\r?\n([\s\S]*?)^```/gm),
].map(([, code]) => code);

async function scriptOf(contents) {
  const { outputFiles } = await build({
    stdin: { contents, loader: "ts", resolveDir: ROOT },
    bundle: true,
    write: false,
    logLevel: "error",
  });
  return outputFiles[0].text;
}

describeInChromium("the recipe for", () => {
  const open = useChromium();

  async function run(contents) {
    // Not minified, so that React is its development build, with strict mode's double effects and its warnings.
    const { outputFiles } = await build({
      stdin: { contents, loader: "tsx", resolveDir: ROOT },
      bundle: true,
      jsx: "automatic",
      outdir: "out",
      write: false,
      logLevel: "error",
    });
    const opened = await open();
    await opened.page.setContent('<div id="root"></div>');
    for (const { path, text: content } of outputFiles) {
      await (path.endsWith(".css") ? opened.page.addStyleTag({ content }) : opened.page.addScriptTag({ content }));
    }
    return opened;
  }

  test("a reactive UI submits, steps, plays and resets in React's strict mode", async () => {
    const { page, errors } = await run(
      `${reactiveUi}\nwindow.ticks = []; player.steps$.subscribe(({ tick }) => ticks.push(tick));`,
    );
    const press = (name) => page.getByRole("button", { name }).click();
    await press("New ticket");
    await page.getByText("triage: Typing").waitFor();
    await press("Step");
    await page.getByText("resolve: Typing").waitFor();
    await press("Play");
    await page.getByText("1 resolved").waitFor();
    expect(await page.evaluate("ticks")).toEqual([0, 1, 2, 3, 4, 5]);
    await press("Reset");
    await page.getByText("0 resolved").waitFor();
    await page.getByRole("button", { name: "Play" }).waitFor();
    expect(errors).toEqual([]);
  });

  test("a live chart grows as the run plays", async () => {
    const { page, errors } = await run(`${liveChart}\nwindow.chart = chart;`);
    await page.waitForFunction("chart.scales.x.max > 0.5");
    expect(await page.evaluate("Math.max(...chart.data[1])")).toBeGreaterThan(0);
    expect(errors).toEqual([]);
  });

  test("a worker posts each Step", async () => {
    const { page } = await open();
    const last = await page.evaluate(
      ([script, inputs]) =>
        new Promise((resolve, reject) => {
          const running = new Worker(URL.createObjectURL(new Blob([script])));
          running.onerror = reject;
          running.onmessage = ({ data }) => data.status !== "running" && resolve(data);
          running.postMessage(inputs);
        }),
      [await scriptOf(worker), { factory, scenario }],
    );
    expect(last).toMatchObject({
      events: [{ type: "SESSION_COMPLETED" }],
      snapshot: { counts: { "job:complete": 1 } },
    });
  });

  test("a live view leaves a browser its connections, however many tabs have one", async () => {
    const server = await serve({ factory, scenario, port: 0, speed: 0 });
    onTestFinished(() => server.close());
    const content = await scriptOf(
      'import { createPlayer } from "factory-emulator/state"; window.player = createPlayer({ url: "/" }); player.snapshot$.subscribe();',
    );
    const context = await (await open()).page.context().browser().newContext();
    const tabs = [];
    for (let count = 0; count < 7; count++) {
      const tab = await context.newPage();
      await tab.goto(`${server.url}/emulator/scenario`);
      await tab.addScriptTag({ content });
      await tab.waitForFunction("player.dispatches$.getValue().length === 1");
      tabs.push(tab);
    }
    await tabs.shift().close();
    await tabs.at(-1).evaluate('player.submit({ name: "more", workType: "job" })');
    for (const tab of tabs) {
      await expect.poll(() => tab.evaluate('player.count$("job:new").getValue()'), { timeout: 20_000 }).toBe(1);
    }
  });
});
