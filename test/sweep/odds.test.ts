import { randomLcg } from "d3-random";
import { describe, expect, test } from "vitest";
import { compare, sweep } from "../../src/analysis";
import { PairedShareTally, shareOfRuns } from "../../src/analysis/sweep/estimate";
import { deadEnd, exponential, jobs, queueFactory, tailor, tailorScenario } from "./support";

const MINUTE_MS = 60_000;
const covers = ({ low, high }, truth) => low <= truth && truth <= high;
const oneJob = (choices, fields = {}) => ({ initialSubmissions: jobs(1), rules: [{ choices }], ...fields });
const shareOf = (trials) => trials.filter(Boolean).length / trials.length;

describe("tails and odds", () => {
  test("those of an exponential time are its closed forms", async () => {
    const runs = 3_000;
    const scenario = oneJob([
      { weight: 4, duration: exponential("10m"), cost: 1 },
      { duration: exponential("10m"), cost: 9 },
    ]);
    const [point] = (await sweep({ factory: queueFactory(1), scenario, runs, deadline: "15m", budget: 1 })).points;
    for (const [key, share] of Object.entries({ p50: 0.5, p90: 0.9, p95: 0.95 })) {
      const standardError = 10 * Math.sqrt(share / (1 - share) / runs);
      const minutes = point.tails.virtualElapsedMs[key] / MINUTE_MS;
      expect(Math.abs(minutes + 10 * Math.log(1 - share))).toBeLessThan(3 * standardError);
    }
    expect(point.tails.cost).toEqual({ p50: 1, p90: 9, p95: 9 });
    expect(Math.abs(point.withinDeadline.mean - (1 - Math.exp(-1.5)))).toBeLessThan(0.023);
    expect(Math.abs(point.withinBudget.mean - 0.8)).toBeLessThan(0.022);
  });

  test("a run that never ends misses every deadline and budget, and hides the tail that it falls in", async () => {
    const scenario = oneJob([
      { weight: 3, duration: "1h", cost: 5 },
      { result: "rejected", duration: "1s" },
    ]);
    const [point] = (await sweep({ factory: deadEnd, scenario, runs: 60, deadline: "1h", budget: 5 })).points;
    const finished = point.endings.finished / 60;
    expect([point.withinDeadline.mean, point.withinBudget.mean]).toEqual([finished, finished]);
    expect(point.tails).toEqual({
      virtualElapsedMs: { p50: 60 * MINUTE_MS, p90: null, p95: null },
      cost: { p50: 5, p90: null, p95: null },
    });
  });

  test("so does one that until cuts short, but a period has a cost", async () => {
    const rules = [{ outcomes: [{ duration: "1h", cost: 1 }] }];
    const pointOf = async (work) => {
      const scenario = { ...work, rules, until: "3h" };
      return (await sweep({ factory: queueFactory(1), scenario, deadline: "9h", budget: 9 })).points[0];
    };
    expect(await pointOf({ initialSubmissions: jobs(20) })).toMatchObject({
      virtualElapsedMs: null,
      whyNull: { virtualElapsedMs: "1 of 1 runs reached until before their end." },
      withinDeadline: { mean: 0 },
      withinBudget: { mean: 0 },
    });
    expect(await pointOf({ arrivals: [{ every: "1h", work: { workType: "job" } }] })).toMatchObject({
      tails: { virtualElapsedMs: { p50: null }, cost: { p50: 3 } },
      withinBudget: { mean: 1 },
    });
  });

  test("tokens with no price leave every figure of cost unknown", async () => {
    const scenario = oneJob([{ cost: 1 }, { tokens: { input: 100, output: 100 } }]);
    const { points, notes } = await sweep({ factory: queueFactory(1), scenario, runs: 6, budget: 5 });
    expect(points[0]).toMatchObject({
      cost: null,
      tails: { cost: { p50: null } },
      withinBudget: null,
      whyNull: { cost: expect.stringContaining("no price") },
    });
    expect(notes.map(({ code }) => code)).toEqual(["unpriced"]);
  });

  test.each([
    [
      "odds",
      (random) => shareOfRuns(Array.from({ length: 100 }, random).filter((u) => u < 0.8).length, 100, true),
      0.8,
    ],
    [
      "a difference of odds",
      (random) => {
        const tally = new PairedShareTally();
        for (const luck of Array.from({ length: 100 }, random)) tally.add(luck < 0.8, luck > 0.05 && luck < 0.7);
        return tally.difference(true);
      },
      0.15,
    ],
  ])("the interval of %s covers about 95 times in 100", (_, estimate, truth) => {
    const random = randomLcg(1);
    const share = shareOf(Array.from({ length: 3_000 }, () => covers(estimate(random), truth)));
    expect(Math.abs(share - 0.95)).toBeLessThan(0.02);
  });
});

describe("compare", () => {
  const lasting = (mean, seed) => oneJob([{ duration: exponential(mean) }], { seed });

  test("a paired difference is its closed form, with the narrow interval of shared luck", async () => {
    const other = { scenario: lasting("9m", "ignored") };
    const { base, difference } = await compare({
      factory: queueFactory(1),
      scenario: lasting("10m"),
      other,
      runs: 400,
    });
    const { mean, high } = difference.virtualElapsedMs;
    // Each run is a tenth shorter than its twin.
    expect(mean / base.virtualElapsedMs.mean).toBeCloseTo(-0.1, 5);
    expect((high - mean) / (base.virtualElapsedMs.high - base.virtualElapsedMs.mean)).toBeCloseTo(0.1, 4);
    expect(Math.abs(mean + MINUTE_MS)).toBeLessThan((3 * MINUTE_MS) / Math.sqrt(400));
  });

  test("its interval covers the true difference about 95 times in 100", async () => {
    const upTo = (max, seed) => oneJob([{ duration: { uniform: { min: 0, max } } }], { seed });
    const trials = [];
    for (let seed = 0; seed < 150; seed++) {
      const options = { factory: queueFactory(1), scenario: upTo("10m", seed), other: { scenario: upTo("14m") } };
      trials.push(covers((await compare({ ...options, runs: 8 })).difference.virtualElapsedMs, 2 * MINUTE_MS));
    }
    expect(shareOf(trials)).toBeGreaterThan(0.89);
    expect(shareOf(trials)).toBeLessThan(0.995);
  });

  test("a side's figures are those of its sweep, and a Factory does not differ from itself", async () => {
    const options = { factory: tailor, scenario: tailorScenario, runs: 5, deadline: "1h" };
    const { base, other, difference } = await compare({ ...options, other: { factory: tailor } });
    const [{ capacities: _, bottleneck: __, ...point }] = (await sweep(options)).points;
    expect([base, other]).toEqual([point, point]);
    expect(difference.virtualElapsedMs).toEqual({ mean: 0, low: 0, high: 0 });
  });

  test("getting stuck early is not being faster", async () => {
    const other = { scenario: oneJob([{ duration: "1h" }, { result: "rejected", duration: "1s" }]) };
    const { difference } = await compare({ factory: deadEnd, scenario: oneJob([{ duration: "1h" }]), other, runs: 30 });
    expect(difference.virtualElapsedMs).toBeNull();
    expect(difference.stuckShare.low).toBeGreaterThan(0.1);
  });

  test.each([
    [undefined, "other: Must have a factory"],
    [{ scenario: { rulez: [] } }, "other.rulez"],
  ])("a bad other side is refused by its name (%#)", async (other, message) => {
    await expect(compare({ factory: tailor, other })).rejects.toThrow(message);
  });
});
