// A program that follows a release's docs keeps working. The fixture is `runnableIn` of each page of that release.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { pages, ROOT } from "./blocks";
import { expectOutput, type Runnable, run, runnableIn } from "./run";

const released: (Runnable & { page: string })[] = JSON.parse(
  readFileSync(join(ROOT, "fixtures/docs/examples-0.1.0.json"), "utf8"),
);

// These print text for people, which says more now. Its opening lines, with their figures, still hold.
const LINES_THAT_HOLD = { "docs/guide.md:114": 1, "docs/sweep.md:6": 7 };

const placeOf = ({ page, line }) => `${page}:${line}`;
const inputOf = ({ kind, code, factory, exitCode }: Runnable) => JSON.stringify([kind, code, factory, exitCode]);
const runByTodaysPages = new Set(pages().flatMap(({ text }) => runnableIn(text).map(inputOf)));

for (const example of released.filter((example) => !runByTodaysPages.has(inputOf(example)))) {
  it(`runs the ${example.kind} example that 0.1.0 had at ${placeOf(example)}`, () => {
    const { status, stdout, stderr } = run(example);
    expect(status, stderr + stdout).toBe(example.exitCode);
    const lines = LINES_THAT_HOLD[placeOf(example)];
    expectOutput(stdout, lines ? `${example.output.split("\n", lines).join("\n")}\n...\n` : example.output);
  });
}

it("holds the release's examples of every kind", () => {
  expect(new Set(released.map(({ kind }) => kind))).toEqual(new Set(["sh", "js", "ts", "factory", "scenario"]));
});
