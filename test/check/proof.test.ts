import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { tracedRun } from "../../src/analysis/check/search/run";
import { compile } from "../../src/model";
import { seeded } from "../support/random-run";
import { randomDay, randomShop } from "./random-shop";
import { expectReproduced } from "./support";

const seeds = fc.noBias(fc.noShrink(fc.integer()));
const NO_REDUCTIONS = { finishedWork: false, order: false, retries: false, independence: false };
const DAYS = 15;
/** A Factory that is sound for one Work, and strands a second that finds the pool taken. Few seeds give one. */
const ONLY_UNDER_LOAD = 62;

describe("the search, on random Factories", () => {
  it("proves none in which a random run leaves Work unfinished, and refutes only by a run that does", async () => {
    const verdicts = [];
    const property = fc.asyncProperty(seeds, async (seed) => {
      const factory = randomShop(seed);
      const { proof, findings } = checkLoaded({ factory, runs: 0 }, {}, { effortShare: 0.08 });
      verdicts.push(proof.verdict);
      for (const finding of findings) if (finding.scenario) await expectReproduced(factory, finding);
      const model = compile(factory);
      for (let day = 0; proof.verdict === "proved" && day < DAYS; day++) {
        const { snapshot } = tracedRun(model, randomDay(seed + day), {});
        expect(snapshot.blocked(), `day ${day}`).toEqual([]);
      }
    });
    await fc.assert(property, { ...seeded(30), examples: [[ONLY_UNDER_LOAD]] });
    expect(verdicts).toEqual(expect.arrayContaining(["proved", "refuted"]));
  }, 600_000);

  it("gives the verdict of a search without its reductions", () => {
    let compared = 0;
    const property = fc.property(seeds, (seed) => {
      const factory = randomShop(seed);
      // Without the reductions, larger ones take seconds each.
      fc.pre(factory.workstations.length <= 4);
      const { proof } = checkLoaded({ factory, runs: 0 }, {}, { reductions: NO_REDUCTIONS, effortShare: 0.1 });
      if (proof.verdict === "open") return;
      compared++;
      expect(checkLoaded({ factory, runs: 0 }, {}, { effortShare: 0.1 }).proof.verdict).toBe(proof.verdict);
    });
    fc.assert(property, { ...seeded(14), examples: [[ONLY_UNDER_LOAD]] });
    expect(compared).toBeGreaterThan(7);
  }, 600_000);
});
