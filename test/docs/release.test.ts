// A program that follows a release's docs keeps working. The fixture is `runnableIn` of each page of that release.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { pages, ROOT } from "./blocks";
import { expectOutput, type Runnable, run, runnableIn } from "./run";

const released: (Runnable & { page: string })[] = JSON.parse(
  readFileSync(join(ROOT, "fixtures/docs/examples-0.1.0.json"), "utf8"),
);

/** Examples that printed a result which has since been corrected, with what they must print now. */
const CORRECTED: Record<string, { why: string; prints: RegExp; exitCode?: number }> = {};

const placeOf = ({ page, line }) => `${page}:${line}`;
const inputOf = ({ kind, code, factory, exitCode }: Runnable) => JSON.stringify([kind, code, factory, exitCode]);
const runByTodaysPages = new Set(pages().flatMap(({ text }) => runnableIn(text).map(inputOf)));

for (const example of released.filter((example) => !runByTodaysPages.has(inputOf(example)))) {
  it(`runs the ${example.kind} example that 0.1.0 had at ${placeOf(example)}`, () => {
    const corrected = CORRECTED[placeOf(example)];
    const { status, stdout, stderr } = run(example);
    expect(status, stderr + stdout).toBe(corrected?.exitCode ?? example.exitCode);
    if (corrected) expect(stdout, corrected.why).toMatch(corrected.prints);
    else expectOutput(stdout, example.output);
  });
}

it("excuses only examples that the release had", () => {
  expect(released.map(placeOf)).toEqual(expect.arrayContaining(["README.md:25", ...Object.keys(CORRECTED)]));
});
