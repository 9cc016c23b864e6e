import { expect, test } from "vitest";
import { queueFactory } from "../analysis/summary-factories";
import { workspace } from "./command";

test("a bad spawn gets a warning at its line, and the report says why its dispatch failed", () => {
  const scenario = "rules:\n  - outcomes:\n      - spawn: { works: [{ name: part, workTypeName: jobs }] }\n";
  const { command } = workspace({ "factory.json": queueFactory(1), "s.yaml": scenario });
  const { stdout, stderr } = command("run", ".", "--scenario", "s.yaml");
  expect(stderr).toMatch(/^warning: s.yaml:3:\d+ rules.0..outcomes.0..spawn.works.0..workTypeName: .*mean "job"/);
  expect(stdout).toMatch(/Why dispatches failed\n {2}- 1 at serve: the emitted batch is invalid/);
});

test("a scenario given in place of the Factory is refused, and an empty Factory is not", () => {
  const { command } = workspace({ "s.yaml": "until: 8h\n", "empty.yaml": "name: empty\n" });
  expect(command("run", "s.yaml")).toMatchObject({ code: 2, stderr: expect.stringMatching(/not a Factory/) });
  expect(command("run", "empty.yaml").code).toBe(0);
});

test.each([
  ["schemaVersion: 2\nuntil: 8h\n", /^error: s.yaml:1:1 schemaVersion: [^\n]*\n$/],
  ["capacities: { cafe\u0301: 1 }\n", /accents are encoded differently/],
])("the scenario %j is refused with its one real cause", (scenario, message) => {
  const factory = { name: "bar", resources: [{ name: "caf\u00e9", capacity: 1 }] };
  const { command } = workspace({ "factory.json": factory, "s.yaml": scenario });
  expect(command("run", ".", "--scenario", "s.yaml")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
