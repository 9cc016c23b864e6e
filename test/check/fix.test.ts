import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { describe, expect, it } from "vitest";
import { check, Review } from "../../src/analysis";
import { FactoryDraft, loadFactory } from "../../src/files";
import { workspace } from "../cli/command";
import { factoryOf } from "../support/build";
import { readXml } from "../support/xml";
import { headingOf } from "./support";

const DRAFT = readFileSync(new URL("../../examples/manual/draft.yaml", import.meta.url), "utf8");
const QUICK = ["--runs", "0"];

const ROOT = `// A shop.
{
    "name": "shop",
    "workTypes": [
        {
            "name": "job",
            "states": [
                { "name": "new", "type": "INITIAL" },
                { "name": "done", "type": "TERMINAL" } // The end.
            ]
        }
    ],
    "workers": [{ "name": "hand" }],
    "workstations": [
        { "name": "cut", "env": { "A": "hunter\\"2" }, "worker": "hand", "outputs": { "workType": "job", "state": "done" } }
    ]
}
`;
const AGENTS = `---
x-key: &key hunter3
inputs: [{ work_type: job, state: new }] # Why.
env:
  B: *key
  C: |
    hunter4
timeout: 1h
---
Cut it.
`;

function shop(encode = (text: string): Buffer => Buffer.from(text)) {
  const place = workspace();
  const paths = ["factory.json", "workstations/cut/AGENTS.md"].map((name) => join(place.cwd, name));
  mkdirSync(join(place.cwd, "workstations/cut"), { recursive: true });
  for (const [index, text] of [ROOT, AGENTS].entries()) writeFileSync(paths[index], encode(text));
  return { ...place, paths, bytes: () => paths.map((path) => readFileSync(path)) };
}

const MENDED = [
  ROOT.replace(" // The end.", ', // The end.\n                { "name": "failed", "type": "FAILED" }'),
  AGENTS.replace("work_type", "workType").replace("timeout: 1h", "limits: { maxExecutionTime: 1h }"),
];

