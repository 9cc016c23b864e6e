import type { Expectation } from "../../analysis";
import { spanText } from "../../common";
import { table } from "../terminal/table";

/** Times are not rounded, or a near miss would read as a hit. */
function valueText({ subject }: Expectation, value: string | number): string {
  return subject === "virtualElapsedMs" && typeof value === "number" ? spanText(value) : String(value);
}

export function actualText(expectation: Expectation): string {
  return valueText(expectation, expectation.actual);
}

export function expectedText(expectation: Expectation): string {
  const { expected } = expectation;
  if (typeof expected !== "object") return String(expected);
  const { min, max } = expected;
  const [least, most] = [min, max].map((bound) => valueText(expectation, bound ?? 0));
  if (max === undefined) return `at least ${least}`;
  return min === undefined ? `at most ${most}` : `${least} to ${most}`;
}

export function expectationTable({ expect = [] }: { expect?: readonly Expectation[] }): string[] {
  return table<Expectation>(
    [
      { heading: "Expectation", cell: ({ subject }) => subject },
      { heading: "Expected", cell: expectedText },
      { heading: "Actual", cell: actualText },
      { heading: "", align: "left", cell: ({ met }) => (met ? "met" : "NOT MET") },
    ],
    expect,
  );
}
