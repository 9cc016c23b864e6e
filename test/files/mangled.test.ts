import { join } from "node:path";
import fc from "fast-check";
import { lastValueFrom } from "rxjs";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { emulate, FactoryEmulatorExecutionPausedError } from "../../src";
import { InputError } from "../../src/entries/node";
import { loadInputs } from "../../src/files/inputs";
import { batch, FACTORY, type Files, folderWith, REVIEW, route, WRITE, writeFiles } from "./support";

const AGENTS = "workstations/review/AGENTS.md";
const DOCUMENTS: Record<string, object> = {
  factory: {
    ...FACTORY,
    invocationSignature: { parameters: [{ name: "tone", defaultValue: "dry" }] },
    workers: [{ name: "writer", type: "AGENT_WORKER", stopToken: "DONE", timeout: "1h" }, { name: "reviewer" }],
    workstations: [
      { ...WRITE, resources: [{ name: "desk", capacity: 1 }], limits: { maxRetries: 2 } },
      REVIEW,
      { name: "daily", behavior: "CRON", cron: { schedule: "0 * * * *", jitter: "1m" }, outputs: [route("new")] },
      {
        name: "give-up",
        inputs: [route("written")],
        outputs: [route("failed")],
        guards: [{ type: "VISIT_COUNT", workstation: "review", maxVisits: 2 }],
      },
    ],
  },
  scenario: {
    seed: "s",
    until: "3h",
    capacities: { desk: 1 },
    rules: [
      {
        selector: { workstation: "review", input: { workType: "task" } },
        choices: [
          { weight: 2, duration: { uniform: { min: "1m", max: "5m" } }, cost: 0.5 },
          { result: "rejected", submit: { works: [{ name: "{lead}-{n}", workTypeName: "task", count: 1 }] } },
        ],
      },
    ],
    arrivals: [{ every: "20m", count: 2, work: { workType: "task" } }],
  },
  work: { ...batch("r", "a", "b"), relations: [{ type: "DEPENDS_ON", sourceWorkName: "b", targetWorkName: "a" }] },
  mocks: { mockWorkers: [{ workerName: "writer", workInputs: [{ state: "new" }], runType: "accept" }] },
  [AGENTS]: { type: "AGENT_RUN", onRejection: [route("new")], limits: { maxExecutionTime: "4m" }, stopWords: ["OK"] },
};

type Format = "json" | "yaml";
const fileOf = (name: string, format: Format): string => (name === AGENTS ? name : `${name}.${format}`);

function textOf(name: string, value: unknown, format: Format): string {
  if (name === AGENTS) return `---\n${stringify(value)}---\nReview it.\n`;
  return format === "json" ? JSON.stringify(value, null, 1) : stringify(value);
}

/** Loads and runs the documents with one of them replaced. Anything but a result or a diagnostic is thrown. */
async function attempt(folder: string, format: Format, changed: Files): Promise<"ran" | "refused"> {
  const clean = Object.entries(DOCUMENTS).map(([name, value]) => [fileOf(name, format), textOf(name, value, format)]);
  writeFiles(folder, { ...Object.fromEntries(clean), ...changed });
  const path = (name: string): string => join(folder, fileOf(name, format));
  try {
    const { factory, scenario } = await loadInputs({
      factory: path("factory"),
      scenario: path("scenario"),
      work: [path("work")],
      mockWorkers: path("mocks"),
    });
    await lastValueFrom(emulate({ factory, scenario, limits: { maxEvents: 300 } }));
  } catch (error) {
    if (error instanceof FactoryEmulatorExecutionPausedError) return "ran";
    if (!(error instanceof InputError)) throw error;
    expect(error.problems).not.toEqual([]);
    for (const problem of error.problems) expect(problem.file, problem.message).toContain(folder);
    return "refused";
  }
  return "ran";
}

async function holdsFor(changes: fc.Arbitrary<{ format: Format; changed: Files }>): Promise<void> {
  const folder = folderWith();
  const endings = new Set<string>();
  expect([await attempt(folder, "json", {}), await attempt(folder, "yaml", {})]).toEqual(["ran", "ran"]);
  await fc.assert(
    fc.asyncProperty(changes, async ({ format, changed }) => {
      endings.add(await attempt(folder, format, changed));
    }),
    { seed: 20_300_102, numRuns: Number(process.env.MANGLED_RUNS ?? 120) },
  );
  expect(endings).toEqual(new Set(["ran", "refused"]));
}

const target = fc.tuple(fc.constantFrom(...Object.keys(DOCUMENTS)), fc.constantFrom<Format>("json", "yaml"));
const position = fc.noBias(fc.nat());

it("mangled text gives a result or a diagnostic", () => {
  const marks = [..."{}[]:,\"'#&*!|>?-\\\n\t\0\u00a0\ufeff", "---\n", "<<: ", "&a ", "*a", "/*", "null", "1e999", ""];
  const insertion = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...marks).map((mark) => Buffer.from(mark)) },
    fc.uint8Array({ maxLength: 3 }),
  );
  const edits = fc.array(fc.tuple(position, fc.nat(12), insertion), { minLength: 1, maxLength: 2 });
  return holdsFor(
    fc.tuple(target, edits).map(([[name, format], splices]) => {
      let bytes = Buffer.from(textOf(name, DOCUMENTS[name], format));
      for (const [at, removed, inserted] of splices) {
        const start = at % (bytes.length + 1);
        bytes = Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
      }
      return { format, changed: { [fileOf(name, format)]: bytes } };
    }),
  );
});

function slotsIn(holder: object): [Record<string, unknown>, string][] {
  return Object.entries(holder).flatMap(([key, value]): [Record<string, unknown>, string][] => [
    [holder as Record<string, unknown>, key],
    ...(typeof value === "object" && value !== null ? slotsIn(value) : []),
  ]);
}

it("mangled values give a result or a diagnostic", () => {
  const ownValues = slotsIn(DOCUMENTS).map(([holder, key]) => holder[key]);
  const replacement = fc.oneof(
    fc.constantFrom<unknown>(undefined, null, "", " ", 0, -1, 0.5, 1e21, [], {}, [null], [[]], "__proto__", "forever"),
    fc.constantFrom(...ownValues),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const edits = fc.array(fc.tuple(position, replacement), { minLength: 1, maxLength: 2 });
  return holdsFor(
    fc.tuple(target, edits).map(([[name, format], replacements]) => {
      const root = { document: JSON.parse(JSON.stringify(DOCUMENTS[name])) };
      for (const [at, value] of replacements) {
        const slots = slotsIn(root);
        const [holder, key] = slots[at % slots.length] ?? [root, "document"];
        Object.assign(holder, { [key]: structuredClone(value) });
      }
      return { format, changed: { [fileOf(name, format)]: textOf(name, root.document ?? null, format) } };
    }),
  );
});
