// How long the report of a large run takes to write and to open, and how the page answers a scrub and a search.
// Usage: node bench/report.mjs [stories]. Run `npm run build:fast` first. The default gives about 100,000 events.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../scripts/chromium.mjs";

const SCRUBS = 100;
const stories = Number(process.argv[2] ?? 16_000);
const folder = mkdtempSync(join(tmpdir(), "factory-emulator-report-"));
const report = join(folder, "report.html");
const scenario = {
  arrivals: [{ every: { exponential: { mean: "2m" } }, count: stories, work: { workType: "story" } }],
  rules: [{ selector: { workstation: "review" }, choices: [{ weight: 3 }, { result: "rejected" }] }],
};

async function timed(task) {
  const startMs = performance.now();
  const value = await task();
  return [Math.round(performance.now() - startMs), value];
}

function run(...flags) {
  const args = ["dist/cli/main.js", "run", "examples/newsroom", "--scenario", join(folder, "scenario.json"), "--json"];
  return JSON.parse(execFileSync(process.execPath, [...args, ...flags], { encoding: "utf8" }));
}

function watchLongTasks() {
  window.longestTaskMs = 0;
  new PerformanceObserver((tasks) => {
    window.longestTaskMs = Math.max(window.longestTaskMs, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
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

const browser = await launchChromium();
try {
  writeFileSync(join(folder, "scenario.json"), JSON.stringify(scenario));
  const [plainMs] = await timed(() => run());
  const [writeMs, { events }] = await timed(() => run("--report", report));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(0);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  // Unlike the times on the clock, this hardly changes with the machine's load.
  async function pageCpuMs() {
    const { metrics } = await devTools.send("Performance.getMetrics");
    return Math.round(1_000 * metrics.find(({ name }) => name === "TaskDuration").value);
  }
  await page.addInitScript(watchLongTasks);
  const [openMs] = await timed(() => page.goto(pathToFileURL(report).href).then(() => page.waitForSelector("canvas")));
  const longestTaskMs = await page.evaluate(() => window.longestTaskMs);
  const openCpuMs = await pageCpuMs();
  const scrubsMs = await page.evaluate(scrub, SCRUBS);
  const scrubCpuMs = Math.round(((await pageCpuMs()) - openCpuMs) / SCRUBS);
  await page.keyboard.press("]");
  const name = `story-${Math.ceil(stories / 4)}`;
  const [searchMs] = await timed(() =>
    page.fill("[type=search]", name).then(() => page.waitForSelector(`text="${name}"`)),
  );

  console.log(`${events} events, ${(statSync(report).size / 1e6).toFixed(1)} MB`);
  console.log(`run: ${plainMs} ms; with --report: ${writeMs} ms (${(writeMs / plainMs).toFixed(1)} times)`);
  console.log(`open: ${openMs} ms, the longest task ${longestTaskMs} ms`);
  console.log(`the page's CPU time: ${openCpuMs} ms to open, ${scrubCpuMs} ms a scrub`);
  console.log(`scrub: median ${scrubsMs[SCRUBS / 2]} ms, worst ${scrubsMs.at(-1)} ms; search: ${searchMs} ms`);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
