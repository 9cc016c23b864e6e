import { expect, it } from "vitest";
import { compileSchedule } from "../../src/model/factory/schedule";

function firingsAfter(schedule, start) {
  const { next } = compileSchedule({ schedule }, new Map());
  const first = next(Date.parse(start));
  return [first, next(first)].map((epochMs) => new Date(epochMs).toISOString().slice(5, 16));
}

it.each([
  ["a repeated time fires twice", "30 1 * * *", "2030-11-02T12:00Z", ["11-03T05:30", "11-03T06:30"]],
  ["a start in the repeated hour never goes back", "*/30 * * * *", "2030-11-03T06:10Z", ["11-03T06:30", "11-03T07:00"]],
  ["a skipped time does not fire", "30 2 * * *", "2030-03-09T00:00Z", ["03-09T07:30", "03-11T06:30"]],
  ["a change months ahead counts", "30 1 3 11 *", "2030-01-01T00:00Z", ["11-03T05:30", "11-03T06:30"]],
  ["a question mark restricts nothing", "0 9 ? * MON", "2030-01-01T00:00Z", ["01-07T14:00", "01-14T14:00"]],
])("in a time zone, %s", (_, expression, start, expected) => {
  expect(firingsAfter(`TZ=America/New_York ${expression}`, start)).toEqual(expected);
});

it.each([
  ["Europe/Paris", "2030-03-30"],
  ["Europe/Paris", "2030-10-26"],
  ["Australia/Lord_Howe", "2030-04-05"], // by half an hour
  ["Australia/Lord_Howe", "2030-10-04"],
  ["America/Havana", "2024-03-09"], // at midnight
  ["America/Santiago", "2024-04-06"], // back into the day before
  ["Pacific/Apia", "2011-12-29"], // by a whole day
])("%s from %s fires whenever its clocks show a matching time", (timeZone, day) => {
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
  const startMs = Date.parse(day);
  const quarters = Array.from({ length: 3 * 96 }, (_, index) => startMs + (index + 1) * 900_000);
  const expected = quarters.filter((epochMs) => /^(00|01|02|23):(00|45)$/.test(clock.format(epochMs)));
  const { next } = compileSchedule({ schedule: `TZ=${timeZone} 0,45 0-2,23 * * *` }, new Map());
  expect([startMs, ...expected.slice(0, -1)].map(next)).toEqual(expected);
});
