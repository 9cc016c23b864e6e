import { describe, expect, it } from "vitest";
import { factoryOf, place } from "../support/build";
import { breaker, expectReproduced, findingsOf, headingOf, headingsOf, logical } from "./support";

const step = (from, to, rest = {}) => ({ inputs: [from], outputs: [to], ...rest });
const jobs = (stations, rest?) => factoryOf(["job"], stations, rest);
const reviewed = {
  write: step("job:new", "job:mid"),
  review: step("job:mid", "job:complete", { onRejection: ["job:new"] }),
};

describe("no-consumer", () => {
  const factory = jobs({ cut: step("job:new", "job:complete", { onRejection: ["job:mid"] }) });

  it("is one warning with a scenario, and not stranded Work as well", async () => {
    const findings = findingsOf(factory);
    expect(findings.map(headingOf)).toEqual(["warning no-consumer job:mid"]);
    await expectReproduced(factory, findings[0]);
  });

  it("spares a parked place", () => {
    expect(headingsOf(factory, { parked: ["job:mid"] })).toEqual([]);
  });

  it("counts the places that a scenario submits to", () => {
    const scenario = { parked: ["job:mid"], initialSubmissions: [{ name: "a", workType: "job", state: "late" }] };
    expect(headingsOf(factory, scenario)).toEqual(["warning no-consumer job:late"]);
  });
});

describe("unreachable-workstation", () => {
  const factory = jobs({
    pack: step("job:late", "job:complete"),
    sand: step("job:mid", "job:late"),
    cut: step("job:new", "job:complete"),
  });

  it("names the first station behind a gap, and the others in its message", () => {
    const findings = findingsOf(factory);
    expect(findings.map(headingOf)).toEqual(["warning unreachable-workstation sand job:mid"]);
    expect(findings[0].message).toContain("neither can pack");
  });

  it("believes a scenario that submits past the gap", () => {
    const arrivals = [{ at: "1h", submit: { name: "a", workType: "job", state: "mid" } }];
    expect(headingsOf(factory, { arrivals })).toEqual([]);
  });

  it("tells a station that has no inputs from a poller and a schedule", () => {
    const sources = jobs({
      cut: step("job:new", "job:complete"),
      idle: { outputs: ["job:new"] },
      poll: { behavior: "POLLER", outputs: ["job:new"] },
      nightly: { behavior: "CRON", cron: { schedule: "@daily" }, outputs: ["job:mid"] },
      sand: step("job:mid", "job:complete"),
    });
    expect(headingsOf(sources)).toEqual(["warning unreachable-workstation idle"]);
  });
});

describe("impossible-claim", () => {
  const resources = [{ name: "saws", capacity: 1 }];
  const twoSaws = [{ name: "saws", capacity: 2 }];

  it("is judged against the scenario's capacities", () => {
    const factory = jobs({ cut: step("job:new", "job:complete", { resources: twoSaws }) }, { resources });
    expect(headingsOf(factory)).toEqual(["error impossible-claim cut saws"]);
    expect(headingsOf(factory, { capacities: { saws: 2 } })).toEqual([]);
  });

  it("counts a worker's claim, unless the scenario says that the release ignores those", () => {
    const workers = [{ name: "crew", resources: twoSaws }];
    const factory = jobs({ cut: step("job:new", "job:complete") }, { resources, workers });
    expect(headingsOf(factory, { workerResources: false })).toEqual([]);
    expect(headingsOf(factory)).toEqual(["error impossible-claim cut saws"]);
  });
});

describe("hosted-refusal", () => {
  it("is one error for an old spelling, however often it is written", () => {
    const old = { on_failure: [place("job:failed")] };
    const factory = jobs({ cut: step("job:new", "job:mid", old), sand: step("job:mid", "job:complete", old) });
    expect(findingsOf(factory)).toMatchObject([
      { severity: "error", at: "on_failure", mend: "Respell it in all 2 places." },
    ]);
  });

  it("names the worker that claims an undeclared pool", () => {
    const workers = [{ name: "crew", resources: [{ name: "saws", capacity: 1 }] }];
    const factory = jobs({ cut: step("job:new", "job:complete") }, { workers });
    expect(headingsOf(factory, { workerResources: true })).toEqual(["error hosted-refusal crew undeclared-pool"]);
  });
});

