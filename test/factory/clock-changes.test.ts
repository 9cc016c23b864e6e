import { expect, it } from "vitest";
import { compileSchedule } from "../../src/factory/schedule";

function firingsAfter(schedule, start) {
  const { next } = compileSchedule({ schedule }, new Map());
  const first = next(Date.parse(start));
  return [first, next(first)].map((epochMs) => new Date(epochMs).toISOString().slice(5, 16));
}

it.each([
  ["a repeated hour fires once", "0 * * * *", "2030-11-03T04:30Z", ["11-03T05:00", "11-03T07:00"]],
  ["a start in the repeated hour never goes back", "*/30 * * * *", "2030-11-03T06:10Z", ["11-03T07:00", "11-03T07:30"]],
  ["a skipped time fires an hour later", "30 2 * * *", "2030-03-10T00:00Z", ["03-10T07:30", "03-11T06:30"]],
  ["a question mark restricts nothing", "0 9 ? * MON", "2030-01-01T00:00Z", ["01-07T14:00", "01-14T14:00"]],
])("in a time zone, %s", (_, expression, start, expected) => {
  expect(firingsAfter(`TZ=America/New_York ${expression}`, start)).toEqual(expected);
});
