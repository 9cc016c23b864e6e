import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { hasProblem } from "../../src/analysis/summary/summary";
import { checkText } from "../../src/cli/check/report";
import { factoryOf, place } from "../support/build";
import { breaker, expectReproduced, headingOf, logical, QUICK } from "./support";

const named = (id, matchInput) => place(id, { type: "SAME_NAME", matchInput });
const step = (from, to, rest = {}) => ({ inputs: [from], outputs: [to].flat(), ...rest });
const cron = (schedule) => ({ behavior: "CRON", cron: { schedule } });
const shop = (stations, rest?) => factoryOf(["job", "part", "label"], stations, rest);
const checked = (factory, options = {}, tuning = QUICK) => checkLoaded({ factory, runs: 10, ...options }, {}, tuning);
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(headingOf);

const forked = {
  split: step("job:new", ["job:mid", "part:new"]),
  cut: step("part:new", "part:late"),
  fit: logical(["job:mid", named("part:late", "job")], ["job:complete", "part:complete"]),
};
const rescue = logical(["job:mid", named("part:failed", "job")], ["job:failed"]);
const STRANDED = "error stranded-work job:mid part:failed";

describe("the verdict", () => {
  it("holds within its bound: a third Work finds the pool taken", async () => {
    const resources = (capacity) => [{ name: "desks", capacity }];
    const stations = {
      first: step("job:new", "job:complete", { resources: resources(1) }),
      second: step("job:new", "job:mid"),
    };
    const factory = shop(stations, { resources: resources(2) });
    const scenario = { capacities: { desks: 2 } };
    expect(checked(factory, { scenario }).proof).toMatchObject({ verdict: "proved", works: 2 });
    const { proof, findings } = checked(factory, { scenario, works: 3 });
    expect(proof).toMatchObject({ verdict: "refuted", works: 3 });
    expect(findings[0].scenario.initialSubmissions).toHaveLength(3);
    await expectReproduced(factory, findings[0]);
    // Where the scenario leaves the pool alone, it is also tried as more Work would leave it.
    expect(checked(factory).findings[0].scenario.capacities).toEqual({ desks: 1 });
  });

  it("is open when the effort runs out, and does not read like a pass", () => {
    const result = checked(shop({ ...forked, rescue }), {}, { effortShare: 0.0001 });
    expect(result).toMatchObject({
      findings: [],
      proof: { verdict: "open", reason: expect.stringContaining("too many states") },
    });
    expect(result.search.runs).toBe(10);
    expect(checkText("shop", result, new Map())).toMatch(/^shop: NOT PROVED/);
  });

  it("is refuted by a random run, where the search did not get that far", async () => {
    const factory = shop(forked);
    const result = checked(factory, { runs: 60 }, { effortShare: 0.0001 });
    expect([result.proof.verdict, errorsOf(result)]).toEqual(["refuted", [STRANDED]]);
    await expectReproduced(factory, result.findings[0]);
  });

  it("is open if Work can pile up without end", () => {
    const spawn = { works: [{ name: "{lead}", workTypeName: "part", state: "mid" }] };
    const scenario = { parked: ["part:mid"], rules: [{ outcomes: [{ spawn }] }] };
    const factory = shop({
      cut: step("job:new", "job:new"),
      stop: logical(["job:new", "label:mid"], ["job:complete"]),
    });
    const initialSubmissions = [{ name: "a", workType: "job" }];
    expect(checked(factory, { scenario: { ...scenario, initialSubmissions } }).proof.verdict).toBe("open");
  });

  it("counts visits up to the breaker, and finds what lies behind it", async () => {
    const factory = shop({
      review: step("job:new", "job:complete", { onRejection: ["job:new"] }),
      stop: { ...breaker("job:new", "review", 20), outputs: ["job:mid"] },
    });
    const { proof, findings } = checked(factory);
    expect(proof.verdict).toBe("refuted");
    await expectReproduced(factory, findings[0]);
  });

  it("does not depend on the seed, nor on how much more of the same Work is given", () => {
    const given = (seed, count) =>
      checked(shop(forked), { scenario: { seed, arrivals: [{ every: "1m", count, work: { workType: "job" } }] } });
    expect(errorsOf(given("a", 500))).toEqual([STRANDED]);
    expect(given("b", 500)).toEqual(given("a", 500));
    expect(given("a", 3).findings).toEqual(given("a", 500).findings);
  });

  it("takes each kind of given Work, however late it comes", () => {
    const works = Array.from({ length: 300 }, (_, n) => ({ name: `w${n}`, workType: n < 299 ? "label" : "job" }));
    const factory = shop({ ...forked, print: step("label:new", "label:complete") });
    expect(errorsOf(checked(factory, { scenario: { initialSubmissions: works } }))).toEqual([STRANDED]);
  });
});

const many = (workType, length) => Array.from({ length }, (_, n) => ({ name: `${workType}${n}`, workType }));