describe("unbounded-loop", () => {
  const loop = "warning unbounded-loop job:new review";
  const retried = (limits) => ({ cut: step("job:new", "job:complete", { onFailure: ["job:new"], limits }) });
  const hourly = { behavior: "CRON", cron: { schedule: "@hourly" } };

  it.each([
    ["no breaker", reviewed, [loop]],
    ["a breaker before the writer", { ...reviewed, stop: breaker("job:new", "review") }, []],
    ["a breaker before the reviewer", { ...reviewed, stop: breaker("job:mid", "write") }, []],
    ["a breaker that counts a station outside it", { ...reviewed, stop: breaker("job:new", "stop") }, [loop]],
    [
      "a breaker that misses the inner loop",
      { ...reviewed, write: { ...reviewed.write, behavior: "REPEATER" }, stop: breaker("job:new", "review") },
      ["warning unbounded-loop job:new write"],
    ],
    ["a schedule", { ...reviewed, review: { ...reviewed.review, ...hourly } }, [loop]],
    ["failures", retried(undefined), []],
    ["failures and maxRetries", retried({ maxRetries: 2 }), []],
    [
      "moves that take no time",
      { there: logical(["job:new"], ["job:mid"]), back: logical(["job:mid"], ["job:new"]) },
      ["error stranded-work job:new there", "warning unbounded-loop job:new back"],
    ],
  ])("with %s", (_, stations, expected) => {
    expect(headingsOf(jobs(stations))).toEqual(expected);
  });

  it("counts the rejections of a stop token, which maxRetries does not", () => {
    const workers = [{ name: "crew", stopToken: "DONE" }];
    expect(findingsOf(jobs(retried({ maxRetries: 2 }), { workers }))).toMatchObject([
      { code: "unbounded-loop", message: expect.stringContaining("cut rejects") },
    ]);
  });

  it("is bounded by partners that run out, and not by those that the loop makes", () => {
    const pair = ["job:mid", place("part:mid", { type: "SAME_NAME", matchInput: "job" })];
    const loops = (fitOutputs) =>
      findingsOf(
        factoryOf(["job", "part"], {
          split: logical(["job:new"], ["job:mid", "part:mid"]),
          fit: logical(pair, fitOutputs),
        }),
        { parked: ["job:mid"] },
      ).map(({ code }) => code);
    expect(loops(["job:mid"])).toEqual([]);
    expect(loops(["job:new"])).toContain("unbounded-loop");
  });

  it("takes a lock that goes round with the Work for part of the Work's loop", () => {
    const locked = {
      lock: logical(["job:new", "key:new"], ["job:mid", "key:mid"]),
      unlock: logical(["job:mid", "key:mid"], ["job:late", "key:new"]),
      review: step("job:late", "job:complete", { onRejection: ["job:new"] }),
    };
    const parked = ["key:new"];
    expect(headingsOf(factoryOf(["job", "key"], locked), { parked })).toEqual([loop]);
    expect(
      headingsOf(factoryOf(["job", "key"], { ...locked, stop: breaker("job:late", "review") }), { parked }),
    ).toEqual([]);
  });

  it("is found around a planner whose children have a breaker of their own", () => {
    const factory = factoryOf(["job", "part"], {
      split: logical(["job:new"], ["job:mid", "part:new"]),
      cut: step("part:new", "part:mid", { behavior: "REPEATER" }),
      stop: breaker("part:new", "cut"),
      again: logical([place("job:mid", { type: "SAME_NAME", matchInput: "part" }), "part:complete"], ["job:new"]),
      ship: logical(["part:mid"], ["part:complete"]),
    });
    const loops = headingsOf(factory, { parked: ["job:mid"] });
    expect(loops).toEqual(["warning unbounded-loop job:new again"]);
  });

  it("shows by a run that a breaker with a worker loses the Work to its rival", async () => {
    const factory = jobs({ ...reviewed, "zz-stop": { ...breaker("job:new", "review"), type: undefined } });
    const findings = findingsOf(factory);
    expect(findings.map(headingOf)).toEqual(["warning unbounded-loop job:new zz-stop"]);
    await expectReproduced(factory, findings[0]);
  });
});
