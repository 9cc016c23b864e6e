import { expect, test } from "vitest";
import { checkFactory } from "../../src/model/factory/parse";
import { compileSchedule, cronProblems } from "../../src/model/factory/schedule";
import { factoryOf, routes, station } from "../support/small-factory";

const [LATE] = routes("a:late");
const CLAIM = [{ name: "pool", capacity: 1 }];

test.each<[object, object, boolean]>([
  [{ type: "model_workstation", behavior: " repeater" }, { type: "MODEL_WORKSTATION", behavior: "REPEATER" }, false],
  [{ type: "model_invoke" }, { type: "MODEL_INVOKE" }, false],
  [{ outcomeFormat: "DECISION_ENVELOPE" }, { outcomeFormat: "decision-envelope" }, false],
  [{ resources: "pool" }, { resources: CLAIM }, false],
  [{ resources: CLAIM[0] }, { resources: CLAIM }, false],
  [{ onRejection: LATE }, { onRejection: [LATE] }, false],
  [{ definition: { behavior: "REPEATER", worker: "inner" } }, { behavior: "REPEATER", worker: "agent" }, false],
  [{ env: { snake_case: "1" } }, { env: { snake_case: "1" } }, false],
  [{ kind: "repeater", runtimeType: "SCRIPT_RUN" }, { behavior: "REPEATER", type: "SCRIPT_RUN" }, true],
  [{ resourceUsage: CLAIM, timeout: "5m" }, { resources: CLAIM, limits: { maxExecutionTime: "5m" } }, true],
  [{ stopWords: ["A"], stopToken: "B", runtimeStopWords: ["A", "C"] }, { stopWords: ["A", "B", "C"] }, true],
  [{ on_failure: { work_type: "a", state: "late" } }, { onFailure: [LATE] }, true],
])("a station with %j reads as %j", (written, canonical, warns) => {
  const { factory, warnings } = checkFactory(factoryOf([station("s", "a:init > a:complete", written)]));
  expect(factory?.workstations?.[0]).toMatchObject(canonical);
  expect([...new Set(warnings.map(({ code }) => code))]).toEqual(warns ? ["legacy_spelling"] : []);
});

test.each<[string, string, string?]>([
  ["initial", "INITIAL"],
  ["ＩＮＩＴＩＡＬ", "INITIAL"],
  ["\u3000Terminal ", "TERMINAL"],
  ["IN_REVIEW", "PROCESSING"],
  ["TERMINL", "PROCESSING", "TERMINAL"],
  ["done", "PROCESSING", "TERMINAL"],
  ["ERROR", "PROCESSING", "FAILED"],
])("the state type %j reads as %s", (type, canonical, meant) => {
  const { factory, warnings } = checkFactory({ name: "f", workTypes: [{ name: "t", states: [{ name: "s", type }] }] });
  expect(factory?.workTypes?.[0]?.states[0]?.type).toBe(canonical);
  expect(warnings.map(({ message }) => /mean "(\w+)"/.exec(message)?.[1])).toEqual(meant ? [meant] : []);
});

test.each([
  ["@weekly", "2030-01-07T00:00", "2030-01-13T00:00"],
  ["@midnight", "2030-01-07T00:00", "2030-01-08T00:00"],
  ["@every 90m", "2030-01-07T00:00", "2030-01-07T01:30"],
  ["5/20 * * * *", "2030-01-07T00:05", "2030-01-07T00:25"],
  ["0 9 ? * mon-fri", "2030-01-11T09:00", "2030-01-14T09:00"],
  ["0 9 13 * FRI", "2030-01-11T09:00", "2030-01-13T09:00"],
  ["0 0 29 2 *", "2030-01-07T00:00", "2032-02-29T00:00"],
  ["0 0 29 2 *", "2096-02-29T00:00", "2104-02-29T00:00"],
  ["@yearly", "3000-01-01T00:00", "3001-01-01T00:00"],
  ["0 9 */1 * MON", "2030-01-07T09:00", "2030-01-14T09:00"],
  ["0 9 8,? * MON", "2030-01-07T09:00", "2030-01-14T09:00"],
  ["0 9 */2 * MON", "2030-01-07T09:00", "2030-01-09T09:00"],
  ["0 9 1-31 * MON", "2030-01-07T09:00", "2030-01-08T09:00"],
  ["0 9 30 2 MON", "2030-01-07T09:00", "2030-02-04T09:00"],
  [" +5,,7\t004 *-3 * * ", "2030-01-07T04:05", "2030-01-07T04:07"],
  ["@every 2500ms", "2030-01-07T00:00:00.700", "2030-01-07T00:00:02"],
  ["@every 4.35m", "2030-01-07T00:00", "2030-01-07T00:04:21"],
  ["@every 10ms", "2030-01-07T00:00", "2030-01-07T00:00:01"],
  ["@every -5m", "2030-01-07T00:00", "2030-01-07T00:00:01"],
  ["TZ=Asia/Kolkata @daily", "2030-01-07T00:00", "2030-01-07T18:30"],
  ["TZ=Etc/GMT+5 @daily", "2030-01-07T00:00", "2030-01-07T05:00"],
  ["TZ=UTC @daily", "2030-01-07T00:00", "2030-01-08T00:00"],
  ["*/90 * * * *", "2030-01-07T00:00", "2030-01-07T01:00"],
  ["0 3-20/36 */45 * *", "2030-01-07T00:00", "2030-02-01T03:00"],
  ["TZ=Asia/Tokyo 0 9 * * *", "2030-01-07T01:00", "2030-01-08T00:00"],
  ["CRON_TZ=America/New_York 0 9 * * *", "2030-03-09T14:00", "2030-03-10T13:00"],
])("%s fires after %s at %s", (schedule, after, next) => {
  const compiled = compileSchedule({ schedule }, new Map());
  expect(compiled.kind === "time" && compiled.next(Date.parse(`${after}Z`))).toBe(Date.parse(`${next}Z`));
});

test.each([
  ["0 9 * * 5-7", 'the weekday "5-7" must be within 0 to 6 or SUN to SAT (Sunday is 0)'],
  ["0 9 * * SAT-SUN", 'the weekday "SAT-SUN" runs backwards'],
  ["0 9 * * 1#2", 'the weekday "1#2" must be within'],
  ["0 9 * JANUARY *", 'the month "JANUARY" must be within 1 to 12 or JAN to DEC'],
  ["0 9 1,L * *", 'the day "L" must be within 1 to 31'],
  ["0 24 * * *", 'the hour "24" must be within 0 to 23'],
  ["/15 * * * *", 'the minute "/15" lacks a value'],
  ["*/0 * * * *", 'the minute "*/0" needs a step'],
  ["*/2/3 * * * *", "more than one step"],
  ["1-2-3 * * * *", "more than one hyphen"],
  ["0 0 9 * * *", "but has 6"],
  ["0 0 31 4,6 *", "its month has no such day"],
  [", * * * *", "only commas"],
  ["@HOURLY", "in lower case"],
  ["@every 1d", "without days"],
  ["@every 1h 30m", "or spaces"],
  ["TZ=europe/paris @daily", "such as Europe/Paris"],
  ["TZ=+01:00 @daily", "no IANA name"],
  ["TZ=PST @daily", "no IANA name"],
  ["TZ=Nowhere/Town @every 1h", "no IANA name"],
])("%s is refused, as hosted refuses it", (schedule, cause) => {
  expect(cronProblems({ schedule })).toEqual([["schedule", expect.stringContaining(cause)]]);
});
