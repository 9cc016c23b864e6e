import { randomBinomial, randomLcg, randomNormal } from "d3-random";
import { describe, expect, test } from "vitest";
import { sweep } from "../../src/analysis";
import { MeanTally, PairedTally, wilson } from "../../src/analysis/sweep/estimate";
import { jobs, queueFactory } from "./support";

const covers = ({ low, high }, truth) => low <= truth && truth <= high;

function coverage(trials, isCovered) {
  return Array.from({ length: trials }, isCovered).filter(Boolean).length / trials;
}

function expectAbout95(share, tolerance) {
  expect(share).toBeGreaterThan(0.95 - tolerance);
  expect(share).toBeLessThan(0.95 + tolerance);
}

test("a sweep's intervals cover the known means about 95 times in 100", async () => {
  // Three Work in a row, of 10 s on average, of which a quarter fails at a cost of 4.
  const duration = { uniform: { min: "0s", max: "20s" } };
  const rules = [
    {
      choices: [
        { weight: 3, duration },
        { result: "failed", duration, cost: 4 },
      ],
    },
  ];
  const truths = { virtualElapsedMs: 30_000, leadTimeMs: 20_000, cost: 3, failedShare: 0.25 };
  const points = [];
  for (let seed = 0; seed < 300; seed++) {
    const scenario = { seed: `trial ${seed}`, initialSubmissions: jobs(3), rules };
    points.push(...(await sweep({ factory: queueFactory(1), scenario, runs: 10 })).points);
  }
  // Three standard errors of a share of 300. Intervals that always covered would fail too.
  for (const [figure, truth] of Object.entries(truths)) {
    expectAbout95(
      coverage(300, (_, trial) => covers(points[trial][figure], truth)),
      0.038,
    );
  }
});

describe("the estimates", () => {
  test.each([
    [1, 12.7062],
    [7, 2.3646],
    [8, 2.306],
    [30, 2.0423],
    [1000, 1.9623],
  ])("Student's t for %d degrees of freedom is the tables' %d", (degrees, value) => {
    const tally = new MeanTally();
    for (let index = 0; index <= degrees; index++) tally.add(index % 2);
    const { mean, high } = tally.estimate();
    expect((high - mean) / Math.sqrt(tally.varianceOfMean)).toBeCloseTo(value, 3);
  });

  test("a share that was never seen keeps a width", () => {
    expect(wilson(0, 100)).toEqual({ mean: 0, low: 0, high: expect.closeTo(0.037, 3) });
    expect(wilson(0.5, 100)).toEqual({ mean: 0.5, low: expect.closeTo(0.4038, 4), high: expect.closeTo(0.5962, 4) });
  });

  test.each([2, 5, 50])("a mean of %d values is covered", (count) => {
    const normal = randomNormal.source(randomLcg(count))(1000, 10);
    const share = coverage(4000, () => {
      const tally = new MeanTally();
      for (let index = 0; index < count; index++) tally.add(normal());
      return covers(tally.estimate(), 1000);
    });
    expectAbout95(share, 0.012);
  });

  test.each([1, 50])("a share is covered when a run's Work fails in %d independent lots", (lots) => {
    const failures = randomBinomial.source(randomLcg(lots))(lots, 0.1);
    const share = coverage(4000, () => {
      const tally = new MeanTally();
      for (let run = 0; run < 100; run++) tally.add(failures() / lots);
      return covers(tally.shareEstimate(), 0.1);
    });
    expectAbout95(share, 0.02);
  });

  test("a gain is covered, though the luck that its pairs share is far greater than it", () => {
    const normal = randomNormal.source(randomLcg(1))();
    const share = coverage(4000, () => {
      const tally = new PairedTally();
      for (let run = 0; run < 30; run++) {
        const luck = 100 + 25 * normal();
        tally.add(luck, 0.7 * luck + normal());
      }
      return covers(tally.estimate(), 0.3);
    });
    expectAbout95(share, 0.012);
  });
});