describe("check --fix", () => {
  it("takes the manual's draft to no findings as --dry-run says, and then changes nothing", () => {
    const { command, read, cwd } = workspace({ "draft.yaml": DRAFT });
    const dry = command("check", "draft.yaml", ...QUICK, "--fix", "--dry-run");
    expect([dry.code, read("draft.yaml")]).toEqual([1, DRAFT]);

    const { code, stdout } = command("check", "draft.yaml", ...QUICK, "--fix", "--json");
    expect([code, JSON.parse(stdout).findings]).toEqual([0, []]);
    expect(read("draft.yaml")).toBe(applyPatch(DRAFT, dry.stdout));
    const kept = read("draft.yaml").replace(", guards: [{ type: SAME_NAME, matchInput: page }]", "");
    expect(kept.slice(0, DRAFT.length)).toBe(DRAFT);

    const { ino } = statSync(join(cwd, "draft.yaml"));
    expect(command("check", "draft.yaml", ...QUICK, "--fix").stderr).toContain("nothing was changed");
    expect(statSync(join(cwd, "draft.yaml")).ino).toBe(ino);
  });

  it.each([
    ["plain", (text) => Buffer.from(text)],
    ["CRLF with a byte-order mark", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("changes only what it must in JSON and front matter: %s", (_, encode) => {
    const { command, bytes, paths } = shop(encode);
    chmodSync(paths[0], 0o666);
    expect(command("check", ".", ...QUICK, "--fix").code).toBe(0);
    expect(bytes().map(String)).toEqual(MENDED.map(encode).map(String));
    expect(statSync(paths[0]).mode & 0o777).toBe(0o666);
  });

  it("shows no secret in a diff or a patch", () => {
    const { command } = shop();
    const { stdout, stderr } = command("check", ".", ...QUICK, "--dry-run", "--json");
    expect(JSON.parse(stdout).diff).toMatch(/x-key: &key \[redacted\]\n-inputs/);
    expect(stdout + stderr).not.toContain("hunter");
  });

  it("writes no file if one of them has been changed meanwhile", async () => {
    const { cwd, bytes, paths, list } = shop();
    const review = new Review({ factory: await loadFactory(cwd), runs: 0 });
    const draft = await FactoryDraft.open(cwd, review.provenance);
    const [[, inRoot], [, inFrontMatter]] = [...review.mends()].reverse();
    await draft.apply(inRoot.patch, inRoot.factory);
    await draft.apply(inFrontMatter.patch, inRoot.factory);
    expect(draft.files).toEqual(paths);
    writeFileSync(paths[1], `${AGENTS}More.`);
    const before = bytes();
    await expect(draft.save()).rejects.toThrow(/changed during the check/);
    expect([bytes(), list()]).toEqual([before, ["factory.json", "workstations"]]);
  });

  it("leaves alone an anchor that other parts share, and refuses a recording", () => {
    const text = `workTypes:
  - { name: a, states: &states [{ name: new, type: INITIAL }, { name: done, type: TERMINAL }] }
  - { name: b, states: *states }
workers: [{ name: w }]
workstations: [{ name: s, worker: w, inputs: [{ workType: a, state: new }], outputs: [{ workType: a, state: done }] }]
`;
    const { command, read } = workspace({ "f.yaml": text });
    expect(command("check", "f.yaml", ...QUICK, "--fix")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("by hand"),
    });
    expect(read("f.yaml")).toBe(text);
    command("run", "f.yaml", "--record", "r.json");
    expect(command("check", "r.json", ...QUICK, "--fix")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("cannot be mended"),
    });
  });
});

describe("a finding's place", () => {
  it("is the same from the command and from a loaded Factory, whose seeds count too", async () => {
    const { command, cwd, save } = shop();
    save("factory.json", ROOT.replace('"INITIAL" },', '"INITIAL" }, { "name": "late", "type": "PROCESSING" },'));
    mkdirSync(join(cwd, "inputs/BATCH/default"), { recursive: true });
    save("inputs/BATCH/default/a.json", {
      type: "FACTORY_REQUEST_BATCH",
      works: [{ name: "a", workTypeName: "job", state: "late" }],
    });
    const { findings } = JSON.parse(command("check", cwd, ...QUICK, "--json").stdout);
    expect(findings.map((one) => `${headingOf(one)} ${one.file.slice(cwd.length)}:${one.line}:${one.column}`)).toEqual([
      "error hosted-refusal work_type legacy-spelling /workstations/cut/AGENTS.md:3:12",
      "error hosted-refusal timeout legacy-spelling /workstations/cut/AGENTS.md:8:1",
      "error unroutable cut /factory.json:15:11",
      "warning no-consumer job:late /factory.json:8:57",
    ]);
    expect(check({ factory: await loadFactory(cwd), runs: 0 }).findings).toEqual(findings);
  });
});

describe("check --format", () => {
  const name = 'a%0A,<&">]]>\n::error::[x](y){0}\u001b';
  const shown = 'a%0A,<&">]]>\\u000a::error::[x](y){0}\\u001b';
  const factory = factoryOf(
    ["job"],
    { [name]: { inputs: ["job:new"], outputs: ["job:complete"], resources: [{ name: "p", capacity: 2 }] } },
    { resources: [{ name: "p", capacity: 1 }] },
  );
  const waive = [{ code: "unroutable", at: "x", reason: "none" }];
  const print = (format) => {
    const { command } = workspace({ "my f#.json": factory, "s.json": { waive } });
    const { code, stdout } = command("check", "my f#.json", ...QUICK, "--scenario", "s.json", "--format", format);
    expect(code).toBe(1);
    return stdout;
  };

  it("github has one command a line", () => {
    const lines = print("github").trimEnd().split("\n");
    expect(lines).toHaveLength(3);
    expect(lines[0]).toMatch(
      /^::error file=my f#.json,line=1,col=\d+,title=impossible-claim at a%250A%2C[^:,]*::a%250A,/,
    );
    expect(lines[1]).toMatch(/^::warning file=s.json,line=1,col=11,/);
  });

  it("junit fails only errors", () => {
    const elements = readXml(print("junit"));
    expect(elements[1]).toMatchObject({ tests: "3", failures: "1" });
    expect(elements.map((element) => element.name)).toContain(`impossible-claim at ${shown} (cause: p)`);
  });

  it("sarif has a URI for the file, and no link made of a name", () => {
    const [{ results, tool }] = JSON.parse(print("sarif")).runs;
    expect(results[0].locations[0].physicalLocation).toMatchObject({
      artifactLocation: { uri: "my%20f%23.json" },
      region: { startLine: 1 },
    });
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual([
      "impossible-claim",
      "unused-waiver",
    ]);
    expect(results[0].message.text).toContain("\\[x\\](y){{0}}");
  });
});
