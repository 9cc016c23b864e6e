import { describe, expect, it } from "vitest";
import { boundaryProblems } from "../../scripts/verify/boundaries.mjs";
import { codeFromText } from "../../scripts/verify/browser.mjs";
import { packedFileProblems } from "../../scripts/verify/packed-files.mjs";

const problemsIn = (file: string, text: string) => boundaryProblems(new Map([[file, text]]));

describe("the boundary check", () => {
  it.each([
    ["src/events/a.ts", 'import type { Step } from "../kernel/step";', "src/events may not import src/kernel"],
    ["operators/a.ts", 'export * from "../src";', "operators may not import src/index"],
    ["src/index.ts", 'await import("./node/index");', "src/index may not import src/node"],
    ["src/upstream/session/a.ts", 'import "fs";', "only src/node"],
    ["schedulers/a.ts", "process.nextTick(run);", "only src/node"],
    ["src/state/a.ts", "globalThis.Buffer.from(text);", "only src/node"],
    ["src/dashboard/a.tsx", 'import "../kernel/emulate";', "public browser entries only"],
    ["src/dashboard/a.tsx", 'import "../node";', "public browser entries only"],
    ["src/kernel/a.ts", 'import "../../test/helper";', "in no layer"],
    ["src/index.ts", 'export * from "./testing/bus";', "for users' tests alone"],
    ["src/dashboard/a.tsx", 'import "../testing";', "for users' tests alone"],
    ["src/extras/a.ts", "", "in no layer"],
    ["src/kernel/a.ts", "const nowMs = Date.now();", "from the scheduler"],
    ["src/kernel/a.ts", "const now = new Date();", "from the scheduler"],
    ["src/kernel/a.ts", "setTimeout(run);", "from the scheduler"],
    ["src/kernel/a.ts", "globalThis.performance.now();", "from the scheduler"],
    ["src/model/scenario/a.ts", "const draw = Math.random;", "from the seed"],
  ])("refuses %s: %s", (file, text, problem) => {
    expect(problemsIn(file, text)).toEqual([expect.stringContaining(problem)]);
  });

  it.each([
    ["src/kernel/a.ts", 'import "rxjs"; import "../../operators"; import "./board";'],
    ["src/kernel/a.ts", 'new Date(startMs); Math.max(1, 2); "Date.now()"; // setTimeout(run)'],
    ["src/kernel/a.ts", "function each(process: () => void) { process(); return station.process; }"],
    ["schedulers/a.ts", "setTimeout(run, performance.now());"],
    ["src/a.ts", 'import "node:fs"; import "../index"; process.exit();'],
    ["src/dashboard/a.tsx", 'import "../index"; import "../state"; import "../../operators/index"; import "./chart";'],
  ])("allows %s: %s", (file, text) => {
    expect(problemsIn(file, text)).toEqual([]);
  });
});

describe("the browser check", () => {
  it.each(['eval("1")', '(0, eval)("1")', 'new Function("a")', 'Function("return this")()'])("finds %s", (script) => {
    expect(codeFromText(script)).toHaveLength(1);
  });

  it("passes over lookalikes", () => {
    expect(codeFromText('isFunction(a); Function.prototype.toString.call(a); "eval(a)";')).toEqual([]);
  });
});

describe("the packed file check", () => {
  it("names what is missing and what is surplus", () => {
    const manifest = { exports: { ".": { types: "./dist/index.d.ts", default: "./dist/index.js" } }, bin: {} };
    const problems = packedFileProblems(["dist/index.js", "src/index.ts"], manifest);
    expect(problems).toEqual(
      expect.arrayContaining(["dist/index.d.ts is not packed", "src/index.ts should not be packed"]),
    );
    expect(problems.join()).not.toContain("dist/index.js");
  });
});
