import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadFactory, loadScenario } from "../../src/entries/node";
import { batch, FACTORY, folderWith, lines, load, refusal } from "./support";

const task = (name: string) => ({ name, workType: "task" });

const V1 = {
  schemaVersion: "factory-emulator-scenario/v1",
  id: "one",
  factory: { name: "press" },
  seed: "s",
  startAt: "2030-01-02T03:04:05.000Z",
  rules: [],
  unmatched: { behavior: "error" },
  initialSubmissions: [{ ...task("own"), state: "new" }],
};

describe("the Work of a run", () => {
  it("is the scenario's, then that of each work file in any form", async () => {
    const files = {
      "s.json": V1,
      "a.json": { request_id: "r", type: "factory_request_batch", works: [{ name: "a", work_type_name: "task" }] },
      "b.yaml": "name: b\nworkType: task",
      "c.json": [task("c")],
      "d.json": [{ works: [task("d")] }, batch(undefined, "e")],
    };
    const { scenario, workSource } = await load(files, {
      scenario: "s.json",
      work: ["a.json", "b.yaml", "c.json", "d.json"],
    });
    expect(workSource).toBe("given");
    expect(scenario.schemaVersion).toBe("factory-emulator-scenario/v2");
    expect(scenario.initialSubmissions).toEqual([
      { works: V1.initialSubmissions },
      batch("r", "a"),
      ...["b", "c", "d"].map((name) => ({ works: [task(name)] })),
      batch(undefined, "e"),
    ]);
  });

  it("is else the seeds: the plain ones as one batch, then each batch file", async () => {
    const { scenario, workSource, warnings } = await load({
      "inputs/BATCH/default/z.json": batch("mixed", "z"),
      "inputs/BATCH/default/notes.md": "no batch",
      "inputs/task/a/same.md": "\ufefffirst\r\n",
      "inputs/task/a/._same.md": Buffer.from([0, 5, 22, 7]),
      "inputs/task/b/same.JSON": '{"not": "a batch"',
      "inputs/task/b/typed.json": { requestId: "typed", type: "FACTORY_REQUEST_BATCH", works: [{ name: "t" }] },
      "inputs/task/b/other.txt": "",
      "inputs/task/b/deeper/deep.md": "",
      "inputs/task/shallow.md": "",
      "inputs/tsak/default/lost.md": "",
    });
    const seed = (name: string, payload: string) => ({ name, workTypeName: "task", payload });
    expect(workSource).toBe("seeds");
    expect(scenario.initialSubmissions).toEqual([
      { type: "FACTORY_REQUEST_BATCH", works: [seed("same", "first\n"), seed("same-2", '{"not": "a batch"')] },
      batch("mixed", "z"),
      batch("typed", "t"),
    ]);
    expect(lines(warnings)).toEqual([
      expect.stringMatching(/^inputs\/tsak: Its seeds are skipped.* "task"/),
      expect.stringMatching(/^inputs\/BATCH\/default\/notes.md: It is skipped/),
    ]);
  });

  it("refuses a seed batch that is broken, or of another type than its folder", async () => {
    const problems = await refusal(
      load({
        "inputs/task/default/a.json": '{"type": "FACTORY_REQUEST_BATCH", "works": [',
        "inputs/task/default/b.json":
          '{"type": "FACTORY_REQUEST_BATCH",\n"works": [{"name": "b", "work_type_name": "idea"}]}',
      }),
    );
    expect(problems).toEqual([
      expect.stringMatching(/^inputs\/task\/default\/a.json:1:\d+: Invalid JSON/),
      expect.stringMatching(/^inputs\/task\/default\/b.json:2:25 works\[0\].workTypeName: .*folder of "task"/),
    ]);
  });

  it("is else made up, if the Factory has a type", async () => {
    expect(await load({})).toMatchObject({
      workSource: "made-up",
      scenario: { initialSubmissions: [{ works: [{ workType: "task" }] }] },
    });
    expect((await load({ "factory.json": { name: "bare" } })).workSource).toBe("none");
  });

  it("has no seeds once there are arrivals", async () => {
    const files = { "s.json": { arrivals: [{ at: "1h", submit: task("late") }] }, "inputs/task/default/a.md": "" };
    const { scenario, workSource } = await load(files, { scenario: "s.json" });
    expect([workSource, scenario.initialSubmissions]).toEqual(["given", undefined]);
  });

  it("warns of a batch whose requestId is taken", async () => {
    const { warnings } = await load(
      { "a.json": batch("r", "a"), "b.json": batch("r", "b") },
      { work: ["a.json", "b.json"] },
    );
    expect(lines(warnings)).toEqual([expect.stringMatching(/^b.json:2:3 requestId: An earlier batch, in "a.json"/)]);
  });
});

