import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadFactory, loadScenario } from "../../src/entries/node";
import { emulate } from "../../src/index";
import { readXml } from "../support/xml";
import { workspace } from "./command";

const factory = (name = "shop") => ({
  name,
  workTypes: [
    {
      name: "task",
      states: [
        { name: "new", type: "INITIAL" },
        { name: "made", type: "PROCESSING" },
        { name: "held", type: "PROCESSING" },
        { name: "done", type: "TERMINAL" },
      ],
    },
  ],
  workers: [{ name: "hand" }],
  workstations: [
    ["make", "new", "made"],
    ["pack", "made", "done"],
  ].map(([name, from, to]) => ({
    name,
    worker: "hand",
    inputs: [{ workType: "task", state: from }],
    outputs: [{ workType: "task", state: to }],
    onFailure: [{ workType: "task", state: "held" }],
  })),
});

const BASE = `initialSubmissions: [{ name: a, workType: task }]
rules:
  - { selector: { workstation: make }, outcomes: [{ duration: 10m, cost: 1.50 }] }
  - { id: packing, selector: { workstation: pack }, outcomes: [{ duration: 5m, cost: 0.25 }] }
`;

function suite(files: Record<string, unknown>) {
  const place = workspace({ "factory.json": factory() });
  mkdirSync(join(place.cwd, "tests/deep"), { recursive: true });
  for (const [name, content] of Object.entries({ "tests/base.yaml": BASE, ...files })) place.save(name, content);
  return place;
}

const MISS = "extends: ../base.yaml\nexpect:\n  status: finished\n  virtualElapsedMs: { max: 14m59s }\n";

describe("test", () => {
  it("runs a folder's scenarios but not their base, and prints expected beside actual", () => {
    const { command } = suite({
      "tests/a.yaml": "extends: base.yaml\nexpect: { cost: { min: 1.750, max: 1.75 }, virtualElapsedMs: { max: 15m } }",
      "tests/deep/b.yml": MISS,
      "tests/notes.md": "Not a scenario.",
    });
    const { code, stdout } = command("test", "factory.json", ".", "tests/a.yaml");
    expect(code).toBe(1);
    expect(stdout).toMatch(/^pass {2}tests\/a.yaml .*\nFAIL {2}tests\/deep\/b.yml/);
    expect(stdout).toMatch(/virtualElapsedMs +at most 14m59s +15m +NOT MET/);
    expect(stdout).toContain("2 scenarios: 1 passed, 1 failed.");
    expect(command("test", "factory.json", "tests/a.yaml", "tests/base.yaml").code).toBe(0);
    expect(command("run", "factory.json", "--scenario", "tests/deep/b.yml").code).toBe(1);
    expect(command("sweep", "factory.json", "--scenario", "tests/deep/b.yml", "--runs", "2").stdout).toMatch(/expect/);
  });

  it("judges a scenario without expect as run does", () => {
    const { command } = suite({ "stuck.yaml": "rules: [{ outcomes: [{ result: failed }] }]" });
    const { code, stdout } = command("test", "factory.json", "stuck.yaml", "--json");
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ passed: 0, failed: 1, scenarios: [{ status: "stuck", passed: false }] });
  });

  it("passes no deadline or budget on a run that did not get to its end", () => {
    const totals = "virtualElapsedMs: { max: 1d }, cost: { max: 9 }";
    const failing = "rules: [{ outcomes: [{ result: failed }] }]";
    const { command } = suite({
      "cut.yaml": `extends: tests/base.yaml\nexpect: { ${totals} }`,
      "stuck.yaml": `${failing}\nexpect: { ${totals} }`,
      "meant.yaml": `${failing}\nexpect: { status: stuck, ${totals} }`,
    });
    const missesOf = (...args) =>
      JSON.parse(command("test", "factory.json", ...args, "--json").stdout).scenarios[0].misses.map(
        ({ message }) => message,
      );
    expect(missesOf("cut.yaml", "--limit", "maxCompletedDispatches=1")).toEqual([
      expect.stringMatching(/^virtualElapsedMs: .* actual stopped by a limit$/),
      "cost: expected at most 9, actual stopped by a limit",
    ]);
    expect(missesOf("stuck.yaml")).toEqual([expect.stringMatching(/^virtualElapsedMs: .* actual stuck$/)]);
    expect(missesOf("meant.yaml")).toEqual([]);
  });

  it.each(["extends: ../factory.json", "workstations: []\nexpect: { status: stuck }"])(
    "does not pass over a scenario as if it were a Factory: %s",
    (text) => {
      const { code, stderr } = suite({ "tests/a.yaml": text }).command("test", "factory.json", "tests");
      expect([code, stderr]).toEqual([2, expect.stringContaining("workstations")]);
    },
  );

  it("exits 2, and runs nothing, on bad input or with no scenario", () => {
    const { command } = suite({ "bad.yaml": "expect: { virtualElapsedMs: { max: soon }, cost: { min: 2, max: 1 } }" });
    const bad = command("test", "factory.json", "tests", "bad.yaml", "gone.yaml");
    expect(bad).toMatchObject({ code: 2, stdout: "" });
    expect(bad.stderr).toMatch(/bad.yaml:1:31 expect.virtualElapsedMs.max: "soon" is not a span/);
    expect(bad.stderr).toMatch(/expect.cost.max: max must not be less/);
    expect(bad.stderr).toMatch(/gone.yaml: It cannot be read/);
    expect(command("test", "factory.json", "tests/deep")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/no scenario/),
    });
    expect(command("test", "factory.json").code).toBe(2);
    expect(command("test", "factory.json", "bad.yaml", "--format", "github").stdout).toMatch(/^::error file=bad.yaml/);
  });

  it("annotates the line of a miss, and keeps names as text", () => {
    const name = 'a,b:c%0A<&"\n::stop\u001b';
    const { command } = suite({ [`tests/deep/${name}.yaml`]: MISS, "factory.json": factory("]]>&amp;\uffff'$&") });
    const lines = command("test", "factory.json", "tests", "--format", "github").stdout.trimEnd().split("\n");
    const escaped = 'tests/deep/a%2Cb%3Ac%250A<&"\\u000a%3A%3Astop\\u001b.yaml';
    expect(lines).toEqual([
      `::error file=${escaped},line=4,col=3,title=${escaped} failed::virtualElapsedMs: expected at most 14m59s, actual 15m`,
      "1 scenario: 0 passed, 1 failed.",
    ]);
    const elements = readXml(command("test", "factory.json", "tests", "--format", "junit").stdout);
    expect(elements.map(({ tag }) => tag)).toEqual(["testsuites", "testsuite", "testcase", "failure"]);
    expect(elements[1]).toMatchObject({ name: "]]>&amp;\\uffff'$&", tests: "1", failures: "1" });
    expect(elements[2]?.name).toBe('tests/deep/a,b:c%0A<&"\\u000a::stop\\u001b.yaml');
  });
});

