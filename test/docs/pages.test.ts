import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import scenarioSchema from "../../schema/scenario.v2.schema.json";
import { anchorsIn, type Example, examplesIn, linksIn, pages, ROOT } from "./blocks";
import { project } from "./project";

function kindOf({ language, code }: Example) {
  if (language !== "yaml") return language;
  const keys = Object.keys(parse(code));
  if (keys.includes("workstations")) return "factory";
  return keys.some((key) => key in scenarioSchema.properties) ? "scenario" : "other YAML";
}

function run(example: Example, earlier: Example[]) {
  const { save, spawn } = project();
  const { code } = example;
  const kind = kindOf(example);
  if (kind === "sh") return spawn("sh", "-ec", code);
  if (kind === "js" || kind === "ts") {
    save("example.js", kind === "ts" ? transformSync(code, { loader: "ts" }).code : code);
    return spawn(process.execPath, "example.js");
  }
  const factory = [...earlier, example].findLast((other) => kindOf(other) === "factory");
  if (factory) save("factory/factory.yaml", factory.code);
  if (kind === "factory") return spawn("factory-emulator", "flatten", "factory");
  save("scenario.yaml", code);
  return spawn("factory-emulator", "run", "factory", "--scenario", "scenario.yaml");
}

describe.each(pages())("$page", ({ page, text }) => {
  const examples = examplesIn(text).filter((example) => kindOf(example) !== "other YAML");

  for (const [index, example] of examples.entries()) {
    it(`runs the ${kindOf(example)} example at line ${example.line}`, () => {
      const { status, stdout, stderr } = run(example, examples.slice(0, index));
      expect(status, stderr + stdout).toBe(example.exitCode);
      const { output } = example;
      if (output?.endsWith("\n...\n")) expect(stdout.slice(0, output.length - 4)).toBe(output.slice(0, -4));
      else if (output !== undefined) expect(stdout).toBe(output);
    });
  }

  it("links only to files and headings that exist", () => {
    const broken = linksIn(text).filter((link) => {
      const [file, anchor] = link.split("#");
      const target = join(ROOT, file ? join(dirname(page), file) : page);
      return !existsSync(target) || (anchor && !anchorsIn(readFileSync(target, "utf8")).includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

describe("the extractor", () => {
  const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\`\n`;

  it("finds the README's command line, stream and session, each with its output", () => {
    const checked = examplesIn(pages()[0].text).filter(({ output }) => output);
    expect(checked.map(({ language }) => language)).toEqual(expect.arrayContaining(["sh", "js"]));
    expect(checked.map(({ code }) => code).join()).toMatch(/factory-emulator run.*emulate\(.*session\.start/s);
  });

  it("reads opt-outs, exit codes, outputs and indented blocks", () => {
    const text = [
      fence("js no-run", "skipped()"),
      fence("", "a diagram"),
      fence("sh exit=2", "false"),
      fence("text output", "oh"),
      fence("js", "console.log(x); // 1, 2").replace(/^(?=.)/gm, "  "),
    ].join("");
    expect(examplesIn(text)).toEqual([
      { line: 7, language: "sh", code: "false\n", exitCode: 2, output: "oh\n" },
      { line: 13, language: "js", code: "console.log(x); // 1, 2\n", exitCode: 0, output: "1\n2\n" },
    ]);
  });

  it("refuses an output that nothing would be compared with", () => {
    expect(() => examplesIn(fence("js", "a") + fence("js no-run", "b") + fence("text output", "c"))).toThrow("line 7");
  });
});
