import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/command";
import { acting, actingScenario, expectClean, inert, inertScenario, leaksIn, unpacked } from "./support";

const INPUTS = ["factory.json", "--scenario", "scenario.json"];
const OUTPUTS = ["--events", "events", "--record", "record", "--report", "report"];

test("no command but flatten writes a secret", () => {
  const files = { "factory.json": inert, "scenario.json": inertScenario, "mocks.json": { mockWorkers: [] } };
  const { command, read, save, cwd } = workspace(files);
  mkdirSync(join(cwd, "workers/agent"), { recursive: true });
  save("workers/agent/AGENTS.md", "---\ntype: MODEL_WORKER\nenv:\n  KEY: canary-front\n---\n");
  const run = command("run", ...INPUTS, "--arg", "pass-word=canary-flag", "--mock-workers", "mocks.json", ...OUTPUTS);
  const recording = JSON.parse(read("record"));
  expect(recording.emulator.scenario.args).toEqual({ greeting: "good-morrow" });
  expect(read("events")).toContain("mock worker accepted\\n[redacted]");
  command("view", "record", "--report", "viewed");
  // A scenario in the page means that it can run the Factory again, and so explain every moment.
  expect(JSON.parse(unpacked(read("viewed")).split("\n")[0])).toMatchObject({ needsSecrets: false, scenario: {} });

  save("older", { ...recording, factory: inert, emulator: { ...recording.emulator, scenario: inertScenario } });
  command("view", "older", "--report", "older.html");
  const reports = ["report", "viewed", "older.html"].map((name) => [name, unpacked(read(name))]);
  expectClean({ run, events: read("events"), recording, ...Object.fromEntries(reports) }, /marmalade/);
  expectClean({ fit: command("fit", "older"), init: command("init", "factory.json") }, /fill/);
  expectClean({ twice: command("run", "factory.json", "--arg", "pw=canary", "--arg", "pw=canary") }, /already given/);
  expect(command("flatten", "factory.json").stdout).toMatch(/canary-default.*canary-front.*canary-env/s);
});

test("where a secret acts on the run, what is written says that it lacks one", () => {
  const { command, read } = workspace({ "factory.json": acting, "scenario.json": actingScenario });
  command("run", ...INPUTS, ...OUTPUTS);
  expectClean({ record: read("record"), report: unpacked(read("report")) }, /\[redacted\] visits of do/);
  expect(unpacked(read("report"))).toContain('"needsSecrets":true');
  const checked = command("check", ...INPUTS, "--runs", "0", "--out", "found").stdout;
  const saved = read(/found\/\S+\.yaml/.exec(checked)[0]);
  expect(leaksIn(checked)).toEqual([]);
  expectClean({ saved, fit: command("fit", "record"), run: command("run", "record") }, /Sensitive arguments act/);
});
