import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { check } from "../../src/analysis";
import { checkLoaded } from "../../src/analysis/check/check";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { factoryOf, place } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { expectReproduced, findingsOf, headingOf, headingsOf, logical } from "./support";

const named = (id, matchInput) => place(id, { type: "SAME_NAME", matchInput });
const step = (from, to, rest = {}) => ({ inputs: [from], outputs: [to].flat(), ...rest });
const forked = {
  split: step("job:new", ["job:mid", "part:new"]),
  cut: step("part:new", "part:mid"),
  sand: step("part:mid", "part:late"),
  fit: logical(["job:mid", named("part:late", "job")], ["job:complete", "part:complete"]),
};
const rescue = logical(["job:mid", named("part:failed", "job")], ["job:failed"]);
const shop = (stations, rest?) => factoryOf(["job", "part", "label"], stations, rest);
const STRANDED = "error stranded-work job:mid part:failed";

describe("stranded-work", () => {
  it("is one finding for all the stations that lose the partner, with a story and the smallest scenario", () => {
    expect(findingsOf(shop(forked))).toMatchObject([
      {
        code: "stranded-work",
        severity: "error",
        at: "job:mid",
        cause: "part:failed",
        message:
          "split accepts, cut fails: job-1 waits for ever in mid for a part of its name. Its part is in part:failed, where sand can also send it.",
        mend: expect.stringContaining("from job:mid to job:failed once its part is in part:failed, under SAME_NAME."),
        scenario: {
          schemaVersion: "factory-emulator-scenario/v2",
          initialSubmissions: [{ name: "job-1", workType: "job" }],
          rules: [{ selector: { workstation: "cut" }, outcomes: [{ result: "failed" }] }],
        },
      },
    ]);
  });

  it("leaves out of its scenario the Work and the schedules that have no part in it", () => {
    const others = {
      print: step("label:new", "label:complete"),
      tidy: { behavior: "CRON", cron: { schedule: "@hourly" }, outputs: ["label:complete"] },
    };
    expect(findingsOf(shop({ ...others, ...forked }))).toEqual(findingsOf(shop(forked)));
  });

  it("is gone once the suggested mend is made", () => {
    expect(headingsOf(shop({ ...forked, rescue }))).toEqual([]);
  });

  it("tells of the partners that wait together once", () => {
    const factory = shop({
      ...forked,
      split: step("job:new", ["job:mid", "part:new", "label:mid"]),
      fit: logical(["job:mid", named("part:late", "job"), named("label:mid", "job")], ["job:complete"]),
    });
    expect(headingsOf(factory)).toEqual([STRANDED]);
  });

  it("finds Work that waits for each other", () => {
    const factory = shop({
      split: logical(["job:new"], ["job:mid", "part:mid"]),
      first: logical(["job:mid", named("part:late", "job")], ["job:late"]),
      second: logical(["part:mid", named("job:late", "part")], ["part:late"]),
    });
    expect(headingsOf(factory)).toContain("error stranded-work job:mid part:mid");
  });

  it("finds a fault that only two setbacks together bring about", async () => {
    const factory = shop({
      ...forked,
      split: step("job:new", ["job:late", "part:new"]),
      plan: step("job:late", "job:mid", { onFailure: ["job:complete"] }),
      fit: logical(["job:mid", named("part:late", "job")], ["job:complete"]),
      rescue,
      spare: logical(["part:late", named("job:complete", "part")], ["part:complete"]),
      scrap: logical(["part:late", named("job:failed", "part")], ["part:complete"]),
      sand: step("part:mid", "part:late", { onRejection: ["label:mid"] }),
      relabel: logical(["label:mid", named("job:mid", "label")], ["job:failed"]),
      unlabel: logical(["label:mid", named("job:failed", "label")], ["job:failed"]),
    });
    const { findings } = check({ factory, runs: 0 });
    expect(findings.map(headingOf)).toEqual(["error stranded-work label:mid job:complete"]);
    const { initialSubmissions, rules } = findings[0].scenario;
    expect(initialSubmissions).toHaveLength(1);
    expect(rules.flatMap(({ outcomes }) => outcomes.map(({ result }) => result)).sort()).toEqual([
      "failed",
      "rejected",
    ]);
    await expectReproduced(factory, findings[0]);
  });

  it("is no finding for Work that waits on parked Work or on a schedule", () => {
    const { sand, ...unsanded } = forked;
    const nightly = { ...sand, behavior: "CRON", cron: { schedule: "@daily" } };
    expect(headingsOf(shop({ ...forked, rescue, sand: nightly }))).toEqual([]);
    const held = shop({ ...unsanded, rescue, cut: step("part:new", "part:late", { onRejection: ["part:mid"] }) });
    expect(headingsOf(held)).toEqual(["warning no-consumer part:mid"]);
    expect(headingsOf(held, { parked: ["part:mid"] })).toEqual([]);
  });

  it("is found behind a schedule, with a scenario that makes `run` fail at its horizon", async () => {
    const factory = shop({ ...forked, split: { ...forked.split, behavior: "CRON", cron: { schedule: "@hourly" } } });
    const findings = findingsOf(factory);
    expect(findings.map(headingOf)).toEqual([STRANDED]);
    await expectReproduced(factory, findings[0]);
  });

  it("submits the partners of a join together, whatever its guard compares", () => {
    const guardedBy = (inputKey) =>
      shop({
        fit: logical(["job:new", "part:new"], ["job:complete"], {
          guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey } }],
        }),
      });
    for (const key of [".Name", ".TraceID", ".RequestID", ".Payload", '.Tags["order"]']) {
      const { findings, coverage } = check({ factory: guardedBy(key), runs: 5 });
      expect([findings, coverage.map(({ exercised }) => exercised)], key).toEqual([[], [true, true]]);
    }
  });
});

