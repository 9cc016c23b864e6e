// Finds the examples in README.md and in every page under docs/. A new page needs no registering.
//
// A block opts in by its language, and opts out with `no-run` after it, as in "```ts no-run".
//
//   js, ts   runs as a module of its own. A comment after a console.log call gives the line that it must print,
//            or several lines with ", " between them.
//   sh       runs under `sh -e`, with `factory-emulator` on the path.
//   yaml     must parse. With `workstations` it is a Factory. With a scenario's keys it is a scenario, and is given to
//            `run` with the page's latest Factory, or else the newsroom; an `expect` in it is thereby checked.
//
// Each must exit with 0, or with N if `exit=N` follows its language. A "```text output" block gives the standard output
// of the example before it; a last line of "..." stands for the rest. Blocks in other languages are left alone.
// An example runs in a folder of its own that holds examples/, and the newsroom as ./factory and ./week.yaml.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const RUNNABLE = ["js", "ts", "sh", "yaml"];
const FENCE = /^( *)(`{3,})([^`\n]*)\n([\s\S]*?)^\1\2 *$/gm;

export interface Example {
  line: number;
  language: string;
  code: string;
  exitCode: number;
  output?: string;
}

export function pages(): { page: string; text: string }[] {
  const docs = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" });
  return ["README.md", ...docs.filter((name) => name.endsWith(".md")).map((name) => join("docs", name))].map(
    (page) => ({
      page,
      text: readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n"),
    }),
  );
}

function commentedOutput(code: string): string | undefined {
  const comments = [...code.matchAll(/console\.log\(.*; \/\/ (.*)$/gm)].map(([, comment]) => comment);
  return comments.length > 0 ? `${comments.flatMap((comment) => comment.split(", ")).join("\n")}\n` : undefined;
}

export function examplesIn(text: string): Example[] {
  const examples: Example[] = [];
  let previous: Example | undefined;
  for (const { 1: indent, 3: info, 4: body, index } of text.matchAll(FENCE)) {
    const [language, ...flags] = info.trim().split(/\s+/);
    const code = body.replace(new RegExp(`^${indent}`, "gm"), "");
    const line = text.slice(0, index).split("\n").length;
    if (flags.includes("output")) {
      if (!previous) throw new Error(`The output at line ${line} follows no example that is run.`);
      previous.output = code;
    }
    previous = undefined;
    if (!RUNNABLE.includes(language) || flags.includes("no-run")) continue;
    const exitCode = Number(flags.find((flag) => flag.startsWith("exit="))?.slice(5) ?? 0);
    previous = { line, language, code, exitCode, output: commentedOutput(code) };
    examples.push(previous);
  }
  return examples;
}

/** The targets of a page's relative links. */
export function linksIn(text: string): string[] {
  const targets = [...text.replace(FENCE, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** The anchors that GitHub gives a page's headings. */
export function anchorsIn(text: string): string[] {
  return [...text.replace(FENCE, "").matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}
