import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadFactory, loadScenario } from "../../src/entries/node";
import { factoryOf } from "../support/build";
import { FACTORY, folderWith, load, refusal } from "./support";

const LOOKALIKES = ["007", "1.10", "1e3", "0x1F", "+5", "42", "12345678901234567890", "12e4567", ".nan", "True"];

const factoryWith = (word: string) => `
name: ${word}
project: ${word}
work_types: [{ name: ${word}, states: [{ name: ${word}, type: INITIAL }, { name: done, type: TERMINAL }] }]
resources: [{ name: &pool ${word}, capacity: 1e1 }]
workers:
  - { name: ${word}, definition: { model: ${word}, args: [${word}], skipPermissions: true }, resources: *pool }
workstations:
  - name: boil
    worker: ${word}
    inputs: { workType: ${word}, state: ${word} }
    outputs: [{ workType: ${word}, state: done }]
    resource_usage: [${word}]
    env: { capacity: ${word} }
    limits: { maxRetries: 03 }
layout: { x: 1.50 }
`;

const scenarioWith = (word: string) => `
id: ${word}
seed: 7
until: 1e6
capacities: { desk: 01 }
waive: [{ code: ${word}, at: ${word}, reason: ${word} }]
rules:
  - id: ${word}
    selector: { input: { name: ${word}, tags: { count: ${word} } } }
    outcomes:
      - { output: ${word}, duration: 2e3, cost: 1.10, submit: { works: [{ name: ${word}, work_type_name: task, count: 02 }] } }
arrivals: [{ at: 1e3, submit: { name: ${word}, workType: task, input: ${word} } }]
`;

describe.each(LOOKALIKES)("unquoted %s", (word) => {
  const quoted = JSON.stringify(word);

  it("is text in a Factory and its front matter, where numbers stay numbers", async () => {
    const read = (typed: string) =>
      loadFactory(
        folderWith({
          "factory.yaml": factoryWith(typed),
          "workstations/boil/AGENTS.md": `---\nstopWords: [${typed}]\n---\n`,
        }),
      );
    const factory = await read(word);
    expect(factory).toEqual(await read(quoted));
    expect(factory).toMatchObject({
      resources: [{ name: word, capacity: 10 }],
      workers: [{ skipPermissions: true }],
      workstations: [{ stopWords: [word], limits: { maxRetries: 3 } }],
      layout: { x: 1.5 },
    });
  });

  it("is text in a scenario, where numbers stay numbers", async () => {
    const read = (typed: string) =>
      loadScenario(join(folderWith({ "s.yaml": scenarioWith(typed) }), "s.yaml"), FACTORY);
    const scenario = await read(word);
    expect(scenario).toEqual(await read(quoted));
    expect(scenario).toMatchObject({
      until: 1_000_000,
      capacities: { desk: 1 },
      rules: [{ outcomes: [{ output: word, duration: 2000, cost: 1.1, submit: { works: [{ count: 2 }] } }] }],
      arrivals: [{ at: 1000 }],
    });
  });

  it("is text in a work file and a mock file", async () => {
    const read = (typed: string) =>
      load(
        {
          "w.yaml": `type: FACTORY_REQUEST_BATCH\nworks: [{ name: ${typed}, work_type_name: task, work_id: ${typed} }]`,
          "m.yaml": `mockWorkers: [{ workInputs: { workId: ${typed} }, runType: reject, rejectConfig: { stderr: ${typed}, exitCode: 2 } }]`,
        },
        { work: ["w.yaml"], mockWorkers: "m.yaml" },
      );
    const { scenario } = await read(word);
    expect(scenario).toEqual((await read(quoted)).scenario);
    expect(scenario.initialSubmissions).toMatchObject([{ works: [{ name: word, workId: word }] }]);
  });
});

it.each([
  ["7", 7],
  ["1e3", "1e3"],
  ["1.5", "1.5"],
  ["true", "true"],
  ["12345678901234567890", "12345678901234567890"],
])("reads the seed %s as typed", async (typed, seed) => {
  expect((await load({ "s.yaml": `seed: ${typed}` }, { scenario: "s.yaml" })).scenario.seed).toBe(seed);
});

it("keeps YAML's types inside a payload, and a whole payload as typed", async () => {
  const works = ["{ name: 1.10, done: true }", "[1.0]", "1.10", "5"].map(
    (payload, index) => `{ name: w${index}, workTypeName: task, payload: ${payload} }`,
  );
  const { scenario } = await load({ "w.yaml": `type: FACTORY_REQUEST_BATCH\nworks: [${works}]` }, { work: ["w.yaml"] });
  expect(scenario.initialSubmissions[0].works.map(({ payload }) => payload)).toEqual([
    { name: 1.1, done: true },
    [1],
    "1.10",
    5,
  ]);
});

it("reads one anchor as text in one field and as a number in another", async () => {
  const { scenario } = await load({ "s.yaml": "id: &n 010\nuntil: *n" }, { scenario: "s.yaml" });
  expect(scenario).toMatchObject({ id: "010", until: 10 });
});

it("converts nothing in JSON", async () => {
  expect(await refusal(load({ "s.json": { id: 7 } }, { scenario: "s.json" }))).toEqual([
    expect.stringMatching(/ id: /),
  ]);
});

it("keeps the numbers whose fields are named like text", async () => {
  const text = `
prices: { 007: { input: 3.00, output: 15 } }
arrivals: [{ every: 1m, from: 5000, count: 1, work: { workType: job, input: 007 } }]
rules: [{ outcomes: [{ tokens: { input: 800, output: 40 } }] }]`;
  const factory = factoryOf(["job"], {});
  expect(await loadScenario(join(folderWith({ "scenario.yaml": text }), "scenario.yaml"), factory)).toMatchObject({
    prices: { "007": { input: 3, output: 15 } },
    arrivals: [{ from: 5000, work: { input: "007" } }],
    rules: [{ outcomes: [{ tokens: { input: 800, output: 40 } }] }],
  });
});
