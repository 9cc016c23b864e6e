import { expect, test } from "vitest";
import { compileSchedule } from "../../src/model/factory/schedule";

const DAY_MS = 86_400_000;
const FROM_MS = Date.parse("2031-01-01T12:00Z");

// Two years, the second a leap year, against a walk through every day. Tokyo's 21:00 is 12:00 UTC.
test.each<[string, (day: number, month: number, weekday: number) => boolean]>([
  ["1,31 * *", (day) => day === 1 || day === 31],
  ["1,2,30 * *", (day) => day <= 2 || day === 30],
  ["*/2 * *", (day) => day % 2 === 1],
  ["*/10 * *", (day) => day % 10 === 1],
  ["29 2 *", (day, month) => day === 29 && month === 2],
  ["1,31 2,4,12 *", (day, month) => [1, 31].includes(day) && [2, 4, 12].includes(month)],
  ["31 * SAT", (day, _, weekday) => day === 31 || weekday === 6],
  ["* * SAT", (_, __, weekday) => weekday === 6],
  ["* FEB MON", (_, month, weekday) => month === 2 && weekday === 1],
])("the days %s miss none at the end of a month", (days, matches) => {
  const dates = Array.from({ length: 730 }, (_, index) => new Date(FROM_MS + (index + 1) * DAY_MS));
  const expected = dates.filter((date) => matches(date.getUTCDate(), date.getUTCMonth() + 1, date.getUTCDay()));
  for (const schedule of [`0 12 ${days}`, `TZ=Asia/Tokyo 0 21 ${days}`]) {
    const compiled = compileSchedule({ schedule }, new Map());
    const fired = [FROM_MS, ...expected.slice(0, -1)].map((after) => compiled.kind === "time" && compiled.next(+after));
    expect(fired.map((ms) => new Date(Number(ms)))).toEqual(expected);
  }
});
