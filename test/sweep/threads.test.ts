import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { sweep } from "../../src/analysis";
import { createThreadRunner } from "../../src/entries/node";
import { builtFile } from "../../src/files/built-file";
import { workspace } from "../cli/command";
import { tailor, tailorScenario } from "./support";

const options = { factory: tailor, scenario: tailorScenario, vary: { needles: [1, 2] }, runs: 20 };

test("threads give the bytes that this thread gives, sweep after sweep", async () => {
  const runner = createThreadRunner({ jobs: 2 });
  onTestFinished(runner.close);
  const expected = JSON.stringify(await sweep(options));
  expect(JSON.stringify(await sweep({ ...options, runner }))).toBe(expected);
  expect(JSON.stringify(await sweep({ ...options, runner }))).toBe(expected);
});

test("closing the runner rejects the sweep that is under way, and later ones", async () => {
  const runner = createThreadRunner({ jobs: 2 });
  const swept = sweep({ ...options, runs: 1_000_000, runner, onProgress: () => void runner.close() });
  await expect(swept).rejects.toThrow("The thread runner was closed.");
  await expect(sweep({ ...options, runner })).rejects.toThrow("The thread runner was closed.");
  await runner.close();
});

test.each([0, 1.5, 257, "2"])("%j jobs are refused", (jobs) => {
  expect(() => createThreadRunner({ jobs })).toThrow("jobs: Must be a whole number from 1 to 256.");
});

test("the built library works under a host's flags, and a runner left open lets the process end", () => {
  const program = `
    import { sweep } from "${pathToFileURL(builtFile("analysis.js"))}";
    import { createThreadRunner } from "${pathToFileURL(builtFile("node.js"))}";
    const { points } = await sweep({ ...${JSON.stringify(options)}, runner: createThreadRunner({ jobs: 2 }) });
    console.log(points.map(({ runs }) => runs).join());`;
  const result = workspace({ program }).shell('"$node" --input-type=module < program');
  expect(result).toEqual({ code: 0, stdout: "20,20\n", stderr: "" });
});
