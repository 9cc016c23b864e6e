// Runs a corpus of real Factories through the built command: node scripts/check-corpus.mjs <corpus folder>
// The folder holds index.json, factories/, work/, recordings/ and the official factory-event.schema.json.
// More recordings lie beside it, in conformance/hosted-recordings.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const [corpus] = process.argv.slice(2);
if (!corpus) {
  console.error("Usage: node scripts/check-corpus.mjs <corpus folder>");
  process.exit(2);
}

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(join(corpus, path), "utf8"));
const factoryNamed = (name) => join(corpus, "factories", name);
const workFile = (name) => join(corpus, "work", name);
const isValidEvent = addFormats(new Ajv({ strict: true })).compile(readJson("factory-event.schema.json"));
const scratch = mkdtempSync(join(tmpdir(), "check-corpus-"));
let savedFiles = 0;

function save(text, extension) {
  const path = join(scratch, `${++savedFiles}.${extension}`);
  writeFileSync(path, typeof text === "string" ? text : JSON.stringify(text));
  return path;
}

function command(...args) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [inProject("dist/cli/main.js"), ...args],
      { maxBuffer: 1 << 28 },
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

async function printed(...args) {
  const { code, stdout, stderr } = await command(...args);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Runs to an end that is no limit, and checks every event and the summary's own sums. */
async function run(factory, ...args) {
  const eventsFile = save("", "ndjson");
  const { code, stdout, stderr } = await command("run", factory, ...args, "--json", "--events", eventsFile);
  assert.ok(code === 0 || code === 1, `exit ${code}: ${stderr}`);
  const summary = JSON.parse(stdout);
  assert.notEqual(summary.status, "limit", stderr);
  const events = readFileSync(eventsFile, "utf8").trimEnd().split("\n").map(JSON.parse);
  for (const event of events) assert.ok(isValidEvent(event), `${event.id}: ${JSON.stringify(isValidEvent.errors)}`);
  assert.equal(summary.events, events.length);
  for (const { name, peak, capacity } of summary.resources) assert.ok(peak <= capacity, `${name} is over capacity`);
  const station = (name) => summary.workstations.find((row) => row.name === name);
  return { code, summary, events, station };
}

function randomScenario({ workstations = [], workTypes }) {
  const duration = { exponential: { mean: "5m" } };
  const setbacks = [{ result: "continued" }, { result: "rejected" }, { result: "failed" }, { failure: "retryable" }];
  const rules = workstations.map(({ name, type, classificationRoutes = [] }) => {
    const successes = classificationRoutes.length > 0 ? classificationRoutes.map(({ label }) => ({ label })) : [{}];
    const others = type === "HUMAN_APPROVAL" ? [{ result: "rejected" }] : setbacks;
    const choices = [...successes.map((choice) => ({ ...choice, weight: 6 })), ...others];
    return { selector: { workstation: name }, choices: choices.map((choice) => ({ ...choice, duration })) };
  });
  const arrivals = workTypes
    .filter(({ states }) => states.some(({ type }) => type === "INITIAL"))
    .map(({ name }) => ({ every: { exponential: { mean: "40m" } }, work: { name: "job", workType: name } }));
  return { rules, arrivals };
}

async function checkRunnable(folder) {
  await run(folder);
  const scenario = save(randomScenario(JSON.parse(await printed("flatten", folder))), "json");
  const { summary } = await run(folder, "--scenario", scenario, "--until", "8h");
  assert.ok(summary.events > 4, "the random run did nothing");
  await run(folder, "--scenario", save(await printed("init", folder), "yaml"));
}

async function checkRefused(folder, reason) {
  const { code, stdout, stderr } = await command("run", folder);
  assert.deepEqual({ code, stdout }, { code: 2, stdout: "" });
  assert.match(stderr, reason);
}

const checks = new Map();

for (const { name, path, valid, orchestrator } of readJson("index.json")) {
  const folder = join(corpus, dirname(path));
  if (orchestrator !== "PETRI") checks.set(`${name} is refused`, () => checkRefused(folder, /JAVASCRIPT/i));
  else if (!valid) checks.set(`${name} is refused`, () => checkRefused(folder, /^error: .*:\d+:\d+ workstations/m));
  else checks.set(`${name} runs bare, at random and as init prints it`, () => checkRunnable(folder));
}

for (const [file, factory, count] of [
  ["sample-prd.json", "write-code-review", 3],
  ["test-3.json", "adhoc", 3],
  ["50-task.json", "adhoc", 50],
  ["batch-input-example.json", "infinite-you", 3],
]) {
  checks.set(`${file} finishes in ${factory}`, async () => {
    const { code, summary, events } = await run(factoryNamed(factory), "--work", workFile(file));
    assert.equal(events.find(({ type }) => type === "WORK_REQUEST").payload.works.length, count);
    assert.deepEqual([code, summary.status, summary.work.unfinished], [0, "finished", 0]);
  });
}

checks.set("the stranded work file is stuck, with why", async () => {
  const work = workFile("operations-stranded-work.json");
  const { code, summary } = await run(factoryNamed("you-agent-factory"), "--work", work);
  assert.deepEqual([code, summary.status, summary.work.stranded], [1, "stuck", 1]);
  assert.match(summary.blocked[0].detail, /review:init/);
});

checks.set("a failing process strands the ideas and what waits on them", async () => {
  const scenario = save(
    { rules: [{ selector: { workstation: "process" }, outcomes: [{ result: "failed" }] }] },
    "json",
  );
  const inputs = [factoryNamed("infinite-you"), "--work", workFile("batch-input-example.json"), "--scenario", scenario];
  const { code, stdout } = await command("run", ...inputs);
  assert.equal(code, 1);
  assert.match(stdout, /2 in idea:to-complete, waiting for a partner\s+example-idea-module-page/);
  assert.match(stdout, /Waiting on them: example-loopback-thoughts/);
});

checks.set("the example week of infinite-you", async () => {
  const scenario = inProject("examples/scenarios/infinite-you-week.yaml");
  const { code, station } = await run(factoryNamed("infinite-you"), "--scenario", scenario);
  assert.deepEqual([code, station("cleaner").dispatches], [0, 7 * 24]);
  assert.ok(Math.abs(station("review").outcomes.REJECTED / station("review").dispatches - 0.3) < 0.08);
  assert.ok(Math.abs(station("plan").dispatches / station("ideafy").dispatches - 5.5) < 1);
});

checks.set("the example project of packaged-full-flow", async () => {
  const scenario = inProject("examples/scenarios/full-flow-three-cycles.yaml");
  const { code, station } = await run(factoryNamed("packaged-full-flow"), "--scenario", scenario);
  assert.deepEqual([code, station("continue-project").dispatches, station("complete-project").dispatches], [0, 2, 1]);
});

const filesIn = (folder) => readdirSync(join(corpus, folder)).map((name) => join(corpus, folder, name));
const recordings = [...filesIn("recordings"), ...filesIn("../conformance/hosted-recordings")].filter(
  (file) => !file.endsWith(".md"),
);
const recordingsLike = (pattern) => recordings.filter((file) => pattern.test(file));

/** The scenario must run on the first recording's own Factory, and admit all the Work that it lists. */
async function runFitted(files) {
  const yaml = await printed("fit", ...files);
  const result = await run(files[0], "--scenario", save(yaml, "yaml"));
  const submitted = result.events.filter(
    ({ type, payload }) => type === "WORK_REQUEST" && payload.source === "emulator",
  );
  const [, listed] = /^# (\d+) Work/m.exec(yaml) ?? [];
  if (listed) assert.equal(submitted.flatMap(({ payload }) => payload.works).length, Number(listed));
  assert.ok(result.summary.dispatches > 0, "the fitted run did nothing");
  return { ...result, yaml };
}

for (const file of recordings) checks.set(`${file} is fitted, and runs`, () => runFitted([file]));

checks.set("one run, saved twice, is fitted as one", async () => {
  const files = recordingsLike(/agent-fails/);
  const [once, twice] = [await runFitted(files.slice(0, 1)), await runFitted(files)];
  assert.deepEqual([once.code, once.summary.status, twice.yaml], [0, "finished", once.yaml]);
});

checks.set("the versions of one Factory are fitted together", () => runFitted(recordingsLike(/\.jsonl$|agent-fails/)));

checks.set("different Factories are not fitted together", async () => {
  const { code, stdout, stderr } = await command("fit", ...recordings);
  assert.deepEqual({ code, stdout }, { code: 2, stdout: "" });
  assert.match(stderr, /loop-breaker-essays.json: This is a recording of another Factory/);
});

const pending = checks.entries();
let failures = 0;

async function workThroughChecks() {
  for (const [name, check] of pending) {
    await check().catch((error) => {
      failures++;
      console.error(`FAILED ${name}\n${error.message}\n`);
    });
  }
}

await Promise.all(Array.from({ length: Math.min(4, availableParallelism()) }, workThroughChecks));
rmSync(scratch, { recursive: true });
console.log(`${checks.size - failures} of ${checks.size} corpus checks passed.`);
process.exitCode = failures > 0 ? 1 : 0;
