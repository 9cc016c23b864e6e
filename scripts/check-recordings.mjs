// Takes every recording in the given folders through `view`, whose report is used in Chromium, `verify` and `forecast`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { forecast, verify } from "../dist/analysis.js";
import { loadRecording } from "../dist/node.js";
import { launchChromium } from "./chromium.mjs";

const paths = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
  .filter((path) => !path.endsWith(".md"));
if (paths.length === 0) throw new Error("Usage: node scripts/check-recordings.mjs <folder of recordings>...");

/** The dispatches that match, in the recordings that do not hold what ran. docs/fit.md says why. */
const KNOWN_DIFFERENCES = [
  { name: /agent-fails/, matched: 8, cause: /had up to 8 in use/, capacity: 10 },
  { name: /terminal-summary-regression/, matched: 3, cause: /lacks events/ },
];

/** In these, Work waits for a partner that failed, or for the failure of Work that may succeed. */
const MAY_GET_STUCK = /terminal-summary-regression|depends-cascade-rocket/;

async function analyse(path) {
  const recording = await loadRecording(path);
  const { dispatches, matched, differences, recordedMs } = verify(recording);
  const known = KNOWN_DIFFERENCES.find(({ name }) => name.test(path));
  const problems = [];
  if (known ? matched !== known.matched || !known.cause.test(differences[0].cause) : differences.length > 0)
    problems.push(`verify matches ${matched} of ${dispatches}: ${JSON.stringify(differences[0])}`);
  if (known?.capacity) {
    const resources = recording.factory.resources.map((pool) => ({ ...pool, capacity: known.capacity }));
    const [left] = verify(recording, { factory: { ...recording.factory, resources } }).differences;
    if (left) problems.push(`With the true capacity, verify finds ${JSON.stringify(left)}`);
  }
  const tails = [];
  for (const atMs of [Math.floor(recordedMs / 2), recordedMs]) {
    const { point } = await forecast(recording, { atMs });
    const { p50, p90 } = point.tails.virtualElapsedMs;
    const { finished, stuck } = point.endings;
    if (finished + (MAY_GET_STUCK.test(path) ? stuck : 0) < point.runs)
      problems.push(`Not every run from ${atMs} ms finishes.`);
    tails.push(`from ${atMs} ms, p50 ${p50} and p90 ${p90}`);
  }
  return { problems, figures: `${matched} of ${dispatches} match; ${tails.join("; ")}` };
}

async function problemsOf(path, report, page) {
  execFileSync(process.execPath, ["dist/cli/main.js", "view", path, "--report", report], { stdio: "pipe" });
  const { events, factory } = await loadRecording(path);
  const url = pathToFileURL(report).href;
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("request", (request) => request.url() !== url && problems.push(`It asked for ${request.url()}.`));
  await page.goto(url);

  const shownEvents = await page.locator(".tile", { hasText: "Events" }).locator("dd").innerText();
  if (shownEvents !== events.length.toLocaleString("en"))
    problems.push(`It shows ${shownEvents} of ${events.length} events.`);
  if (factory && (await page.locator(".fe-node").count()) === 0) problems.push("It draws no graph.");
  const names = await page.locator(".fe-work tbody button").all();
  const hasWork = events.some(({ type }) => type === "WORK_REQUEST");
  if (hasWork && names.length === 0) problems.push("It lists no Work.");
  for (const name of names) await name.dispatchEvent("click");
  await page.keyboard.press("[");
  for (let step = 0; step < events.length; step++) await page.keyboard.press("ArrowRight");
  return [...problems, ...(await page.getByRole("alert").allInnerTexts())];
}

const folder = mkdtempSync(join(tmpdir(), "factory-emulator-recordings-"));
const browser = await launchChromium();
try {
  for (const path of paths) {
    const page = await browser.newPage();
    const problems = await problemsOf(path, join(folder, "report.html"), page).catch((error) => [error.message]);
    await page.close();
    const analysed = await analyse(path).catch((error) => ({ problems: [error.message] }));
    problems.push(...analysed.problems);
    console.log(
      problems.length === 0
        ? `ok    ${path}: ${analysed.figures}`
        : `FAIL  ${path}\n      ${problems.join("\n      ")}`,
    );
    if (problems.length > 0) process.exitCode = 1;
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
