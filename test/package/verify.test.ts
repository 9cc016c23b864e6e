import { describe, expect, it } from "vitest";
import { codeFromText } from "../../scripts/verify/browser.mjs";
import { packedFileProblems } from "../../scripts/verify/packed-files.mjs";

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
