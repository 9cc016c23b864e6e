import type { PlaceCount } from "../../../operators";
import type { AnyScenario, ExpectedCount } from "../../model";

/** One line of a scenario's `expect`, beside what happened. */
export interface Expectation {
  /** `status`, `stranded`, or a place. */
  readonly subject: string;
  readonly expected: string | ExpectedCount;
  readonly actual: string | number;
  readonly met: boolean;
}

function compareCount(subject: string, expected: ExpectedCount, actual: number): Expectation {
  const { min = 0, max = Infinity } = typeof expected === "number" ? { min: expected, max: expected } : expected;
  return { subject, expected, actual, met: actual >= min && actual <= max };
}

export function checkExpectations(
  { status, stranded, places = {} }: NonNullable<AnyScenario["expect"]>,
  actual: { status: string; work: { stranded: number }; places: readonly PlaceCount[] },
): Expectation[] {
  const counts = new Map(actual.places.map(({ place, count }) => [place, count]));
  return [
    ...(status ? [{ subject: "status", expected: status, actual: actual.status, met: status === actual.status }] : []),
    ...(stranded === undefined ? [] : [compareCount("stranded", stranded, actual.work.stranded)]),
    ...Object.entries(places).map(([place, expected]) => compareCount(place, expected, counts.get(place) ?? 0)),
  ];
}
