import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { check } from "../../src/entries/analysis";
import { workspace } from "../cli/command";
import { factoryOf, place } from "../support/build";
import { headingOf } from "./support";

const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
const QUICK = ["--runs", "10"];
const cut = { inputs: ["job:new"], outputs: ["job:complete"] };

describe("the check command", () => {
  it.each(["customer-support.factory.json", "newsroom"])("proves %s, and says within what", (name) => {
    const { code, stdout, stderr } = workspace().command("check", example(name));
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toContain("no findings");
    expect(stdout.replaceAll("\n", " ")).toMatch(/Proved: .* up to 2 Work .* This assumes/);
  });

  it("saves each scenario as it stands in the JSON, for `run` to repeat", () => {
    const { command, read, cwd } = workspace();
    const draft = example("manual/draft.yaml");
    const { code, stdout } = command("check", draft, ...QUICK, "--json", "--out", "a/b");
    const { findings } = JSON.parse(stdout);
    const stranded = "a/b/stranded-work-page-written-figure-failed.yaml";
    expect(code).toBe(1);
    expect(readdirSync(join(cwd, "a/b"))).toHaveLength(2);
    expect(parse(read(stranded))).toEqual(findings[0].scenario);
    expect(command("run", draft, "--scenario", stranded)).toMatchObject({ code: 1, stderr: "" });

    const overwriting = command("check", draft, ...QUICK, "--scenario", stranded, "--out", "a/b");
    expect(overwriting).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("would overwrite one of the inputs"),
    });
  });

  it("exits 0 for warnings, and keeps users' names as text in the report, the file and its name", () => {
    const name = "../\u001b[2J\n\u009b: x";
    const factory = factoryOf(["job"], { [name]: { ...cut, onRejection: ["job:mid"] } });
    const { command, read, cwd } = workspace({ "f.json": factory });
    const { code, stdout } = command("check", "f.json", ...QUICK, "--out", "out");
    expect(code).toBe(0);
    expect(readdirSync(join(cwd, "out"))).toEqual(["no-consumer-job-mid.yaml"]);
    const saved = read("out/no-consumer-job-mid.yaml");
    expect(parse(saved).rules[0].selector.workstation).toBe(name);
    expect((stdout + saved).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });

  it("reports a spelling that loading has put right", () => {
    const factory = factoryOf(["job"], { cut: { ...cut, on_failure: [place("job:failed")] } });
    const { code, stdout } = workspace({ "f.json": factory }).command("check", "f.json", ...QUICK, "--json");
    expect([code, JSON.parse(stdout).findings.map(headingOf)]).toEqual([
      1,
      ["error hosted-refusal on_failure legacy-spelling"],
    ]);
  });

  it.each([
    ["cron.schedule", { schedule: "0 0 * * 7" }],
    ["cron", { schedule: "@daily", every: "1h" }],
    ["cron.jitter", { every: "1h", jitter: "soon" }],
  ])("finds a refused %s at its line, and neither searches, waives nor mends", (cause, cron) => {
    const factory = factoryOf(["job"], { cut, tick: { behavior: "CRON", cron, outputs: ["job:new"] } });
    const text = JSON.stringify(factory, null, 1);
    const waive = [{ code: "hosted-refusal", at: "tick", reason: "none" }];
    const { command, read } = workspace({ "f.json": text, "s.json": { waive } });
    const { code, stdout } = command(
      "check",
      "f.json",
      "--scenario",
      "s.json",
      "--fix",
      "--report",
      "r.html",
      "--json",
    );
    const { findings, proof } = JSON.parse(stdout);
    expect([code, proof.verdict, findings.map(headingOf)]).toEqual([1, "open", [`error hosted-refusal tick ${cause}`]]);
    expect(text.split("\n")[findings[0].line - 1]).toContain(`"${cause.split(".").at(-1)}":`);
    expect(read("f.json")).toBe(text);
    expect(check({ factory }).findings.map(headingOf)).toEqual(findings.map(headingOf));
    expect(command("run", "f.json").code).toBe(2);
  });

  it("tries the seeds beside the Work that it makes up", () => {
    const seed = { type: "FACTORY_REQUEST_BATCH", works: [{ name: "a", workTypeName: "job", state: "late" }] };
    const { shell } = workspace({ "factory.json": factoryOf(["job"], { cut }), "seed.json": seed });
    const { stdout } = shell(
      "mkdir -p inputs/BATCH/default && mv seed.json inputs/BATCH/default && emulator check . --json",
    );
    const { findings, search } = JSON.parse(stdout);
    expect([findings.map(headingOf), search.madeUp]).toEqual([["warning no-consumer job:late"], ["job:new"]]);
  });

  it.each([
    [["--runs", "many"], "not a whole number"],
    [["--out", "f.json"], 'Cannot write "f.json"'],
  ])("refuses %j", (flags, reason) => {
    const { command } = workspace({ "f.json": factoryOf(["job"], { cut }) });
    expect(command("check", "f.json", ...flags)).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(reason),
    });
  });
});
