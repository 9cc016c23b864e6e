import { expect, test } from "vitest";
import { checkFactory } from "../../src/factory/parse";
import { compileSchedule } from "../../src/factory/schedule";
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
  ["0 0 30 2 *", "2030-01-07T00:00", undefined],
  ["*/90 * * * *", "2030-01-07T00:00", "2030-01-07T01:00"],
  ["0 3-20/36 */45 * *", "2030-01-07T00:00", "2030-02-01T03:00"],
  ["TZ=Asia/Tokyo 0 9 * * *", "2030-01-07T01:00", "2030-01-08T00:00"],
  ["CRON_TZ=America/New_York 0 9 * * *", "2030-03-09T14:00", "2030-03-10T13:00"],
])("%s fires after %s at %s", (schedule, after, next) => {
  const compiled = compileSchedule({ schedule }, new Map());
  expect(compiled.kind === "time" && compiled.next(Date.parse(`${after}Z`))).toBe(next && Date.parse(`${next}Z`));
});
