import { describe, expect, it } from "vitest";
import { check } from "../../src/analysis";
import { patchedJson } from "../../src/common";
import { factoryOf, place } from "../support/build";
import { headingOf, logical } from "./support";

const findingsOf = (factory, scenario?) => check({ factory, scenario, runs: 0 }).findings;
const tied = (id, matchInput) => ({ ...place(id), guards: [{ type: "SAME_NAME", matchInput }] });
const cut = { inputs: ["job:new"], outputs: ["job:complete"] };

/** What is left once the first finding's patch is applied to the Factory as it was given. */
function afterPatch(factory) {
  const [{ patch }] = findingsOf(factory);
  return findingsOf(patchedJson(factory, patch)).map(headingOf);
}

describe("a finding's patch", () => {
  it("ties a free join, without which a move by name would mend nothing", () => {
    const factory = factoryOf(["job", "part"], {
      split: { inputs: ["job:new"], outputs: ["job:mid", "part:new"] },
      make: { inputs: ["part:new"], outputs: ["part:mid"] },
      join: logical(["job:mid", "part:mid"], ["job:complete", "part:complete"]),
    });
    expect(afterPatch(factory)).toEqual([]);
  });

  it("frees every partner at the join, so that it strands no other Work", () => {
    const factory = factoryOf(["job", "part", "lid"], {
      split: { inputs: ["job:new"], outputs: ["job:mid", "part:new", "lid:mid"] },
      make: { inputs: ["part:new"], outputs: ["part:mid"] },
      join: logical(
        ["job:mid", tied("part:mid", "job"), tied("lid:mid", "job")],
        ["job:complete", "part:complete", "lid:complete"],
      ),
    });
    expect(afterPatch(factory)).toEqual([]);
  });

  it("is withheld if a run in which all is accepted would end otherwise", () => {
    const factory = factoryOf(
      ["job"],
      { cut: { ...cut, worker: "hand" } },
      { workers: [{ name: "hand", resources: ["saw"] }] },
    );
    const [finding] = findingsOf(factory);
    expect(finding).toMatchObject({ cause: "undeclared-pool", mend: expect.stringMatching(/unverified/) });
    expect(finding).not.toHaveProperty("patch");
    // One Work never waits for the pool.
    expect(findingsOf(factory, { initialSubmissions: [{ name: "a", workType: "job" }] })[0].patch).toEqual([
      { op: "add", path: "/resources", value: [{ name: "saw", capacity: 1 }] },
    ]);
  });

  it("keeps a join's wait for dependencies, which a guard on its INITIAL input would end", () => {
    const factory = factoryOf(["job", "part"], {
      split: logical(["job:new"], ["job:mid", "part:new"]),
      edit: { inputs: ["job:mid"], outputs: ["job:late"] },
      join: logical(["job:late", "part:new"], ["job:complete"]),
    });
    const { patch } = findingsOf(factory).find(({ code }) => code === "cross-matched-join");
    expect(patchedJson(factory, patch).workstations[2].inputs).toEqual([tied("job:late", "part"), place("part:new")]);
  });

  it("neither replaces a join's MATCHES_FIELDS, nor fails Work that only shares a tag with the lost Work", () => {
    const guards = [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: '.Tags["project"]' } }];
    const factory = factoryOf(["job", "part"], {
      split: logical(["job:new"], ["job:mid", "part:new"], { workPropagation: { mode: "PRESERVE_INPUT" } }),
      make: { inputs: ["part:new"], outputs: ["part:mid"] },
      join: logical(["job:mid", "part:mid"], ["job:complete"], { guards }),
    });
    const initialSubmissions = ["a", "b"].map((name) => ({ name, workType: "job", tags: { project: "x" } }));
    expect(findingsOf(factory, { initialSubmissions }).map(({ code, patch }) => [code, patch])).toEqual([
      ["stranded-work", undefined],
      ["cross-matched-join", undefined],
    ]);
  });

  it("is withheld if its breaker would fail Work that the scenario accepts after more rounds", () => {
    const factory = factoryOf(["job"], { cut: { ...cut, behavior: "REPEATER" } });
    const patchAfter = (length) => {
      const outcomes = [...Array.from({ length }, () => ({ result: "continued" })), {}];
      return findingsOf(factory, { rules: [{ outcomes }] })[0].patch;
    };
    expect(patchAfter(4)).toHaveLength(1);
    expect(patchAfter(5)).toBeUndefined();
  });

  it("also mends what it would open: a breaker fails a part that nothing else could", () => {
    const factory = factoryOf(["job", "part"], {
      split: logical(["job:new"], ["job:mid", "part:new"]),
      make: { inputs: ["part:new"], outputs: ["part:mid"], onFailure: ["part:new"], onRejection: ["part:new"] },
      join: logical(["job:mid", tied("part:mid", "job")], ["job:complete", "part:complete"]),
    });
    const scenario = { ruleSet: "upstream" };
    factory.workTypes[1].states = factory.workTypes[1].states.filter(({ type }) => type !== "FAILED");
    const findings = findingsOf(factory, scenario);
    const { patch, mend } = findings.find(({ code }) => code === "unbounded-loop");
    expect(findings.map(({ code }) => code)).not.toContain("stranded-work");
    expect(mend).toMatch(/make-loop-breaker.*fail-job-on-part-failed/);
    expect(findingsOf(patchedJson(factory, patch), scenario)).toEqual([]);
  });

  it.each([
    [{ every: "200h" }, "cron.every"],
    [{ every: "2d" }, "cron.every"],
    [{ schedule: "@daily", jitter: "1d" }, "cron.jitter"],
  ])("mends the hosted refusal of %j", (cron, cause) => {
    const factory = factoryOf(["job"], { cut, tick: { behavior: "CRON", cron, outputs: ["job:complete"] } });
    expect(findingsOf(factory).map(headingOf)).toEqual([`error hosted-refusal tick ${cause}`]);
    expect(afterPatch(factory)).toEqual([]);
  });

  it.each([
    ["999ms", 1],
    ["1s", 0],
    ["168h", 0],
    ["168h1s", 1],
  ])("is not needed for an interval from 1s to 168h: %s", (every, count) => {
    const factory = factoryOf(["job"], { cut, tick: { behavior: "CRON", cron: { every }, outputs: ["job:complete"] } });
    expect(findingsOf(factory).filter(({ code }) => code === "hosted-refusal")).toHaveLength(count);
  });

  it.each([
    { on_failure: [place("job:failed")] },
    { timeout: "1h" },
    { timeout: "1h", limits: { maxRetries: 2 } },
    { stop_token: "DONE" },
    { stopToken: "DONE", stopWords: ["OK"] },
    { definition: { kind: "STANDARD" } },
  ])("respells %j", (fields) => {
    expect(afterPatch(factoryOf(["job"], { cut: { ...cut, ...fields } }))).toEqual([]);
  });
});
