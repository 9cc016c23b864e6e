import type { PlaceCount } from "../../../operators";
import { parseSpan } from "../../common";
import type { AnyScenario, ExpectedCount } from "../../model";

/** One line of a scenario's `expect`, beside what happened. */
export interface Expectation {
  /** `status`, `stranded`, `virtualElapsedMs`, `cost`, or a place. Times are in milliseconds. */
  readonly subject: string;
  readonly expected: string | ExpectedCount;
  readonly actual: string | number;
  readonly met: boolean;
}

function compareCount(subject: string, expected: ExpectedCount, actual: number): Expectation {
  const { min = -Infinity, max = Infinity } =
    typeof expected === "number" ? { min: expected, max: expected } : expected;
  return { subject, expected, actual, met: actual >= min && actual <= max };
}

/** With unpriced tokens, the cost is known only to be at least what was counted. */
function compareCost(expected: { min?: number; max?: number }, cost: number, isPartial: boolean): Expectation {
  const compared = compareCount("cost", expected, cost);
  if (!isPartial) return compared;
  const actual = cost === 0 ? "unpriced" : `${cost} and unpriced tokens`;
  return { ...compared, actual, met: compared.met && expected.max === undefined };
}

/** A total that was cut short would have grown, so it keeps no `max`. */
function cutShort(compared: Expectation, why: string | undefined): Expectation {
  const hasMax = typeof compared.expected === "object" && compared.expected.max !== undefined;
  return why !== undefined && hasMax && compared.met ? { ...compared, actual: why, met: false } : compared;
}

function inMilliseconds(bounds: Readonly<Record<string, string | number>>): ExpectedCount {
  return Object.fromEntries(Object.entries(bounds).map(([bound, span]) => [bound, parseSpan(span)]));
}

export function checkExpectations(
  { status, stranded, places = {}, virtualElapsedMs, cost }: NonNullable<AnyScenario["expect"]>,
  actual: {
    status: string;
    work: { stranded: number };
    places: readonly PlaceCount[];
    virtualElapsedMs: number;
    cost: number;
  },
  isCostPartial: boolean,
): Expectation[] {
  const counts = new Map(actual.places.map(({ place, count }) => [place, count]));
  // Unless the scenario expects just that ending.
  const stopped = actual.status === "limit" && status !== "limit" ? "stopped by a limit" : undefined;
  const allowsStuck = status === "stuck" || (status === undefined && (stranded ?? 0) !== 0);
  const unended = actual.status === "stuck" && !allowsStuck ? "stuck" : stopped;
  return [
    ...(status ? [{ subject: "status", expected: status, actual: actual.status, met: status === actual.status }] : []),
    ...(stranded === undefined ? [] : [compareCount("stranded", stranded, actual.work.stranded)]),
    ...Object.entries(places).map(([place, expected]) => compareCount(place, expected, counts.get(place) ?? 0)),
    ...(virtualElapsedMs
      ? [cutShort(compareCount("virtualElapsedMs", inMilliseconds(virtualElapsedMs), actual.virtualElapsedMs), unended)]
      : []),
    ...(cost ? [cutShort(compareCost(cost, actual.cost, isCostPartial), stopped)] : []),
  ];
}
