import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { firefoxPath, launchFirefox } from "../../scripts/firefox.mjs";
import { loadFactory } from "../../src/entries/node";
import { serve } from "../../src/server/serve";
import { workspace } from "../cli/command";
import { eventually } from "./page";

const NEWSROOM = resolve("examples/newsroom");

test.runIf(firefoxPath)("in Firefox a report scrubs, and the live page takes Work", { timeout: 300_000 }, async () => {
  const { cwd, command } = workspace();
  command("run", NEWSROOM, "--scenario", join(NEWSROOM, "scenario.yaml"), "--report", "r.html");
  const server = await serve({ factory: await loadFactory(NEWSROOM), speed: 0 });
  onTestFinished(() => server.close());
  const browser = await launchFirefox();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const nodes = () => page.$$eval(".fe-node", (all) => all.map((node) => node.getAttribute("aria-label")));

  await page.goto(pathToFileURL(join(cwd, "r.html")).href);
  await eventually(nodes).toContain("story:published: 3 Work");
  await page.waitForSelector(".fe-chart canvas");
  await page.click("[aria-label='Go to the start']");
  await eventually(nodes).toContain("write: 2 running");

  await page.goto(server.url);
  await page.locator("form button").click();
  await eventually(nodes).toContain("write: story-1, 1 running");
  await page.locator("::-p-text(Skip 10m)").click();
  await eventually(nodes).toContain("story:published: 1 Work");
  expect(errors).toEqual([]);
});
