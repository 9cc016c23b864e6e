// Has `view` make a report of every recording in the given folders, and uses each in Chromium.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadRecording } from "../dist/node.js";
import { launchChromium } from "./chromium.mjs";

const paths = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
  .filter((path) => !path.endsWith(".md"));
if (paths.length === 0) throw new Error("Usage: node scripts/check-recordings.mjs <folder of recordings>...");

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
  if (factory && (await page.locator(".node").count()) === 0) problems.push("It draws no graph.");
  const names = await page.locator(".work tbody button").all();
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
    console.log(problems.length === 0 ? `ok    ${path}` : `FAIL  ${path}\n      ${problems.join("\n      ")}`);
    if (problems.length > 0) process.exitCode = 1;
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
