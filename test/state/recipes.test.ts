// Runs the browser recipes of docs/front-ends.md as they stand there, against the built package.
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT } from "../docs/blocks";
import { describeInChromium, useChromium } from "../support/browser";

const [reactiveUi, liveChart] = [
  ...readFileSync(`${ROOT}/docs/front-ends.md`, "utf8").matchAll(/^```tsx browser\r?\n([\s\S]*?)^```/gm),
].map(([, code]) => code);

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
});
