// Runs the project's own lint configuration over a small tree, in which each file breaks one rule or none.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";

const IMPORTS = [
  ["src/kernel/cycle-a.ts", 'import type { B } from "./cycle-b"; export type A = B[];', "cycle"],
  ["src/events/back.ts", 'import type { Step } from "../kernel";', "arrow-back"],
  ["operators/back.ts", 'export * from "../src";', "arrow-back"],
  ["src/files/back.ts", 'await import("../cli");', "arrow-back"],
  ["src/run/side.ts", 'import "../kernel/board";', "side-door"],
  ["src/entries/side.ts", 'export * from "../kernel/board";', "side-door"],
  ["src/upstream/node.ts", 'import "fs";', "node"],
  ["src/entries/browser.ts", 'export * from "../files";', "node"],
  ["src/cli/kit.ts", 'import "../testing";', "test-kit"],
  ["src/dashboard/kit.tsx", 'import "../entries/testing";', "test-kit"],
  ["src/dashboard/private.tsx", 'import "../kernel";', "page"],
  ["src/react/node.tsx", 'import "../entries/node";', "page"],
  ["src/extras/a.ts", 'import "../kernel";', "no-folder"],
  ["src/kernel/helped.ts", 'import "../../test/helper";', "no-folder"],
  ["src/run/self.ts", 'import "factory-emulator";', "no-folder"],
  ["src/run/fine.ts", 'import "../kernel"; import "../../operators";', undefined],
  ["src/cli/fine.ts", 'import "node:fs"; import "../files";', undefined],
  ["src/entries/testing.ts", 'export * from "../testing";', undefined],
  ["src/dashboard/fine.tsx", 'import "../index"; import "../entries/state"; import "../react";', undefined],
];

const GLOBALS = [
  ["schedulers/tick.ts", "process.nextTick(run);", "noRestrictedGlobals"],
  ["src/state/bytes.ts", "globalThis.Buffer.from(text);", "noRestrictedGlobals"],
  ["src/kernel/exit.ts", "process.exit();", "noRestrictedGlobals"],
  ["src/kernel/timer.ts", "setTimeout(run);", "noRestrictedGlobals"],
  ["operators/stopwatch.ts", "performance.now();", "noRestrictedGlobals"],
  ["src/kernel/now.ts", "use(Date.now());", "noJsRestrictedProperties"],
  ["schedulers/policies/chance.ts", "use(Math.random);", "noJsRestrictedProperties"],
  ["src/model/today.ts", "use(new Date());", "plugin"],
  ["src/model/today-text.ts", "use(Date());", "plugin"],
  ["src/model/fine.ts", "use(new Date(startMs), Date.parse(text), Math.max(a, b), station.process);", undefined],
  ["schedulers/fine.ts", "setTimeout(run, performance.now());", undefined],
  ["src/server/fine.ts", "process.exit(Date.now(), new Date());", undefined],
];

const EMPTY = [
  ...["kernel", "files", "cli", "testing", "react"].map((folder) => `src/${folder}/index.ts`),
  ...["src/index.ts", "src/entries/node.ts", "src/entries/state.ts", "src/kernel/board.ts"],
  ...["operators/index.ts", "test/helper.ts"],
];

let folder: string;

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "factory-emulator-lint-"));
  const cycleB = ["src/kernel/cycle-b.ts", 'import type { A } from "./cycle-a"; export type B = A[];'];
  for (const [file, text = ""] of [...IMPORTS, ...GLOBALS, cycleB, ...EMPTY.map((file) => [file])]) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  for (const file of ["biome.json", ".dependency-cruiser.mjs", "scripts/no-present-time.grit"]) {
    cpSync(file, join(folder, file));
  }
});

afterAll(() => rmSync(folder, { recursive: true }));

function report(tool, ...args) {
  const sources = ["src", "operators", "schedulers"];
  const options = { cwd: folder, encoding: "utf8" } as const;
  return JSON.parse(spawnSync(resolve("node_modules/.bin", tool), [...args, ...sources], options).stdout);
}

describe("the rules for imports", () => {
  let violations = [];
  beforeAll(() => {
    violations = report("depcruise", "--output-type", "json").summary.violations;
  });

  it.each(IMPORTS)("%s: %s", (file, _, rule) => {
    const broken = violations.filter(({ from }) => from === file).map(({ rule }) => `${rule.severity} ${rule.name}`);
    expect(broken).toEqual(rule ? [`error ${rule}`] : []);
  });
});

describe("the rules for globals", () => {
  let diagnostics = [];
  beforeAll(() => {
    diagnostics = report(
      "biome",
      "lint",
      "--reporter=json",
      "--vcs-enabled=false",
      "--max-diagnostics=none",
    ).diagnostics;
  });

  it.each(GLOBALS)("%s: %s", (file, _, rule) => {
    const broken = diagnostics.filter(({ location }) => location.path === file).map(({ category }) => category);
    expect(broken).toEqual(rule ? [expect.stringContaining(rule)] : []);
  });
});