describe("a finding that rests on an assumption", () => {
  const planned = shop({
    ...forked,
    split: step("job:new", "job:mid"),
    fit: logical(forked.fit.inputs, ["job:complete"]),
  });
  const spawn = { works: [{ name: "{lead}", workTypeName: "part" }] };
  const rules = [{ selector: { workstation: "split" }, outcomes: [{ spawn }] }];

  it("is a warning that says so", async () => {
    const findings = findingsOf(planned);
    expect(findings.map(({ severity, cause, assumption }) => [severity, cause, assumption])).toEqual([
      ["warning", "part:failed", "that split emits part, which no scenario says"],
      ["warning", "split", "that split emits no Work, which is the default"],
    ]);
    for (const finding of findings) {
      expect(finding.message).toContain(finding.assumption);
      await expectReproduced(planned, finding);
    }
  });

  it("is an error once the scenario says what is emitted", () => {
    expect(headingsOf(planned, { rules })).toEqual([STRANDED]);
  });

  it("guesses no emitted Work beside given Work", () => {
    const initialSubmissions = [{ name: "a", workType: "job" }];
    expect(headingsOf(planned, { initialSubmissions })).toEqual(["warning stranded-work job:mid split"]);
  });

  it("gives children to a parent that waits for some", () => {
    const children = place("part:complete", { type: "ALL_CHILDREN_COMPLETE", parentInput: "job" });
    const factory = shop({
      cut: step("part:new", "part:complete"),
      close: logical(["job:new", children], ["job:complete"]),
    });
    expect(headingsOf(factory)).toEqual(["warning stranded-work job:new part:failed"]);
  });
});

