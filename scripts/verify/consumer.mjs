import { ok, strictEqual } from "node:assert";
import { copyFileSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { run } from "./run.mjs";

const EXAMPLE = "node_modules/factory-emulator/examples/newsroom";

/** A new project in `folder` that depends on the package as `source`, a tarball or a git URL. */
export function installConsumer(folder, source, { devDependencies }) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "consumer", private: true, type: "module" }));
  const tools = ["typescript", "@types/node"].map((name) => `${name}@${devDependencies[name]}`);
  // rxjs is left out: as a peer dependency it must arrive by itself.
  run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source, ...tools);
}

/** Type-checks every entry's declarations, then runs the consumer's program and the command. */
export function exerciseConsumer(folder, specifiers) {
  copyFileSync(new URL("consumer-program.ts", import.meta.url), join(folder, "program.ts"));
  const entries = specifiers.map((specifier, index) => `export * as entry${index} from "${specifier}";\n`);
  writeFileSync(join(folder, "entries.ts"), entries.join(""));
  const compilerOptions = { strict: true, module: "NodeNext", target: "ES2022", types: ["node"], outDir: "out" };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  run(folder, "npx", "--no", "--", "tsc");
  run(folder, "node", "out/entries.js");
  run(folder, "node", "out/program.js", EXAMPLE);

  const command = ["npx", "--no", "--", "factory-emulator", "run", EXAMPLE, "--json"];
  const summary = JSON.parse(run(folder, ...command, "--scenario", `${EXAMPLE}/scenario.yaml`));
  strictEqual(summary.status, "finished");
  ok(summary.dispatches > 0, "The command dispatched nothing.");

  const swept = run(folder, "npx", "--no", "--", "factory-emulator", "sweep", EXAMPLE, "--vary", "model=1,2", "--json");
  strictEqual(JSON.parse(swept).points.length, 2);
}

/** A git URL for the working tree as it stands, so that changes are checked before they are committed. */
export function commitWorkingTree(root, folder) {
  const leftOut = new Set([".git", "node_modules", "dist"]);
  cpSync(root, folder, { recursive: true, filter: (path) => path === root || !leftOut.has(basename(path)) });
  const settings = ["user.name=verify", "user.email=verify@example.invalid", "commit.gpgsign=false"];
  run(folder, "git", "init", "--quiet");
  run(folder, "git", "add", ".");
  run(folder, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "--message=Snapshot");
  return `git+${pathToFileURL(folder)}`;
}
