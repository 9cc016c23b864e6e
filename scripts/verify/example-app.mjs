import { deepStrictEqual, match } from "node:assert";
import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../chromium.mjs";
import { run } from "./run.mjs";

const ON_A_SERVER = `
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { FactoryGraph } from "factory-emulator/react";
import { createPlayer } from "factory-emulator/state";
import { loadFactory } from "factory-emulator/node";
const player = createPlayer({ factory: await loadFactory("node_modules/factory-emulator/examples/newsroom") });
console.log(renderToString(createElement(FactoryGraph, { player })));
`;

async function drive(url) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    const button = (name) => page.getByRole("button", { name, exact: true });
    await page.goto(url);
    await page.getByLabel("Speed").selectOption("3600");
    await button("ticket:resolved: 20 Work").waitFor();
    await button("Pause").click();
    await page.getByRole("slider", { name: "Time" }).fill("130000");
    await button("ticket:resolved: 1 Work").waitFor();
    await button("ticket-1").click();
    match(await page.getByRole("region", { name: "History" }).innerText(), /triage: accepted after 1m/);
    deepStrictEqual(errors, []);
  } finally {
    await browser.close();
  }
}

/** Builds a copy of examples/live-view against the tarball, and uses it in Chromium. */
export async function checkExampleApp(source, folder, tarball) {
  cpSync(source, folder, { recursive: true, filter: (path) => !["node_modules", "dist"].includes(basename(path)) });
  run(folder, "npm", "pkg", "set", `dependencies.factory-emulator=file:${tarball}`);
  run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund");
  run(folder, "npm", "run", "build");
  writeFileSync(join(folder, "on-a-server.js"), ON_A_SERVER);
  match(run(folder, "node", "on-a-server.js"), /<style.*story:published: 0 Work/s);

  const { preview } = await import(pathToFileURL(createRequire(join(folder, "package.json")).resolve("vite")));
  const server = await preview({ root: folder, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
  await drive(server.resolvedUrls.local[0]).finally(() => server.close());
}
