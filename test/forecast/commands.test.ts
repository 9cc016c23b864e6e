import { describe, expect, it } from "vitest";
import { workspace } from "../cli/command";
import { hostedOf, recordingOf } from "../fit/recordings";
import { shop, shopScenario } from "../verify/shop";

const own = recordingOf({ factory: shop(2), scenario: shopScenario("a", 8) });
const files = { "own.json": own, "hosted.json": hostedOf(own), "one.json": shop(1) };
const jsonOf = ({ stdout }) => JSON.parse(stdout);

describe("forecast", () => {
  it("answers in words and files, with the same figures on any number of threads", () => {
    const { command, read } = workspace(files);
    const args = ["forecast", "hosted.json", "--at", "30m", "--runs", "20", "--deadline", "1d", "--budget", "1"];
    const { code, stdout } = command(
      ...args,
      "--jobs",
      "1",
      "--csv",
      "a.csv",
      "--runs-csv",
      "b.csv",
      "--report",
      "c.html",
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(/^shop: 20 runs on from 30m.*Half of the runs end within.*within 1d: 100%.*within 1: 0%/s);
    expect(read("b.csv").trim().split("\n")).toHaveLength(21);
    expect(read("c.html")).toContain("Forecast of shop");
    const { point, spent } = jsonOf(command(...args, "--jobs", "2", "--json"));
    expect(read("a.csv")).toContain(`1800000,${spent},20,`);
    expect(read("a.csv")).toContain(`,${point.virtualElapsedMs.mean},`);
  });

  it("adds the Work of --work, and none that a scenario starts with or lacks", () => {
    const { command } = workspace({
      ...files,
      "week.json": shopScenario("a", 8),
      "more.json": { type: "FACTORY_REQUEST_BATCH", works: [{ name: "late", workTypeName: "job" }] },
    });
    const finished = (...flags) =>
      jsonOf(command("forecast", "hosted.json", "--at", "30m", "--runs", "2", "--jobs", "1", "--json", ...flags)).point
        .finished.mean;
    expect([finished("--seed", "b"), finished("--scenario", "week.json", "--work", "more.json")]).toEqual([8, 9]);
  });

  it("refuses a recording that lacks its start, and an output over it", () => {
    const { command } = workspace({
      "cut.json": { ...own, events: own.events.filter(({ type }) => type !== "WORK_REQUEST") },
    });
    expect(command("forecast", "cut.json")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/cut\.json: .*missing/),
    });
    expect(command("forecast", "cut.json", "--csv", "cut.json").stderr).toContain("would overwrite");
  });
});

it("verify exits 1 on a difference, and names the first with its cause", () => {
  const { command } = workspace(files);
  expect(command("verify", "hosted.json")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^(\d+) of \1 recorded/),
  });
  const { code, stdout } = command("verify", "own.json", "--factory", "one.json");
  expect(code).toBe(1);
  expect(stdout).toMatch(/First difference, at 0s: build for job-2\n.*\n.*\n {2}Likely cause: The pool "crew"/);
  expect(jsonOf(command("verify", "own.json", "--json")).differences).toEqual([]);
});

it("view prints a summary, and the same figures for a hosted recording as for our own", () => {
  const { command } = workspace(files);
  expect(command("view", "own.json").stdout).toMatch(/^shop finished after .*\nWork: 8 done/);
  expect(command("view", "hosted.json").stdout).toMatch(/^shop was recorded for .*\nWork: 8 done.*\nreview /s);
  const { cost, dispatches, virtualElapsedMs, workstations } = jsonOf(command("view", "own.json", "--json"));
  expect(jsonOf(command("view", "hosted.json", "--json"))).toMatchObject({
    cost,
    dispatches,
    virtualElapsedMs,
    workstations,
  });
});
