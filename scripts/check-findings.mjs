// Checks every Factory of a corpus, and has `run` repeat each finding: node scripts/check-findings.mjs <corpus folder>
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { check } from "../dist/analysis.js";
import { loadFactory } from "../dist/node.js";

const [corpus] = process.argv.slice(2);
if (!corpus) {
  console.error("Usage: node scripts/check-findings.mjs <corpus folder>");
  process.exit(2);
}

/** Each was judged against its Factory. Any other Factory must get no finding. */
const EXPECTED = {
  basic: ["error hosted-refusal processor undeclared-pool"],
  "batch-ideation-pipeline": ["warning unbounded-loop story:init execute-story"],
  "code-review": ["warning unbounded-loop code-change:init review"],
  "executor-failure-no-arcs": ["warning no-consumer task:processing"],
  "infinite-you": [
    "error stranded-work idea:to-complete task:failed",
    "error stranded-work idea:to-complete plan:failed",
  ],
  "logical-move": ["error unroutable router"],
  "matches-fields-pair-guard": ["error unroutable match-pair"],
  "matches-fields-single-input": ["error unroutable match-asset"],
  "multi-output": ["error unroutable plan-finisher", "error unroutable task-finisher"],
  "packaged-full-flow": [
    "warning stranded-work project:waiting cycle-control:failed",
    "warning stranded-work project:waiting assess-project",
    "warning unbounded-loop delivery-task:ci verify-task-ci",
    "warning unbounded-loop delivery-task:merge merge-task",
  ],
  "packaged-goal": ["warning no-consumer goal:blocked"],
  "ralph-loop": ["warning unbounded-loop story:init executor"],
  "rejection-with-arcs": ["warning unbounded-loop task:init process"],
  "same-name-guard": ["error unroutable match-items"],
  "same-trace-id-guard": ["error unroutable match-items"],
  "script-poller": ["warning no-consumer task:init"],
  "submitted-parent-child-filewatcher": ["warning stranded-work story-set:waiting story:complete"],
  "workflow-v2": ["warning unbounded-loop task:init review"],
  "you-agent-factory": [
    "error stranded-work review:init task:escalated",
    "warning unbounded-loop project:waiting project-lead-checkin",
  ],
};

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "check-findings-"));
const checks = [];
let reproduced = 0;

function command(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args, "--json"], { encoding: "utf8" });
  assert.equal(status, 1, stderr);
  return JSON.parse(stdout);
}

function reproduce(folder, { code, at, scenario }) {
  const file = join(scratch, "scenario.json");
  writeFileSync(file, JSON.stringify(scenario));
  const { status, blocked, unroutable } = command("run", folder, "--scenario", file);
  assert.equal(status, "stuck");
  const isShown =
    code === "unroutable"
      ? unroutable.some(({ detail }) => detail.startsWith(`${at}: `))
      : blocked.some(({ workType, state }) => `${workType}:${state}` === at);
  assert.ok(isShown, `${code} at ${at} does not reproduce`);
  reproduced++;
}

async function checkFindings(name, folder) {
  const factory = await loadFactory(folder);
  const before = process.cpuUsage();
  const { proof, findings } = check({ factory });
  const { user, system } = process.cpuUsage(before);
  checks.push({ name, proof, seconds: (user + system) / 1e6 });
  assert.notEqual(proof.verdict, "open", proof.reason);
  const headings = findings.map(({ severity, code, at, cause }) => [severity, code, at, cause].join(" ").trim());
  assert.deepEqual(headings, EXPECTED[name] ?? []);
  for (const finding of findings) if (finding.scenario) reproduce(folder, finding);
}

function checkFailedTask(folder) {
  const [{ message, scenario }] = command("check", folder).findings;
  assert.match(message, /^plan accepts, process fails: idea-1 waits for ever in to-complete for a task of its name/);
  assert.deepEqual(scenario.initialSubmissions, [{ name: "idea-1", workType: "idea" }]);
  assert.deepEqual(scenario.rules, [{ selector: { workstation: "process" }, outcomes: [{ result: "failed" }] }]);
}

const factories = JSON.parse(readFileSync(join(corpus, "index.json"), "utf8")).filter(
  ({ valid, orchestrator }) => valid && orchestrator === "PETRI",
);
let failures = 0;
for (const { name, path } of factories) {
  const folder = join(corpus, dirname(path));
  try {
    await checkFindings(name, folder);
    if (name === "infinite-you") checkFailedTask(folder);
  } catch (error) {
    failures++;
    console.error(`FAILED ${name}\n${error.message}\n`);
  }
}
rmSync(scratch, { recursive: true });
checks.sort((a, b) => a.seconds - b.seconds);
const [median, slowest] = [checks[checks.length >> 1], checks.at(-1)];
const named = (test) => checks.filter(({ proof }) => test(proof)).map(({ name }) => name);
console.log(
  `${factories.length - failures} of ${factories.length} Factories got the expected findings, and ${reproduced} scenarios reproduced.`,
  `${named(({ verdict }) => verdict === "proved").length} are proved, and ${named(({ verdict }) => verdict === "refuted").length} refuted.`,
  `Not every state was searched in: ${named(({ reason }) => reason).join(", ") || "none"}.`,
  `With its mends, the median check took ${median.seconds.toFixed(2)} s of CPU time, and the longest ${slowest.seconds.toFixed(1)} s, for ${slowest.name}.`,
);
process.exitCode = failures > 0 ? 1 : 0;
