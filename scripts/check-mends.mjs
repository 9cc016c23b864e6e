// Has `check --fix` mend copies of a corpus's Factories: node scripts/check-mends.mjs <corpus folder> [--all]
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [corpus, flag] = process.argv.slice(2);
if (!corpus) {
  console.error("Usage: node scripts/check-mends.mjs <corpus folder> [--all]");
  process.exit(2);
}

/** These have errors, and must be left with none. */
const MENDED = ["infinite-you", "logical-move", "matches-fields-pair-guard", "multi-output", "same-name-guard"];

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "check-mends-"));

function fix(folder) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, "check", folder, "--fix", "--json"], {
    encoding: "utf8",
  });
  assert.ok(status === 0 || status === 1, stderr);
  return { status, ...JSON.parse(stdout) };
}

function checkMends(name, path) {
  const folder = join(scratch, name);
  cpSync(join(corpus, dirname(path)), folder, { recursive: true });
  const { status, fixed, findings } = fix(folder);
  if (MENDED.includes(name)) assert.deepEqual([status, fixed.length > 0], [0, true]);
  if (fixed.length + findings.length > 0) console.log(`${name}: ${fixed.length} mended, ${findings.length} left`);
  if (fixed.length === 0) return;
  const again = fix(folder);
  assert.deepEqual([again.fixed, again.findings], [[], findings]);
}

const factories = JSON.parse(readFileSync(join(corpus, "index.json"), "utf8")).filter(
  ({ name, valid, orchestrator }) => valid && orchestrator === "PETRI" && (flag === "--all" || MENDED.includes(name)),
);
for (const { name, path } of factories) {
  try {
    checkMends(name, path);
  } catch (error) {
    process.exitCode = 1;
    console.error(`FAILED ${name}\n${error.message}\n`);
  }
}
rmSync(scratch, { recursive: true });
