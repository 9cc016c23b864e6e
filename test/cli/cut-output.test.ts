import { describe, expect, test } from "vitest";
import { queueFactory } from "../analysis/summary-factories";
import { workspace } from "./command";

describe.skipIf(process.platform === "win32")("standard output that a file cannot take whole is exit 2", () => {
  test.each([
    "--help",
    "run . --json",
    "run . --events -",
    "run . --report /dev/stdout",
    "sweep . --csv -",
    "flatten .",
    "serve . --port 0",
  ])("%s", (args) => {
    // The file has room for 10 bytes, so the first write is short, but does not fail.
    const { shell } = workspace({ "factory.json": queueFactory(1), "out.txt": "x".repeat(502) });
    const { code, stderr } = shell(`ulimit -f 1; emulator ${args} >> out.txt`);
    expect([code, stderr]).toEqual([2, expect.stringContaining("Cannot write the output: it would pass")]);
  });
});