describe("extends", () => {
  it("puts a file's own rules first, drops those that they override, and replaces other fields", async () => {
    const { cwd } = suite({
      "tests/mid.yaml":
        "extends: base.yaml\nseed: mid\nuntil: 1h\nrules: [{ selector: { workstation: make }, outcomes: [{}] }]",
      "top.json": {
        extends: "tests/mid.yaml",
        seed: "top",
        rules: [{ selector: { input: { name: "b" } }, outcomes: [{}] }],
      },
    });
    const scenario = await loadScenario(join(cwd, "top.json"), await loadFactory(join(cwd, "factory.json")));
    expect(scenario).toMatchObject({ seed: "top", until: "1h", initialSubmissions: [{ name: "a" }] });
    expect(scenario.rules).toMatchObject([
      { selector: { input: { name: "b" } } },
      { selector: { workstation: "make" }, outcomes: [{}] },
      { id: "packing" },
    ]);
    expect(scenario).not.toHaveProperty("extends");
  });

  it("locates a cycle, a missing file and an error in a base", () => {
    const { command, read } = suite({
      "a.yaml": "extends: b.yaml",
      "b.yaml": "seed: b\nextends: ./a.yaml",
      "lost.yaml": "\nextends: tests/gone.yaml",
      "typo.yaml":
        "rules:\n  - { selector: { workstation: make }, outcomes: [{}] }\n  - { selector: { workstation: pak }, outcomes: [{}] }",
      "child.yaml": "extends: typo.yaml\nrules: [{ selector: { workstation: make }, outcomes: [{}] }]",
      "fine.yaml": "extends: tests/base.yaml",
    });
    const run = (...args: string[]) => command("run", "factory.json", "--scenario", ...args).stderr;
    expect(run("a.yaml")).toMatch(/b.yaml:2:1 extends: .*cycle: "a.yaml" extends "b.yaml" extends "a.yaml"/);
    expect(run("lost.yaml")).toMatch(/lost.yaml:2:1 extends: "tests\/gone.yaml" cannot be read/);
    expect(run("child.yaml")).toMatch(/typo.yaml:3:19 rules\[1\].selector.workstation/);
    expect(run("fine.yaml", "--record", "tests/base.yaml")).toMatch(/would overwrite one of the inputs/);
    expect(read("tests/base.yaml")).toBe(BASE);
  });

  it("is refused, and not ignored, where there is no file", () => {
    expect(() => emulate({ factory: factory(), scenario: { extends: "base.yaml" } as never })).toThrow(/loadScenario/);
  });
});
