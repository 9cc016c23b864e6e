// Checks the package as a user will get it. Arguments pick checks by name: `npm run verify -- files browser`.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { checkBrowserBundle } from "./verify/browser.mjs";
import { commitWorkingTree, exerciseConsumer, installConsumer } from "./verify/consumer.mjs";
import { checkExampleApp } from "./verify/example-app.mjs";
import { checkNodes, nodeVersions } from "./verify/nodes.mjs";
import { codeSubpaths, packedFileProblems } from "./verify/packed-files.mjs";
import { failIfAny, run } from "./verify/run.mjs";
import { testKitProblems } from "./verify/test-kit.mjs";

const root = resolve(fileURLToPath(new URL("..", import.meta.url)));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const subpaths = codeSubpaths(manifest);
// These consumers have no React, so each entry that they load shows that it needs none. The example app has the views.
const specifiers = subpaths.filter((path) => path !== "./react").map((path) => posix.join(manifest.name, path));
const scratch = mkdtempSync(join(tmpdir(), "factory-emulator-verify-"));

/** Several checks share the slow steps. A step that failed fails each of them, without running again. */
function once(step) {
  let result;
  return () => {
    result ??= Promise.resolve().then(step);
    return result;
  };
}

// Packing runs `prepare`, so the tarball holds a fresh build.
const pack = once(() => {
  const [{ filename, files }] = JSON.parse(run(root, "npm", "pack", "--json", "--pack-destination", scratch));
  return { tarball: join(scratch, filename), files: files.map(({ path }) => path) };
});

function install(name, source) {
  const folder = join(scratch, name);
  installConsumer(folder, source, manifest);
  return folder;
}

const tarballConsumer = once(async () => install("from-tarball", (await pack()).tarball));
const exercisedConsumer = once(async () => {
  exerciseConsumer(await tarballConsumer(), specifiers);
  return tarballConsumer();
});
const tool = (...args) => run(root, "npx", "--no", "--", ...args);

function lockFileProblems() {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const pinned = Object.keys(packages).filter((path) => packages[path].resolved);
  return pinned.map((path) => `${path} has a download address, which ties the lock file to one registry`);
}

const CHECKS = new Map(
  Object.entries({
    lockfile: () => failIfAny(lockFileProblems()),
    files: async () => failIfAny(packedFileProblems((await pack()).files, manifest)),
    publint: async () => tool("publint", "run", (await pack()).tarball, "--strict"),
    attw: async () => tool("attw", (await pack()).tarball, "--profile", "esm-only", "--entrypoints", ...subpaths),
    tarball: exercisedConsumer,
    nodes: async () => checkNodes(await exercisedConsumer(), nodeVersions(manifest), join(root, "../shared/corpus")),
    browser: async () =>
      checkBrowserBundle(
        await tarballConsumer(),
        specifiers.filter((specifier) => !specifier.endsWith("/node")),
      ),
    "test-kit": async () => failIfAny(testKitProblems(await tarballConsumer(), specifiers)),
    example: async () =>
      checkExampleApp(join(root, "examples/live-view"), join(scratch, "live-view"), (await pack()).tarball),
    git: () => exerciseConsumer(install("from-git", commitWorkingTree(root, join(scratch, "repository"))), specifiers),
  }),
);

async function passes(name) {
  const startedMs = performance.now();
  try {
    if (!CHECKS.has(name)) throw new Error(`There is no such check. Use: ${[...CHECKS.keys()].join(", ")}.`);
    await CHECKS.get(name)();
    console.log(`ok   ${name} (${((performance.now() - startedMs) / 1000).toFixed(1)} s)`);
    return true;
  } catch (error) {
    console.log(`FAIL ${name}\n${error.message}`.trimEnd().replaceAll("\n", "\n     "));
    return false;
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : [...CHECKS.keys()];
let failed = 0;
for (const name of names) if (!(await passes(name))) failed++;
rmSync(scratch, { recursive: true, force: true });
console.log(`verify: ${names.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
