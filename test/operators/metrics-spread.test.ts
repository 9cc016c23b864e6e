import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_EXACT_VALUES, SpreadTally } from "../../operators/folds/spread";

function tallyOf(values: readonly number[]): SpreadTally {
  const tally = new SpreadTally();
  for (const value of values) tally.add(value);
  return tally;
}

function exactSpread(values: readonly number[]) {
  const sorted = [...values].sort((a, b) => a - b);
  const rank = (percent: number): number => Number(sorted[Math.ceil((sorted.length * percent) / 100) - 1]);
  return { mean: values.reduce((sum, value) => sum + value) / values.length, p50: rank(50), p95: rank(95) };
}

test("no values read as zeros", () => {
  expect(new SpreadTally().read()).toEqual({ mean: 0, p50: 0, p95: 0 });
});

test("percentiles are exact, whatever was added, read and taken back meanwhile", () => {
  const property = fc.property(fc.array(fc.nat(), { minLength: 1 }), fc.array(fc.nat()), (kept, taken) => {
    const tally = tallyOf(taken);
    tally.read();
    for (const value of kept) tally.add(value);
    for (const value of taken) tally.remove(value);
    expect(tally.read()).toEqual(exactSpread(kept));
  });
  fc.assert(property, { seed: 1 });
});

test("each read is exact, when one follows every change", () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(40), fc.boolean()), { size: "medium" }), (changes) => {
    const tally = tallyOf([20]);
    const values = [20];
    for (const [value, isAdded] of changes) {
      if (isAdded || values.length === 1) {
        tally.add(value);
        values.push(value);
      } else tally.remove(values.splice(value % values.length, 1)[0]);
      expect(tally.read()).toEqual(exactSpread(values));
    }
  });
  fc.assert(property, { seed: 1 });
});

test("they stay exact up to the bound, and within 0.5% past it", () => {
  const values = Array.from({ length: 30 * MAX_EXACT_VALUES }, (_, index) => 1_001 + ((index * 7_919) % 1_000_003));
  const few = values.slice(0, MAX_EXACT_VALUES);
  expect(tallyOf(few).read()).toEqual(exactSpread(few));

  const [spread, exact] = [tallyOf(values).read(), exactSpread(values)];
  expect(spread.mean).toBe(exact.mean);
  expect(spread.p50).not.toBe(exact.p50);
  for (const key of ["p50", "p95"] as const) expect(Math.abs(spread[key] / exact[key] - 1)).toBeLessThanOrEqual(0.005);
});