describe("a given scenario", () => {
  it("keeps its Work and its emitted Work", async () => {
    const factory = shop(
      { ...forked, think: step("label:new", "label:complete", { resources: [{ name: "desks", capacity: 1 }] }) },
      { resources: [{ name: "desks", capacity: 5 }] },
    );
    const submit = { works: [{ name: "job-{n}", workTypeName: "job", count: 2 }] };
    const kept = {
      initialSubmissions: [{ name: "a", workType: "label" }],
      arrivals: [{ every: "1h", count: 2, work: { workType: "label" } }],
    };
    const think = { selector: { workstation: "think" }, outcomes: [{ submit }] };
    const findings = findingsOf(factory, { ...kept, rules: [think], expect: { status: "finished" } });
    expect(findings.map(headingOf)).toEqual([STRANDED]);
    expect(findings[0].scenario.initialSubmissions).toEqual(kept.initialSubmissions);
    expect(findings[0].scenario.rules[0]).toMatchObject(think);
    await expectReproduced(factory, findings[0]);
  });

  it("is not blamed on the Factory where it has no outcome to give", () => {
    const factory = shop({
      cut: step("job:new", "job:mid"),
      sign: { ...step("job:mid", "job:complete"), type: "HUMAN_APPROVAL" },
    });
    const initialSubmissions = [{ name: "a", workType: "job" }];
    const rules = [{ selector: { workstation: "sign" }, outcomes: [{ result: "pending" }], exhaustion: "fail" }];
    expect(headingsOf(factory, { initialSubmissions, rules, unmatched: { behavior: "error" } })).toEqual([]);
  });

  it("shows a dependency on a state that its target only passes through", async () => {
    const factory = shop({ cut: step("job:new", "job:mid"), sand: step("job:mid", "job:complete") });
    const initialSubmissions = {
      works: ["a", "b", "c"].map((name) => ({ name, workType: "job" })),
      relations: [
        { type: "DEPENDS_ON", sourceWorkName: "b", targetWorkName: "a", requiredState: "mid" },
        { type: "DEPENDS_ON", sourceWorkName: "c", targetWorkName: "b" },
      ],
    };
    const findings = findingsOf(factory, { initialSubmissions });
    expect(findings.map(headingOf)).toEqual(["error stranded-work job:new job:complete"]);
    expect(findings[0].message).toContain("b waits for ever in new for a to be in mid");
    await expectReproduced(factory, findings[0]);
  });

  it("ends, though its arrivals never do", () => {
    const scenario = { until: "forever", arrivals: [{ every: "3h", work: { workType: "job" } }] };
    expect(headingsOf(shop(forked), scenario)).toEqual([STRANDED]);
  });
});

describe("cross-matched-join", () => {
  it("needs two Work and one slow dispatch", async () => {
    const factory = shop({ ...forked, rescue, fit: logical(["job:mid", "part:late"], ["job:complete"]) });
    const finding = findingsOf(factory).find(({ code }) => code === "cross-matched-join");
    expect(finding.message).toMatch(
      /^(cut|sand) takes \w+ over job-1: fit pairs the job of job-1 with the part of job-2,/,
    );
    await expectReproduced(factory, finding);
  });

  it("takes given Work of one name for partners", () => {
    const factory = shop({ fit: logical(["job:new", "part:new"], ["job:complete"]) });
    const batch = (workType, names) => ({ works: names.map((name) => ({ name, workType })) });
    const withParts = (...names) => ({ initialSubmissions: [batch("job", ["a", "b"]), batch("part", names)] });
    expect(headingsOf(factory, withParts("b", "a"))).toEqual(["warning cross-matched-join fit"]);
    expect(headingsOf(factory, withParts("y", "x"))).toEqual([]);
  });

  it("spares a join of Work that has no partner of its own", () => {
    const factory = shop({
      cut: step("part:new", "part:mid"),
      fit: logical(["job:new", "part:mid"], ["job:complete", "part:complete"]),
    });
    expect(headingsOf(factory).filter((heading) => heading.includes("cross"))).toEqual([]);
    expect(headingsOf(factory).filter((heading) => heading.startsWith("error"))).toEqual([]);
  });
});

