import fc from "fast-check";
import { expect, it } from "vitest";
import { LATEST_TIME_MS } from "../../src/common/duration";
import { timeText } from "../../src/model/clock";
import { seeded } from "../support/random-run";

it("writes every time as toISOString does", () => {
  const start = fc.noBias(fc.integer({ min: Date.parse("0000-01-01T00:00:00Z"), max: LATEST_TIME_MS - 2e8 }));
  fc.assert(
    fc.property(start, fc.array(fc.nat(2e8)), (startEpochMs, times) => {
      for (const elapsedMs of times) {
        expect(timeText({ startEpochMs }, elapsedMs)).toBe(new Date(startEpochMs + elapsedMs).toISOString());
      }
    }),
    seeded(500),
  );
});
