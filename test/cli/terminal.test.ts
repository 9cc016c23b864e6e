import { expect, test } from "vitest";
import { durationText, percentText, wrap } from "../../src/cli/terminal/format";
import { Pacer } from "../../src/cli/terminal/pacer";
import { table } from "../../src/cli/terminal/table";
import { displayWidth, truncate } from "../../src/cli/terminal/width";
import { countText } from "../../src/common";
import { queueFactory, station } from "../analysis/summary-factories";
import { workspace } from "./command";

const HOSTILE = "a\u001b[2J\u009b\u202e\u2066\r\u0007b";
const RAW_CONTROL = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/u;

test("control characters in names never reach the terminal, whatever prints them", () => {
  const { command } = workspace({
    "factory.json": {
      ...queueFactory(1),
      name: HOSTILE,
      [HOSTILE]: 1,
      workstations: [station(HOSTILE, ["job:init"], ["job:shelved"])],
    },
    "work.json": { type: "FACTORY_REQUEST_BATCH", requestId: "r", works: [{ name: HOSTILE, workTypeName: "job" }] },
    "bad.json": { rules: [{ selector: { workstation: `${HOSTILE}s` }, outcomes: [{}] }] },
  });
  const run = ["run", ".", "--work", "work.json"];
  for (const args of [
    run,
    [...run, "--json"],
    [...run, "--events", "-"],
    [...run, "--scenario", "bad.json"],
    [...run, "--events", `${HOSTILE}/out`],
    [...run, "--capacity", HOSTILE],
    ["init", "."],
    ["flatten", "."],
    [HOSTILE],
  ]) {
    const { stdout, stderr } = command(...args);
    expect(stdout + stderr).toContain("\\u009b\\u202e");
    expect(stdout + stderr).not.toMatch(RAW_CONTROL);
  }
  expect(JSON.parse(command(...run, "--json").stdout).blocked[0].name).toBe(HOSTILE);
});

test.each([
  ["plain", 5],
  ["審査", 4],
  ["e\u0301", 1],
  ["\u1112\u1161\u11ab", 2],
  ["👩‍👩‍👧", 2],
  ["🇯🇵", 2],
])("%s is %i columns wide", (text, width) => {
  expect(displayWidth(text)).toBe(width);
});

test("a table aligns wide scripts and escaped names", () => {
  const columns = [
    { heading: "Name", cell: (name: string) => name },
    { heading: "Units", cell: (name: string) => String(name.length) },
  ];
  expect(table(columns, ["審査する", "a\nb"])).toEqual(["Name      Units", "審査する      4", "a\\u000ab      3"]);
  expect(truncate("審査する審査", 8)).toBe("審査...");
});

test("numbers and prose read at a glance", () => {
  const durationsMs = [0, 250.4, 2_504, 59_700, 155_400, 5_430_000, 273_700_000];
  expect(durationsMs.map(durationText)).toEqual(["0s", "250ms", "2.5s", "1m", "2m35s", "1h31m", "3d4h"]);
  expect([0, 0.001, 0.5, 0.999, 1].map(percentText)).toEqual(["0%", "<1%", "50%", ">99%", "100%"]);
  expect(countText(1_234_567)).toBe("1,234,567");
  expect(wrap(`${"a".repeat(100)} fits overflows`, "  ", "- ")).toEqual([`- ${"a".repeat(100)} fits`, "  overflows"]);
});

test.each([
  [true, ["\r\u001b[Kbusy", "\r\u001b[K"]],
  [false, []],
])("a pacer yields now and then; with isTTY %s, a long job shows %j", (isTTY, shown) => {
  const written: string[] = [];
  let nowMs = 0;
  const pacer = new Pacer(
    () => "busy",
    { isTTY, write: (text) => written.push(text) },
    () => nowMs,
  );
  const yields = [10, 150, 160, 600].map((timeMs) => {
    nowMs = timeMs;
    return pacer.pace() !== undefined;
  });
  pacer.clear();
  expect(yields).toEqual([false, true, false, true]);
  expect(written).toEqual(shown);
});
