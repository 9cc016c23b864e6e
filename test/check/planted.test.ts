import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { seeded } from "../support/random-run";
import { blueprint, FAULTS, factoriesFor } from "./sound-factory";
import { expectReproduced, QUICK } from "./support";

const SHOWN_BY_A_RUN = ["stranded-work", "unroutable", "cross-matched-join", "no-consumer", "impossible-claim"];

describe("a fault planted in a sound random Factory", () => {
  it.each(Object.keys(FAULTS).map((code, index) => [code, index]))(
    "is the one finding, where there was none: %s",
    async (code, index) => {
      const { seed, numRuns } = seeded(4);
      const property = fc.asyncProperty(blueprint, async (drawn) => {
        const { sound, planted, at } = factoriesFor(drawn, code);
        const before = checkLoaded({ factory: sound }, {});
        expect(before.proof.verdict).toBe("proved");
        expect(before.findings).toEqual([]);
        expect(before.coverage.filter(({ exercised }) => !exercised)).toEqual([]);

        const all = checkLoaded({ factory: planted }, {}, code === "cross-matched-join" ? {} : QUICK).findings;
        // A job that takes a stranger's part also leaves that stranger without one.
        const findings = all.filter((one) => code !== "cross-matched-join" || one.code !== "stranded-work");
        expect(findings).toMatchObject([{ code, at }]);
        if (SHOWN_BY_A_RUN.includes(code)) await expectReproduced(planted, findings[0]);
      });
      await fc.assert(property, { seed: seed + index, numRuns });
    },
    120_000,
  );
});