describe("a scenario's settings", () => {
  const first = step("job:new", "job:complete");
  const second = step("job:new", "job:mid", { worker: "spare" });
  const workers = [{ name: "crew" }, { name: "spare" }];
  const calendars = [{ workstation: "first", from: "09:00", to: "17:00" }];
  const quotas = [{ worker: "crew", per: "5h", dispatches: 1 }];

  it.each([{ calendars }, { quotas }])("allow no proof if they can divert Work: %j", async (settings) => {
    const factory = shop({ first, second }, { workers });
    expect(checked(factory).proof.verdict).toBe("proved");
    expect(checked(factory, { scenario: settings }).proof.verdict).toBe("open");
    const scenario = { ...settings, initialSubmissions: many("job", 2) };
    const { proof, findings } = checked(factory, { scenario });
    expect(proof.verdict).toBe("refuted");
    await expectReproduced(factory, findings[0]);
    expect(checked(shop({ first }), { scenario }).proof.verdict).toBe("proved");
  });

  it("allow no proof under a policy that may pick a rival, or a calendar that a schedule may always miss", () => {
    const verdictOf = (stations, scenario) => checked(shop(stations, { workers }), { scenario }).proof.verdict;
    expect(verdictOf({ first, second }, { policy: "oldest-first" })).toBe("open");
    expect(verdictOf({ first }, { policy: "oldest-first" })).toBe("proved");
    const nightly = { ...first, behavior: "CRON", cron: { schedule: "0 3 * * *", expiryWindow: "10m" } };
    expect(verdictOf({ first: nightly }, { calendars })).toBe("open");
  });

  it("are searched with enough of the given Work to fill a pool that they set", async () => {
    const resources = (capacity) => [{ name: "desks", capacity }];
    const overflow = { ...first, onFailure: ["job:mid"] };
    const factory = shop({ first: { ...first, resources: resources(1) }, overflow }, { resources: resources(1) });
    const given = (count) => ({ scenario: { capacities: { desks: 2 }, initialSubmissions: many("job", count) } });
    expect(checked(factory, given(2)).proof.verdict).toBe("proved");
    const { proof, findings } = checked(factory, given(9));
    expect(proof.verdict).toBe("refuted");
    await expectReproduced(factory, findings[0]);
  });
});

describe("a schedule", () => {
  it("excuses waiting Work only if it can take that Work somewhere else", () => {
    const withWatch = (watch) => errorsOf(checked(shop({ ...forked, watch: { ...watch, ...cron("@hourly") } })));
    expect(withWatch(logical(["job:mid"], ["job:mid"]))).toEqual([STRANDED]);
    expect(withWatch(step("job:mid", "job:mid"))).toContain(STRANDED);
    expect(withWatch(breaker("job:mid", "watch"))).toEqual([STRANDED]);
    expect(withWatch(rescue)).toEqual([]);
  });

  it("may fire at any moment, and the counterexample sends the Work in just before", async () => {
    const factory = shop({ ...forked, rescue, clear: logical(["job:mid"], ["job:complete"], cron("0 17 * * 5")) });
    const finding = checked(factory).findings.find(({ at }) => at === "part:late");
    expect(finding).toMatchObject({ severity: "error", cause: "job:complete" });
    await expectReproduced(factory, finding);
  });
});

describe("stranded Work", () => {
  it("includes Work that keeps moving, and its scenario makes `run` fail", async () => {
    const factory = shop({
      cut: step("job:new", "job:mid"),
      sand: step("job:mid", "job:late"),
      coat: step("job:late", "job:mid"),
    });
    const result = checked(factory);
    expect([result.proof.verdict, errorsOf(result)]).toEqual(["refuted", ["error stranded-work job:mid sand"]]);
    const { summary } = await summariseRun({ factory, scenario: result.findings[0].scenario });
    expect([hasProblem(summary), summary.work.unfinished]).toEqual([true, 1]);
  });

  it.each([2, 30])("names the lost lock that %i Work wait for", async (count) => {
    const factory = shop({
      take: logical(["job:new", "label:new"], ["job:mid", "label:mid"]),
      use: { inputs: ["job:mid", "label:mid"], outputs: ["job:complete", "label:new"] },
    });
    const initialSubmissions = [...many("job", count), ...many("label", 1)];
    const result = checked(factory, { scenario: { parked: ["label:new"], initialSubmissions } });
    expect(errorsOf(result)).toEqual(["error stranded-work job:new label:failed"]);
    await expectReproduced(factory, result.findings[0]);
  });

  const three = {
    split: step("job:new", ["job:mid", "part:new", "label:mid"]),
    cut: forked.cut,
    fit: logical(["job:mid", named("label:mid", "job"), named("part:late", "job")], ["job:complete"]),
  };

  it("has the first loss for its cause", () => {
    const scrap = logical(["label:mid", named("part:failed", "label")], ["label:complete", "part:failed"]);
    expect(errorsOf(checked(shop({ ...three, scrap })))).toEqual([STRANDED]);
  });

  it("is told which input it lacks, by `check` and by `blocked`", async () => {
    const [{ message, concerns, scenario }] = checked(shop(three)).findings;
    expect([message, concerns.lacking]).toEqual([expect.stringContaining("for a part of its name"), "part:late"]);
    const { summary } = await summariseRun({ factory: shop(three), scenario });
    const { detail } = summary.blocked.find(({ workType }) => workType === "job");
    expect(detail).toBe("fit: waits for a partner in part:late (it needs part:late and job:mid of the same name)");
  });

  it("at a horizon includes a younger parent that a stuck older one holds up", async () => {
    const children = place("part:complete", { type: "ALL_CHILDREN_COMPLETE", parentInput: "job" });
    const { split } = forked;
    const factory = shop({
      split,
      cut: step("part:new", "part:complete"),
      close: logical(["job:mid", children], ["job:complete"]),
      tick: { ...cron("@hourly"), outputs: ["label:complete"] },
    });
    const scenario = {
      until: "3h",
      initialSubmissions: ["old", "young"].map((name) => ({ name, workType: "job" })),
      rules: [{ selector: { workstation: "cut", input: { name: "old" } }, outcomes: [{ result: "failed" }] }],
    };
    expect((await summariseRun({ factory, scenario })).summary).toMatchObject({
      status: "horizon",
      work: { stranded: 2 },
    });
  });
});
