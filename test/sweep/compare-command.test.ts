import { expect, test } from "vitest";
import { compare } from "../../src/analysis";
import { compareReport } from "../../src/cli/compare/report";
import { workspace } from "../cli/command";
import { deadEnd, exponential, jobs, tailor, tailorScenario } from "./support";

const roomier = { ...tailor, resources: tailor.resources.map((pool) => ({ ...pool, capacity: 4 })) };
const files = { "old.json": tailor, "new.json": roomier, "week.json": tailorScenario };
const words = (line) => `compare old.json ${line} --scenario week.json`.split(" ");

test("it gives the differences as JSON and CSV, the same for any --jobs", () => {
  const { command, read } = workspace(files);
  const line = "new.json --runs 12 --deadline 1h --budget 4.5 --json --csv sides.csv --runs-csv runs.csv --jobs";
  const [one, two] = [1, 2].map((count) => ({ ...command(...words(`${line} ${count}`)), runs: read("runs.csv") }));
  expect(one).toMatchObject({ code: 0, stderr: "" });
  expect(two).toEqual(one);
  const { base, other, difference } = JSON.parse(one.stdout);
  expect(difference.virtualElapsedMs.mean).toBeCloseTo(other.virtualElapsedMs.mean - base.virtualElapsedMs.mean, 3);
  expect(read("sides.csv")).toMatch(/^"side",.*\n"base",.*\n"other",.*\n"difference",.*\n$/);

  const [headings, ...rows] = one.runs
    .trim()
    .split("\n")
    .map((row) => JSON.parse(`[${row}]`));
  const column = (name) => rows.filter(([side]) => side === "base").map((row) => row[headings.indexOf(name)]);
  expect(rows).toHaveLength(24);
  expect(column("seed").at(-1)).toBe("default-12");
  expect(column("virtualElapsedMs").sort((a, b) => a - b)[5]).toBe(base.tails.virtualElapsedMs.p50);
  expect(column("withinDeadline").filter(Boolean).length / 12).toBe(base.withinDeadline.mean);
});

test.each([
  ["--runs 5", "There is nothing to compare it with."],
  ["new.json --deadline 5", '"5" is not a span'],
  ["new.json --budget $200", '"$200" is not a plain number'],
  ["new.json --until 1h --warm-up 2h", "error: --warm-up: Must be shorter than until"],
  ["new.json --runs-csv new.json", "would overwrite one of the inputs"],
])("%s exits 2 and writes nothing", (line, message) => {
  const { command, list } = workspace(files);
  const before = list();
  expect(command(...words(`${line} --csv sides.csv`))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(list()).toEqual(before);
});

const scenarioOf = (id, ...choices) => ({ initialSubmissions: jobs(1), rules: [{ id, choices }] });
const usual = { duration: exponential("10m"), cost: 1 };

test.each([
  [
    "other luck alone",
    scenarioOf("b", usual),
    "There is no telling them apart. What difference there is may be chance",
  ],
  [
    "a trade",
    scenarioOf("a", { duration: exponential("5m"), cost: 2 }),
    "better in total time (50% less) and lead time (50% less), but worse in cost (100% more).",
  ],
  ["runs that get stuck cheaply", scenarioOf("a", usual, { result: "rejected" }), "The other is worse in stuck runs."],
])("the words for %s", async (_, scenario, sentence) => {
  const result = await compare({ factory: deadEnd, scenario: scenarioOf("a", usual), other: { scenario }, runs: 30 });
  expect(compareReport("shop", { base: "a", other: "b" }, result).conclusions[0]).toContain(sentence);
});
