import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { loadFactory } from "../../src/entries/node";
import { workspace } from "../cli/command";
import { factoryOf, place } from "../support/build";
import { hostedOf, recordingOf } from "./recordings";

const factory = factoryOf(["job"], { saw: { inputs: ["job:new"], outputs: ["job:complete"] } });
const scenario = {
  initialSubmissions: ["a", "b", "c", "d"].map((name) => ({ name, workType: "job" })),
  rules: [{ cursor: { scope: "rule" }, outcomes: [{ result: "failed", duration: "10s" }, { duration: "2m" }] }],
};
const recording = recordingOf({ factory, scenario });

describe("fit", () => {
  it("prints YAML with sample sizes, or the same as JSON, and warns on standard error", () => {
    const { command, save } = workspace({ "factory.json": factory, "made.json": scenario });
    command("run", "factory.json", "--scenario", "made.json", "--record", "run.json");
    const { code, stdout, stderr } = command("fit", "run.json");
    expect(code).toBe(0);
    expect(stdout).toContain("# saw: 4 dispatches (thin), mean 1m33s.");
    expect(stdout).toContain("- { weight: 3, result: accepted, duration: 2m } # 3 of 4, 75%");
    expect(stderr).toMatch(/^warning: The sample for "saw" is thin: 4 dispatches.*\n$/);
    expect(JSON.parse(command("fit", "run.json", "--json").stdout)).toEqual(parse(stdout));

    save("fitted.yaml", stdout);
    const again = command("run", "run.json", "--scenario", "fitted.yaml", "--json");
    expect([again.code, JSON.parse(again.stdout).dispatches]).toEqual([0, 4]);
  });

  it("takes a folder's recordings at any depth, the oldest first, and passes over other files", () => {
    const at = (startAt, name) =>
      hostedOf(recordingOf({ factory, scenario: { startAt, initialSubmissions: [{ name, workType: "job" }] } }));
    const { command, save } = workspace({
      "runs/a/new.json": at("2026-02-01T00:00:00Z", "new"),
      "runs/b/c/old.log": at("2026-01-01T00:00:00Z", "old"),
      "runs/notes.txt": "late van",
      "runs/factory.json": factory,
      "runs/broken.json": "{ nope",
      "other/notes.txt": "nothing",
    });
    const listed = command("fit", "runs/b/c/old.log", "runs/a/new.json");
    expect(command("fit", "runs")).toEqual({ ...listed, code: 0 });
    expect(command("fit", "other")).toMatchObject({ code: 2, stderr: expect.stringContaining("holds no recording") });
    save("runs/cut.json", JSON.stringify(recording).slice(0, -50));
    expect(command("fit", "runs")).toMatchObject({ code: 2, stderr: expect.stringContaining("cut.json") });
  });

  it("keeps users' text as text", () => {
    const name = "saw\nuntil: 1ms # \u001b[31m\u202e";
    const hostile = factoryOf(["job"], { [name]: { inputs: ["job:new"], outputs: ["job:complete"] } });
    const works = ["no", "1e3", "0x1d", "5m", "a: [b", " #"].map((name) => ({
      name,
      workType: "job",
      tags: { [name]: name },
    }));
    const { command } = workspace({
      "run.json": recordingOf({ factory: hostile, scenario: { initialSubmissions: works } }),
    });
    const { stdout, stderr } = command("fit", "run.json");
    expect([...(stdout + stderr)].filter((character) => "\u001b\u202e".includes(character))).toEqual([]);
    expect(parse(stdout)).toEqual({
      schemaVersion: "factory-emulator-scenario/v2",
      rules: [{ selector: { workstation: name }, choices: [expect.anything()] }],
      initialSubmissions: [{ works }],
    });
  });

  it("names every bad file, and prints nothing", () => {
    const other = recordingOf({ factory: factoryOf(["job"], { sew: { inputs: ["job:new"], outputs: ["job:mid"] } }) });
    const { command } = workspace({ "run.json": recording, "other.json": other, "factory.json": factory });
    expect(command("fit", "run.json", "factory.json", "absent.json")).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^error: factory.json.*not a recording.*\nerror: absent.json: It cannot be read/),
    });
    expect(command("fit", "run.json", "other.json")).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^error: other.json: This is a recording of another Factory/),
    });
  });
});

describe("a recording as the Factory", () => {
  const lines = recording.events.map((event) => JSON.stringify(event));
  const load = async (content) => {
    const warnings = [];
    const { cwd } = workspace({ saved: content });
    const loaded = await loadFactory(`${cwd}/saved`, { onWarning: ({ message }) => warnings.push(message) });
    return { loaded, warnings };
  };

  it.each([
    ["our own", recording],
    ["hosted's", hostedOf(recording)],
    ["one event a line", lines.join("\r\n")],
    ["a saved stream", `id: 1\n${lines.map((line) => `data: ${line}\n\n`).join("")}`],
  ])("may be %s", async (_, content) => {
    expect(await load(content)).toEqual({ loaded: recording.factory, warnings: [] });
  });

  it("gives the very run that it records, through a pipe too", () => {
    const { command, shell } = workspace({ "factory.json": factory, "made.json": scenario });
    const first = command("run", "factory.json", "--scenario", "made.json", "--record", "run.json", "--events", "-");
    const { stdout } = shell("cat run.json | emulator run /dev/stdin --scenario made.json --events -");
    expect(stdout).toContain("SESSION_COMPLETED");
    expect(stdout).toBe(first.stdout);
  });

  it("has what cannot run without its unrecorded guard or schedule switched off, with a warning", async () => {
    const hosted = hostedOf(recording, ({ payload }) => {
      if (payload.factory?.workstations.length !== 1) return;
      payload.factory.workstations.push(
        { name: "quit", type: "LOGICAL_MOVE", inputs: [place("job:new")], outputs: [place("job:failed")] },
        { name: "pass", type: "LOGICAL_MOVE", inputs: [place("job:mid")], outputs: [place("job:late")] },
        { name: "nightly", worker: "crew", behavior: "CRON", outputs: [place("job:new")] },
      );
    });
    const { code, stdout, stderr } = workspace({ "run.json": hosted }).command(
      "run",
      "run.json",
      "--until",
      "3000d",
      "--json",
    );
    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/no guards, so the move "quit".*\n.*no schedule for "nightly", so it never fires/);
    const fired = JSON.parse(stdout).workstations.map(({ name, dispatches }) => `${name} ${dispatches}`);
    expect(fired).toEqual(["saw 1", "pass 0", "nightly 0"]);
  });

  it("is refused if it holds none, or is damaged", async () => {
    await expect(load(lines.slice(3).join("\n"))).rejects.toThrow("This recording holds no Factory");
    await expect(load(lines.with(4, "{oops").join("\n"))).rejects.toThrow(/saved:5: This is not valid JSON/);
  });

  it("is not what a Factory is taken for that only quotes one", async () => {
    const { loaded } = await load({ ...factory, sample: { schemaVersion: "factory-recording/v1" } });
    expect(loaded.name).toBe("shop");
  });
});