it("lays the flags over the scenario", async () => {
  const parameters = [{ name: "depth", aliases: ["z"] }, { name: "tone" }];
  const { scenario } = await load(
    {
      "factory.json": { ...FACTORY, invocationSignature: { parameters } },
      "s.yaml": "seed: a\nuntil: 1h\nargs: { z: 1, tone: dry }\ncapacities: { desk: 5 }",
    },
    { scenario: "s.yaml", seed: "b", until: "5000", args: { depth: "2" }, capacities: { desk: 7 } },
  );
  expect(scenario).toMatchObject({ seed: "b", until: 5000, capacities: { desk: 7 } });
  expect(scenario.args).toEqual({ depth: "2", tone: "dry" });
});

describe("problems", () => {
  it("name the flag that they came from", async () => {
    expect(await refusal(load({}, { until: "soon" }))).toEqual([expect.stringMatching(/^--until: /)]);
    expect(await refusal(load({}, { capacities: { dsk: 1 } }))).toEqual([
      expect.stringMatching(/^--capacity dsk: .*"desk"/),
    ]);
  });

  it("come from every file at once, each at its line", async () => {
    const files = {
      "s.yaml": "rules:\n  - selector: { workstation: reviw }\n    outcomes: [{ result: accepted }]",
      "broken.json": "{",
      "shape.yaml": "- name: a\n  workType: task\n  stat: new",
      "name.yaml": "type: FACTORY_REQUEST_BATCH\nworks:\n  - name: b\n    work_type_name: tsk",
      "mock.json": '{"mockWorkers": [{}]}',
    };
    const work = ["broken.json", "shape.yaml", "name.yaml", "gone.json"];
    const problems = await refusal(load(files, { scenario: "s.yaml", work, mockWorkers: "mock.json" }));
    expect(problems.map((line) => line.split(": ")[0]).sort()).toEqual([
      "broken.json:1:2",
      "gone.json",
      "mock.json:1:18 mockWorkers[0].runType",
      "name.yaml:4:5 works[0].workTypeName",
      "s.yaml:2:17 rules[0].selector.workstation",
      "shape.yaml:3:3 [0].stat",
    ]);
  });

  it("of other files are found even when the Factory is refused", async () => {
    const problems = await refusal(load({ "factory.json": "{", "s.yaml": "sede: a" }, { scenario: "s.yaml" }));
    expect(problems).toEqual([expect.stringMatching(/^factory.json:1:2/), expect.stringMatching(/^s.yaml:1:/)]);
  });

  it("include a key that is given in two spellings", async () => {
    const work = "type: FACTORY_REQUEST_BATCH\nworks:\n  - name: a\n    workTypeName: task\n    work_type_name: task";
    expect(await refusal(load({ "w.yaml": work }, { work: ["w.yaml"] }))).toEqual([
      expect.stringMatching(/^w.yaml:5:5 works\[0\].work_type_name: .*two spellings/),
    ]);
  });

  it("never hold a raw control character", async () => {
    const [problem] = await refusal(load({ "s.json": { "\u001b[2J\u009b": 1 } }, { scenario: "s.json" }));
    expect(problem).toContain("\\u001b[2J\\u009b");
    expect(problem).not.toMatch(/\p{Cc}/u);
  });
});

it("loadScenario keeps a scenario's version, and traces its problems", async () => {
  const folder = folderWith({ "factory.json": FACTORY, "v1.json": V1, "bad.yaml": "seed: a\nuntill: 1h" });
  const factory = await loadFactory(folder);
  expect(await loadScenario(join(folder, "v1.json"), factory)).toEqual(V1);
  expect(await refusal(loadScenario(join(folder, "bad.yaml"), factory))).toEqual([
    expect.stringMatching(/^bad.yaml:2:1 untill: .*"until"/),
  ]);
});
