import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { readRecording, unpack } from "../../src/dashboard/report/data";
import { createPlayer } from "../../src/state";
import { workspace } from "../cli/command";
import { acting, actingScenario, dataOf, expectClean, inert, inertScenario, leaksIn, unpacked } from "./support";

const INPUTS = ["factory.json", "--scenario", "scenario.json"];
const OUTPUTS = ["--events", "events", "--record", "record", "--report", "report"];

/** What the page says of Work that waits, just before the end. */
async function earlierReasons(html: string): Promise<string> {
  const data = dataOf(html);
  const player = createPlayer({ recording: await readRecording(data, await unpack(data.header), () => {}) });
  await player.seek(Infinity);
  await player.seek(player.snapshot$.getValue().virtualElapsedMs - 1);
  return inspect({ ...player.reasons$.getValue() }, { depth: 5 });
}

test("no command but flatten writes a secret", async () => {
  const files = { "factory.json": inert, "scenario.json": inertScenario, "mocks.json": { mockWorkers: [] } };
  const { command, read, save, cwd } = workspace(files);
  mkdirSync(join(cwd, "workers/agent"), { recursive: true });
  save("workers/agent/AGENTS.md", "---\ntype: MODEL_WORKER\nenv:\n  KEY: canary-front\n---\n");
  const run = command("run", ...INPUTS, "--arg", "pass-word=canary-flag", "--mock-workers", "mocks.json", ...OUTPUTS);
  const recording = JSON.parse(read("record"));
  expect(recording.emulator.scenario.args).toEqual({ greeting: "good-morrow" });
  expect(read("events")).toContain("mock worker accepted\\n[redacted]");
  command("view", "record", "--report", "viewed");
  expect(await earlierReasons(read("viewed"))).toContain("no-consumer");

  save("older", { ...recording, factory: inert, emulator: { ...recording.emulator, scenario: inertScenario } });
  command("view", "older", "--report", "older.html");
  const reports = ["report", "viewed", "older.html"].map((name) => [name, unpacked(read(name))]);
  expectClean({ run, events: read("events"), recording, ...Object.fromEntries(reports) }, /marmalade/);
  expectClean({ fit: command("fit", "older"), init: command("init", "factory.json") }, /fill/);
  expectClean({ sweep: command("sweep", ...INPUTS, "--json", "--jobs", "1") }, /points/);
  expectClean({ twice: command("run", "factory.json", "--arg", "pw=canary", "--arg", "pw=canary") }, /already given/);
  expect(command("flatten", "factory.json").stdout).toMatch(/canary-default.*canary-front.*canary-env/s);
});

test("where a secret acts on the run, what is written says that it lacks one", async () => {
  const { command, read } = workspace({ "factory.json": acting, "scenario.json": actingScenario });
  command("run", ...INPUTS, ...OUTPUTS);
  expectClean({ record: read("record"), report: unpacked(read("report")) }, /\[redacted\] visits of do/);
  // Without the secret the run cannot be made again, so the page gives no reasons rather than wrong ones.
  expect(await earlierReasons(read("report"))).toMatch(/Map\(0\).*known only at the end/s);
  const checked = command("check", ...INPUTS, "--runs", "0", "--out", "found").stdout;
  const saved = read(/found\/\S+\.yaml/.exec(checked)[0]);
  expect(leaksIn(checked)).toEqual([]);
  expectClean({ saved, fit: command("fit", "record"), run: command("run", "record") }, /Sensitive arguments act/);
});
