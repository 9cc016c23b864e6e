// Builds what src/node/cli/precompiled.ts loads: `run` as one script, and V8's bytecode for it after sample runs.
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { withEsModules } from "./with-es-modules.mjs";

const SAMPLES = [
  ["run", "examples/newsroom", "--scenario", "examples/newsroom/scenario.yaml"],
  ["run", "fixtures/bakery/factory.json", "--scenario", "fixtures/bakery/scenario.v2.json"],
  ["run", "examples/customer-support.factory.json", "--json"],
];

/** Runs in a Node of its own, since the bytecode is only good under the V8 flags that made it. */
async function sample(scriptPath, bytecodePath, entryUrl, samples) {
  const { readFileSync, writeFileSync } = require("node:fs");
  const script = new (require("node:vm").Script)(readFileSync(scriptPath, "utf8"), { filename: "run.js" });
  const { main } = script.runInThisContext()(require, entryUrl);
  for (const args of samples) if ((await main(args)) > 1) throw new Error(`The sample failed: ${args.join(" ")}`);
  writeFileSync(bytecodePath, script.createCachedData());
}

export async function buildRun() {
  const { outputFiles } = await build(
    withEsModules({
      entryPoints: ["src/node/cli/run-command.ts"],
      bundle: true,
      minify: true,
      format: "iife",
      globalName: "command",
      platform: "node",
      target: "es2022",
      define: { "import.meta.url": "entryUrl" },
      write: false,
    }),
  );
  const names = ["dist/cli/run.js", "dist/cli/run.bytecode"];
  const drafts = names.map((name) => `${name}.${process.pid}`);
  mkdirSync("dist/cli", { recursive: true });
  writeFileSync(drafts[0], `(function (require, entryUrl) {\n${outputFiles[0].text}return command;\n})\n`);
  const args = JSON.stringify([...drafts, pathToFileURL("dist/cli/main.js"), SAMPLES]);
  const env = { ...process.env, NODE_OPTIONS: "" };
  execFileSync(process.execPath, ["-e", `(${sample})(...${args})`], { env, stdio: "pipe" });
  for (const [index, name] of names.entries()) renameSync(drafts[index], name);
}
