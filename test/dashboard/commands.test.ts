import { resolve } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/command";

const NEWSROOM = resolve("examples/newsroom");

test("the same run gives the same report, and the report changes nothing that is printed", () => {
  const { command, read } = workspace();
  const printed = command("run", NEWSROOM, "--report", "a.html").stdout;
  const streamed = command("run", NEWSROOM, "--report", "-");
  expect(streamed.stdout === read("a.html")).toBe(true);
  expect(streamed.stderr).toBe(printed);
});

test.each([
  [["view", "run.json", "--report", "run.json"], "would overwrite one of the inputs"],
  [["view", "absent.json", "--report", "old.html"], "absent.json"],
  [["view", "run.json", "--report", "old.html"], "run.json"],
  [["run", NEWSROOM, "--record", "a.json", "--report", "a.json"], "both write to"],
  [["run", NEWSROOM, "--events", "a.jsonl", "--report", "absent/a.html"], "its folder does not exist"],
])("%j is refused, and no file is touched", (args, message) => {
  const { command, list, read } = workspace({ "run.json": '{"events": [', "old.html": "kept" });
  expect(command(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect([list(), read("old.html")]).toEqual([["old.html", "run.json"], "kept"]);
});