describe("a fan-in that counts its planner's Work", () => {
  const children = (state, type) => place(`part:${state}`, { type, parentInput: "job", spawnedBy: "split" });
  const sound = {
    split: step("job:new", "job:mid"),
    cut: step("part:new", "part:complete"),
    close: { inputs: ["job:mid", children("complete", "ALL_CHILDREN_COMPLETE")], outputs: ["job:complete"] },
    abandon: logical(["job:mid", children("failed", "ANY_CHILD_FAILED")], ["job:failed"]),
  };
  const spawn = { works: [{ name: "part-{n}", workTypeName: "part", count: 3 }] };
  const scenario = { rules: [{ selector: { workstation: "split" }, outcomes: [{ spawn }] }] };

  it("needs a way out for a failed child", () => {
    const { abandon, ...unsound } = sound;
    expect(headingsOf(shop(sound), scenario)).toEqual([]);
    expect(findingsOf(shop(unsound), scenario)).toMatchObject([
      { severity: "error", cause: "part:failed", mend: expect.stringContaining("ANY_CHILD_FAILED") },
    ]);
  });

  it("cannot go round again, so its rejection strands the parent and is no loop", () => {
    const factory = shop({ ...sound, close: { ...sound.close, behavior: "REPEATER" } });
    expect(headingsOf(factory, scenario)).toEqual(["error stranded-work job:mid close"]);
  });
});

describe("waivers", () => {
  const factory = shop({ ...forked, sand: step("part:mid", "part:late", { onRejection: ["part:complete"] }) });
  const waiver = { code: "stranded-work", at: "job:mid", cause: "part:failed", reason: "an operator looks daily" };

  it("silence one cause at one place", () => {
    const { findings, waived } = check({ factory, scenario: { waive: [waiver] }, runs: 0 });
    expect(findings.map(headingOf)).toEqual(["error stranded-work job:mid part:complete"]);
    expect(waived).toMatchObject([waiver]);
  });

  it("silence every cause at a place if they name none", () => {
    expect(headingsOf(factory, { waive: [{ ...waiver, cause: undefined }] })).toEqual([]);
  });

  it("warn if they match nothing, with what may have been meant", () => {
    const findings = findingsOf(shop(forked), { waive: [{ ...waiver, at: "job:mad" }] });
    expect(findings.map(headingOf)).toEqual([STRANDED, "warning unused-waiver job:mad part:failed"]);
    expect(findings[1].message).toContain('"job:mid"');
  });
});

describe("the result", () => {
  it("comes for any valid Factory and scenario, and what it says is stranded is so", async () => {
    const property = fc.asyncProperty(randomRun, async ({ factory, scenario }) => {
      const { findings } = checkLoaded(
        { factory, scenario, runs: 3, limits: { maxEvents: 300 } },
        {},
        { effortShare: 0.01 },
      );
      for (const { code, scenario } of findings) {
        if (code !== "stranded-work") continue;
        expect((await summariseRun({ factory, scenario })).summary.work.stranded).toBeGreaterThan(0);
      }
    });
    await fc.assert(property, seeded(6));
  });
  it("lists the routes and guards that no run used", () => {
    const scenario = { initialSubmissions: [{ name: "a", workType: "part" }], parked: ["part:late"] };
    const { coverage } = check({ factory: shop(forked), scenario, runs: 0 });
    expect(coverage.filter(({ exercised }) => !exercised).map(({ kind, at, name }) => `${kind} ${at} ${name}`)).toEqual(
      [
        "route split accepted",
        "route split failed",
        "route split retryable failure",
        "route fit accepted",
        "guard fit SAME_NAME on part:late",
      ],
    );
    expect(coverage.filter(({ exercised }) => exercised)).toHaveLength(6);
  });

  it("is the same each time, and leaves the inputs alone", () => {
    const options = { factory: shop(forked), scenario: { seed: "a" }, runs: 30 };
    const before = structuredClone(options);
    expect(JSON.stringify(check(options))).toBe(JSON.stringify(check(options)));
    expect(options).toEqual(before);
  });

  it("takes any name as data", () => {
    const text = JSON.stringify(shop(forked)).replaceAll('"job"', '"__proto__"').replaceAll('"cut"', '"constructor"');
    expect(headingsOf(JSON.parse(text))).toEqual(["error stranded-work __proto__:mid part:failed"]);
  });

  it("is refused for bad input, with its path", () => {
    const factory = shop(forked);
    expect(() => check({ factory, runs: -1 })).toThrow(/runs: Must be a whole number/);
    expect(() => check({ factory, scenario: { parked: ["job:nowhere"] } })).toThrow(/parked\[0\]/);
    expect(() => check({ factory: { name: "x", workstations: 3 } })).toThrow(/factory\.workstations/);
  });
});
