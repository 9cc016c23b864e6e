import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { testKitProblems } from "../../scripts/verify/test-kit.mjs";

function problemsOf(files) {
  const consumer = mkdtempSync(join(tmpdir(), "factory-emulator-kit-"));
  onTestFinished(() => rmSync(consumer, { recursive: true }));
  const folder = join(consumer, "node_modules/lib");
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, `${name}.js`), text);
  return testKitProblems(consumer, ["lib", "lib/testing"]);
}

const chunk = "// src/testing/bus.ts\nexport const bus = 1;";
const testing = 'export * from "./chunk.js";';

it("the test kit check finds the kit in a chunk that another entry loads, even unused", () => {
  expect(problemsOf({ chunk, testing, index: "export const run = 1;" })).toEqual([]);
  expect(problemsOf({ chunk, testing, index: 'import "./chunk.js";' })).toEqual(["lib pulls in src/testing/bus.ts"]);
});

it("the test kit check fails if it cannot recognise the kit", () => {
  expect(problemsOf({ chunk: "export {};", testing, index: "" })).toEqual([expect.stringContaining("blind")]);
});
