import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { anchorsIn, examplesIn, linksIn, pages, ROOT } from "./blocks";
import { expectOutput, run, runnableIn } from "./run";

describe.each(pages())("$page", ({ page, text }) => {
  for (const example of runnableIn(text)) {
    it(`runs the ${example.kind} example at line ${example.line}`, () => {
      const { status, stdout, stderr } = run(example);
      expect(status, stderr + stdout).toBe(example.exitCode);
      expectOutput(stdout, example.output);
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
