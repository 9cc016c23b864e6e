import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { queueFactory } from "../analysis/summary-factories";
import { MAIN, workspace } from "./command";

const files = {
  "endless.json": { until: "forever", arrivals: [{ every: "1m", work: { workType: "job" } }] },
  "factory.json": queueFactory(2),
  "run.json": "an earlier recording",
};
const endless = "run . --scenario endless.json";

describe.skipIf(process.platform === "win32")("a run that is cut short leaves no partial file", () => {
  test("a closed pipe ends it quietly", () => {
    const { stdout, stderr } = workspace(files).shell(
      `{ emulator ${endless} --events -; echo "exit $?" >&2; } | head -n 1`,
    );
    expect(JSON.parse(stdout).type).toBe("RUN_REQUEST");
    expect(stderr).toBe("exit 0\n");
  });

  test("a closed pipe that costs a recording says so", () => {
    const { shell, list, read } = workspace(files);
    const { stderr } = shell(`{ emulator ${endless} --events - --record run.json; echo "exit $?" >&2; } | head -n 1`);
    expect(stderr).toMatch(/"run.json" was not written.\nexit 2\n$/);
    expect([list(), read("run.json")]).toEqual([Object.keys(files), files["run.json"]]);
  });

  test("a file that cannot grow ends it with the cause", () => {
    const { shell, list, read } = workspace(files);
    const { code, stderr } = shell(`ulimit -f 64; emulator ${endless} --record run.json`);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^error: Cannot write "run.json": .*\n$/);
    expect([list(), read("run.json")]).toEqual([Object.keys(files), files["run.json"]]);
  });

  test("Ctrl-C ends it with the shell's code", async () => {
    const { cwd, list, read } = workspace(files);
    const child = spawn(process.execPath, [MAIN, ...endless.split(" "), "--events", "-", "--record", "run.json"], {
      cwd,
    });
    await once(child.stdout, "data");
    expect(list()).toHaveLength(Object.keys(files).length + 1);
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([130, null]);
    expect([list(), read("run.json")]).toEqual([Object.keys(files), files["run.json"]]);
  });
});

test("a recording keeps the cost of what still ran, which its events cannot show", () => {
  const scenario = { until: "10m", rules: [{ outcomes: [{ duration: "40m", cost: 8 }] }] };
  const { command, read } = workspace({ ...files, "short.json": scenario });
  command("run", ".", "--scenario", "short.json", "--record", "run.json");
  expect(JSON.parse(read("run.json")).emulator.cost).toBe(2);
});
