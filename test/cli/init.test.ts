import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import type { FactoryDefinition } from "../../src/model/factory/definition";
import { queueFactory, routes, shop, station, workType } from "../analysis/summary-factories";
import { workspace } from "./command";

/** A plan waits for a verdict of its own name, which only its planner can emit. */
const planning: FactoryDefinition = {
  name: "planning",
  workTypes: [{ ...workType("plan", "waiting"), handlingBehavior: ["DEFAULT"] }, workType("verdict", "again")],
  workers: [{ name: "agent" }],
  invocationSignature: { parameters: [{ name: "depth", defaultValue: 3 }] },
  workstations: [
    station("draft", ["plan:init"], ["plan:waiting"], { limits: { maxExecutionTime: "20s" } }),
    station("judge", ["verdict:init"], [], {
      type: "CLASSIFIER_WORKSTATION",
      classificationRoutes: [
        { label: "again", outputs: routes("verdict:again") },
        { label: "yes", outputs: routes("verdict:complete") },
      ],
    }),
    {
      name: "close",
      inputs: [
        { workType: "plan", state: "waiting", guards: [{ type: "SAME_NAME", matchInput: "verdict" }] },
        ...routes("verdict:complete"),
      ],
      outputs: routes("plan:complete"),
    },
  ],
};

function startFrom(factory: FactoryDefinition) {
  const { command, save } = workspace({ "factory.json": factory });
  const printed = command("init", ".").stdout;
  function run(scenario: string) {
    save("scenario.yaml", scenario);
    const { stdout, stderr } = command("run", ".", "--scenario", "scenario.yaml", "--json");
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  }
  return { printed, run };
}

test("init gives a rule for each worker station, every label, and the Work that a planner must emit", () => {
  const { printed, run } = startFrom(planning);
  expect(parse(printed).rules).toMatchObject([
    {
      selector: { workstation: "draft" },
      choices: [{ duration: "20s", spawn: { works: [{ name: "{lead}", workTypeName: "verdict" }] } }],
    },
    { selector: { workstation: "judge" }, choices: [{ label: "yes" }] },
  ]);
  expect(printed).toContain("label: again");
  expect(run(printed)).toMatchObject({ status: "finished", work: { terminal: 1, failed: 0 } });
});

test("init does not have a station emit the Work that its own came from, which would never end", () => {
  const workstations = shop.workstations?.map((station) =>
    station.name === "ship" ? { ...station, outputs: routes("parcel:complete") } : station,
  );
  const { printed, run } = startFrom({ ...shop, workstations });
  expect(printed).not.toContain("spawn");
  expect(run(printed).status).toBe("finished");
});

test.each<[object, string]>([
  [{ guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: '.Tags["size"]' } }] }, "finished"],
  [
    {
      inputs: [
        ...routes("nut:init"),
        { ...routes("bolt:init")[0], guards: [{ type: "SAME_NAME", matchInput: "nut" }] },
      ],
    },
    "finished",
  ],
  [{ inputs: routes("nut:init"), outputs: routes("nut:init"), behavior: "CRON", cron: { every: "1h" } }, "horizon"],
])("init gives the partners or the schedule that a station with %j needs", (fields, status) => {
  const workstations = [station("fit", ["nut:init", "bolt:init"], ["nut:complete"], fields)];
  const { printed, run } = startFrom({
    ...queueFactory(1),
    workTypes: [workType("nut"), workType("bolt")],
    workstations,
  });
  expect(run(printed).status).toBe(status);
});

test.each([
  ["job:shelved", /stuck[\s\S]*no workstation takes Work from job:shelved[\s\S]*parked/],
  ["job:init", /loops for ever/],
])("init says why a Factory that routes to %s will not end well", (place, why) => {
  const factory = { ...queueFactory(1), workstations: [station("serve", ["job:init"], [place])] };
  const { code, stdout, stderr } = workspace({ "factory.json": factory }).command("init", ".");
  expect([code, stdout, stderr]).toEqual([0, expect.stringMatching(why), expect.stringMatching(why)]);
});

test.each([shop, planning])("the lines that init comments out for $name run too", (factory) => {
  const { printed, run } = startFrom(factory);
  const uncommented = printed.replace(/^( *)# (?![A-Z])/gm, "$1");
  expect(Object.keys(parse(uncommented))).toEqual(expect.arrayContaining(["until", "expect", "arrivals"]));
  expect(run(uncommented).dispatches).toBeGreaterThan(20);
});

test.each(["null", "007", "a: b # c", "two\nlines: [", "審査", "__proto__"])("init quotes the name %j", (name) => {
  const { printed, run } = startFrom({
    ...queueFactory(1),
    name,
    workstations: [station(name, ["job:init"], ["job:complete"])],
  });
  expect(parse(printed).rules[0].selector.workstation).toBe(name);
  expect(run(printed).status).toBe("finished");
});

test("flatten merges the split layout into one value that runs the same", () => {
  const { command, save, cwd } = workspace({ "factory.json": queueFactory(1) });
  mkdirSync(join(cwd, "workstations/serve"), { recursive: true });
  save("workstations/serve/AGENTS.md", "---\nlimits:\n  maxExecutionTime: 5s\n---\nServe it.\n");
  const { stdout } = command("flatten", ".");
  expect(JSON.parse(stdout).workstations[0].limits).toEqual({ maxExecutionTime: "5s" });

  const flat = workspace({ "flat.json": stdout });
  expect(flat.command("run", "flat.json", "--events", "-")).toEqual(command("run", ".", "--events", "-"));
});
