// How long the report of a large run takes to write and to open, and how the page answers a scrub and a search.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromiumPath, launchChromium } from "../../scripts/chromium.mjs";
import { printTable, ratioText } from "../measure.mjs";
import { builtRelease, ROOT } from "../release.mjs";

const SCRUBS = 100;
const OPENINGS = 3;
/** They give about 100,000 events. */
const STORIES = 16_000;
const scenario = {
  arrivals: [{ every: { exponential: { mean: "2m" } }, count: STORIES, work: { workType: "story" } }],
  rules: [{ selector: { workstation: "review" }, choices: [{ weight: 3 }, { result: "rejected" }] }],
};

async function timed(task) {
  const startMs = performance.now();
  const value = await task();
  return [Math.round(performance.now() - startMs), value];
}

function run(root, folder, ...flags) {
  const args = ["dist/cli/main.js", "run", "examples/newsroom", "--scenario", join(folder, "scenario.json"), "--json"];
  return JSON.parse(execFileSync(process.execPath, [...args, ...flags], { cwd: root, encoding: "utf8" }));
}

function watchOpening() {
  const opening = { longestTaskMs: 0 };
  window.opening = opening;
  new PerformanceObserver((tasks) => {
    opening.longestTaskMs = Math.max(opening.longestTaskMs, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
  const awaited = new Map(
    Object.entries({ summaryMs: "table[aria-label=Workstations]", viewsMs: "input[type=range]" }),
  );
  new MutationObserver(() => {
    for (const [key, selector] of awaited) {
      if (!document.querySelector(selector)) continue;
      awaited.delete(key);
      requestAnimationFrame(() => setTimeout(() => Object.assign(opening, { [key]: performance.now() })));
    }
  }).observe(document, { childList: true, subtree: true });
}

/** From each jump of the scrubber to the paint after it. */
async function scrub(count) {
  const slider = document.querySelector("input[type=range]");
  const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
  const timesMs = [];
  for (let jump = 1; jump <= count; jump++) {
    const startMs = performance.now();
    setValue.call(slider, ((jump * 0.618) % 1) * slider.max);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    timesMs.push(Math.round(performance.now() - startMs));
  }
  return timesMs.sort((a, b) => a - b);
}

/** From the start of the navigation until the summary's table is on the page, and until the views are. */
async function open(browser, report) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(0);
  await page.addInitScript(watchOpening);
  await page.goto(pathToFileURL(report).href);
  await page.waitForFunction(() => window.opening.viewsMs, undefined, { polling: 100 });
  return { page, ...(await page.evaluate(() => window.opening)) };
}

function median(openings, key) {
  return Math.round(openings.map((opening) => opening[key]).sort((a, b) => a - b)[OPENINGS >> 1]);
}

export default async function reportSection() {
  if (!chromiumPath) return console.log("\nThere is no Chromium, so the report was not measured.");
  const browser = await launchChromium();
  const folder = mkdtempSync(join(tmpdir(), "factory-emulator-report-"));
  const report = join(folder, "report.html");
  try {
    writeFileSync(join(folder, "scenario.json"), JSON.stringify(scenario));
    const [plainMs] = await timed(() => run(ROOT, folder));
    const [writeMs, { events }] = await timed(() => run(ROOT, folder, "--report", report));
    const released = join(folder, "released.html");
    run(builtRelease(), folder, "--report", released);
    const [theirs, ours] = [[], []];
    for (let round = 0; round < OPENINGS; round++) {
      await ours.at(-1)?.page.close();
      theirs.push(await open(browser, released));
      await theirs[round].page.close();
      ours.push(await open(browser, report));
    }
    const { page } = ours.at(-1);
    const releaseMs = median(theirs, "viewsMs");
    const against = (key) => `${median(ours, key)} ms, ${(median(ours, key) / releaseMs).toFixed(2)} of the release's`;
    const scrubsMs = await page.evaluate(scrub, SCRUBS);
    await page.keyboard.press("]");
    const name = `story-${Math.ceil(STORIES / 4)}`;
    const [searchMs] = await timed(() =>
      page.fill("[type=search]", name).then(() => page.waitForSelector(`text="${name}"`)),
    );

    printTable(
      `The report of ${events} events, in Chromium`,
      ["Measure", "Figure"],
      [
        ["Size", `${(statSync(report).size / 1e6).toFixed(1)} MB`],
        ["`run --report` against `run`", ratioText(writeMs / plainMs)],
        ["The release opens it", `${releaseMs} ms`],
        ["The summary shows (target: 0.33)", against("summaryMs")],
        ["The views show", `${against("viewsMs")}; the longest task ${median(ours, "longestTaskMs")} ms`],
        ["A jump of the scrubber", `median ${scrubsMs[SCRUBS / 2]} ms; worst ${scrubsMs.at(-1)} ms`],
        ["A search", `${searchMs} ms`],
      ],
    );
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}
