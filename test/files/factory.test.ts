import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { loadFactory, type Problem } from "../../src/entries/node";
import { FACTORY, type Files, folderWith, lines, REVIEW, refusal, route, WRITE } from "./support";

const front = (settings: object): string => `---\n${stringify(settings)}---\nThe prompt.\n---\nmore: prompt\n`;

async function loadFolder(files: Files) {
  const warnings: Problem[] = [];
  const folder = folderWith({ "factory.json": FACTORY, ...files });
  const factory = await loadFactory(folder, { onWarning: (warning) => warnings.push(warning) });
  return { ...factory, warnings: lines(warnings) };
}

describe("the root file", () => {
  it.each(["factory.json", "factory.yaml", "factory.yml", "Factory.JSON"])("may be %s", async (name) => {
    const folder = folderWith({ [name]: /json/i.test(name) ? FACTORY : stringify(FACTORY) });
    expect(await loadFactory(folder)).toEqual(FACTORY);
    expect(await loadFactory(join(folder, name))).toEqual(FACTORY);
  });

  it("gives mutable JSON, named after its folder if it has no name", async () => {
    const factory = await loadFactory(
      join(folderWith({ "my press/a.json": { ...FACTORY, name: null } }), "my press/a.json"),
    );
    expect(factory.name).toBe("my press");
    expect(Object.isFrozen(factory.workstations?.[0])).toBe(false);
  });

  it.each<[Files, RegExp]>([
    [{ "factory.json": FACTORY, "factory.yml": "" }, /"factory.json" and "factory.yml". Keep one/],
    [{ "factory/factory.json": FACTORY }, /holds none of factory.json.* Did you mean "factory"/],
    [{ "factory.js": "throw 1" }, /^factory.js: This is a JavaScript orchestrator/],
    [{ "factory.json": "[]" }, /must be an object with keys, but the file holds a list/],
  ])("is refused, case %#", async (files, message) => {
    expect(await refusal(loadFactory(folderWith(files)))).toEqual([expect.stringMatching(message)]);
  });

  it("traces a problem through legacy spellings", async () => {
    const yaml = `${stringify({ ...FACTORY, workstations: undefined })}workstations:
  - name: write
    definition:
      worker: writr
    kind: sometimes
    inputs: [{ workType: task, state: new }]
    outputs: [{ workType: task, state: written }]
    on_failure: { work_type: task, state: faild }
`;
    const lineOf = (word: string) => yaml.split("\n").findIndex((line) => line.includes(word)) + 1;
    expect(
      (await refusal(loadFactory(folderWith({ "factory.yaml": yaml })))).map((line) => line.split(": ")[0]).sort(),
    ).toEqual([
      `factory.yaml:${lineOf("writr")}:7 workstations[0].worker`,
      `factory.yaml:${lineOf("sometimes")}:5 workstations[0].behavior`,
      `factory.yaml:${lineOf("faild")}:36 workstations[0].onFailure[0].state`,
    ]);
  });
});

describe("front matter", () => {
  it("defines a worker, unless the root gives it a type", async () => {
    const { workers } = await loadFolder({
      "factory.json": {
        ...FACTORY,
        workers: [
          { name: "writer", model: "a", timeout: "1h" },
          { name: "reviewer", type: "SCRIPT_WORKER" },
        ],
      },
      "workers/writer/AGENTS.md": front({
        name: "other",
        type: "model_worker",
        model: "b",
        timeout: "",
        resources: "desk",
      }),
      "workers/reviewer/AGENTS.md": "---\nnot: [read\n",
      "workers/undeclared/AGENTS.md": "---\nnot: [read\n",
    });
    expect(workers).toEqual([
      { name: "writer", type: "MODEL_WORKER", model: "b", timeout: "1h", resources: [{ name: "desk", capacity: 1 }] },
      { name: "reviewer", type: "SCRIPT_WORKER" },
    ]);
  });

  it("replaces a station's fields, merges its limits and unites its stop words", async () => {
    const write = { ...WRITE, limits: { maxRetries: 2, maxExecutionTime: "1h" }, stopWords: ["B", "A"] };
    const { workstations } = await loadFolder({
      "factory.json": { ...FACTORY, workstations: [write, REVIEW] },
      "workstations/write/AGENTS.md": front({
        behavior: "repeater",
        inputs: [],
        outputs: [route("complete")],
        limits: { maxRetries: 0, maxExecutionTime: "5m" },
        stopWords: ["A", "C"],
      }).replaceAll("\n", "\r\n"),
      "workstations/review/AGENTS.md": "Only a prompt.\n---\nworker: nobody\n---\n",
    });
    const merged = { limits: { maxRetries: 2, maxExecutionTime: "5m" }, stopWords: ["B", "A", "C"] };
    expect(workstations).toEqual([{ ...WRITE, behavior: "REPEATER", outputs: [route("complete")], ...merged }, REVIEW]);
  });

  it("is found under a decomposed folder name, in any case of AGENTS.md", async () => {
    const { workstations } = await loadFolder({
      "factory.json": { ...FACTORY, workstations: [{ ...WRITE, name: "écrire" }, REVIEW] },
      [`workstations/${"écrire".normalize("NFD")}/agents.MD`]: Buffer.from(
        `\ufeff${front({ behavior: "REPEATER" })}`,
        "utf16le",
      ),
    });
    expect(workstations?.[0]?.behavior).toBe("REPEATER");
  });

  it("has its problems reported at its own lines, with those of other files", async () => {
    const problems = await refusal(
      loadFolder({
        "factory.json": { ...FACTORY, workstations: [WRITE, { name: "review" }] },
        "workers/writer/AGENTS.md": "---\n- a list\n---\n",
        "workstations/write/AGENTS.md": "---\ntype: AGENT_RUN\nworker: writr\non_failure: []\nonFailure: []\n---\n",
        "workstations/review/AGENTS.md": "---\nworker: reviewer\n",
      }),
    );
    expect(problems).toEqual([
      'workers/writer/AGENTS.md:1:1: Front matter must be "key: value" lines.',
      expect.stringMatching(/^workstations\/write\/AGENTS.md:4:1 on_failure: .*two spellings/),
      'workstations/review/AGENTS.md:1:1: The front matter has no closing "---" line.',
      expect.stringMatching(/^workstations\/write\/AGENTS.md:3:1 worker: .*Did you mean "writer"/),
    ]);
  });

  it("warns of a typo, of a late opening line and of a worker left undefined", async () => {
    const { warnings } = await loadFolder({
      "workers/writer/AGENTS.md": front({ type: "AGENT_WORKER" }),
      "workers/reviewer/AGENTS.md": `\n${front({ type: "AGENT_WORKER" })}`,
      "workstations/write/AGENTS.md": front({ onFailur: [route("failed")] }),
    });
    expect(warnings).toEqual([
      expect.stringMatching(/^workers\/reviewer\/AGENTS.md:1:1: .*very first line/),
      expect.stringMatching(/^workstations\/write\/AGENTS.md:2:1 onFailur: .*"onFailure"/),
      expect.stringMatching(/^factory.json:\d+:5 workers\[1\]: The worker "reviewer" has no type/),
    ]);
  });

  it("is never read from outside the Factory's folder", async () => {
    const folder = folderWith({
      "outside/AGENTS.md": front({ type: "SCRIPT_WORKER" }),
      "press/factory.json": { ...FACTORY, workers: [...FACTORY.workers, { name: "../outside" }] },
      "press/workers/.keep": "",
    });
    expect((await loadFactory(join(folder, "press"))).workers?.[2]).toEqual({ name: "../outside" });
    symlinkSync(join(folder, "outside"), join(folder, "press/workers/writer"));
    expect(await refusal(loadFactory(join(folder, "press")))).toEqual([
      expect.stringMatching(/^press\/workers\/writer: It is a link that leads out/),
    ]);
  });
});
