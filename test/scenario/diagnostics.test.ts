import { describe, expect, test } from "vitest";
import {
  FactoryEmulatorScenarioValidationError,
  parseFactory,
  parseFactoryEmulatorScenario,
  safeParseFactoryEmulatorScenario,
} from "../../src";
import { scenarioWarnings } from "../../src/model/scenario/warnings";
import { batch, coded, factoryOf, item, MOVE, routes, station, V2 } from "../support/small-factory";

const FACTORY = factoryOf(
  [
    station("s", "a:init > a:complete"),
    station("move", "b:init > b:complete", MOVE),
    station("sort", "c:init >", {
      type: "CLASSIFIER_WORKSTATION",
      classificationRoutes: [{ label: "keep", outputs: routes("c:complete") }],
    }),
  ],
  { workers: [{ name: "agent" }, { name: "other" }] },
);
const OUTCOME = { result: "accepted", durationMs: 1 };
const RULE = {
  id: "r",
  selector: {},
  cursor: { scope: "lineage", input: "rootWorkId" },
  outcomes: [OUTCOME],
  exhaustion: "fail",
};
const V1 = {
  schemaVersion: "factory-emulator-scenario/v1",
  id: "one",
  factory: { name: "small" },
  seed: "s",
  startAt: "2030-01-02T03:04:05.000Z",
  rules: [RULE],
  unmatched: { behavior: "error" },
};
const RELATIONSHIP = "invalid_initial_submission_relationship";
const REFERENCE = "invalid_selector_reference";

function issuesOf(scenario: unknown) {
  const result = safeParseFactoryEmulatorScenario(scenario, FACTORY);
  expect(result.diagnostics).toEqual([]);
  return result.success ? [] : result.issues;
}

const withRule = (fields: object) => ({ rules: [{ ...RULE, ...fields }] });
const withOutcome = (fields: object) => withRule({ outcomes: [{ ...OUTCOME, ...fields }] });
const work = (name: string, rest: object = {}) => ({ name, workType: "a", state: "init", ...rest });
const related = (...relations: string[]) => ({
  initialSubmissions: { works: [work("x"), work("y"), work("z")], relations: batch([], ...relations).relations },
});

describe("v1", () => {
  test("gives a detached copy with no defaults, or throws every issue", () => {
    const data = parseFactoryEmulatorScenario(V1, FACTORY);
    expect(data).toEqual(V1);
    expect(data.rules).not.toBe(V1.rules);
    expect(() => parseFactoryEmulatorScenario(null, FACTORY)).toThrow(FactoryEmulatorScenarioValidationError);
  });

  test.each<[object, string[]]>([
    [{ $schema: "any" }, []],
    [{ seed: undefined }, ["missing_required_field at seed"]],
    [{ seed: 1 }, ["invalid_type at seed"]],
    [{ seed: "😀".repeat(256) }, []],
    [{ schemaVersion: 1 }, ["unsupported_schema_version at schemaVersion"]],
    [{ startAt: "2030-01-02T03:04:05Z" }, ["invalid_start_at at startAt"]],
    [{ startAt: "2030-02-30T03:04:05.000Z" }, ["invalid_start_at at startAt"]],
    [{ id: "" }, ["invalid_value at id", "unstable_identity at id"]],
    [{ until: "1h" }, ["unsupported_field at until"]],
    [withRule({ cursor: { scope: "rule", input: "rootWorkId" } }), ["invalid_cursor at rules.0.cursor.scope"]],
    [withRule({ exhaustion: 1 }), ["invalid_exhaustion at rules.0.exhaustion"]],
    [withRule({ outcomes: [] }), ["invalid_outcome at rules.0.outcomes"]],
    ...[-1, 0.5, Number.NaN, Infinity].map((durationMs): [object, string[]] => [
      withOutcome({ durationMs }),
      ["invalid_outcome at rules.0.outcomes.0.durationMs"],
    ]),
    [
      { unmatched: { behavior: "outcome", outcome: { ...OUTCOME, result: "won" } } },
      ["invalid_unmatched at unmatched.outcome.result"],
    ],
    [
      { initialSubmissions: [work("x y", { parent: "?" })] },
      ["invalid_value at initialSubmissions.0.parent", "unstable_identity at initialSubmissions.0.name"],
    ],
  ])("structure, case %#", (fields, expected) => {
    const issues = issuesOf({ ...V1, factory: { name: expected.length > 0 ? "unseen" : "small" }, ...fields });
    expect(coded(issues).sort()).toEqual(expected);
    expect(issues.filter(({ category }) => category !== "structure")).toEqual([]);
  });

  test("semantic issues come in upstream's order", () => {
    const scenario = {
      ...V1,
      factory: { name: "large" },
      startAt: "2030-06-30T23:59:60.000Z",
      rules: [
        { ...RULE, outcomes: [{ ...OUTCOME, result: "failed" }] },
        { ...RULE, selector: { workstation: "s", worker: "other", input: { state: "init" } } },
      ],
      unmatched: { behavior: "outcome", outcome: { ...OUTCOME, error: "why" } },
      initialSubmissions: [work("x", { parent: "x" }), work("x", { state: "nowhere", parent: "nobody" })],
    };
    expect(coded(issuesOf(scenario))).toEqual([
      "invalid_factory_identity at factory.name",
      "invalid_start_at at startAt",
      "duplicate_identity at rules.0.id",
      "duplicate_identity at rules.1.id",
      "duplicate_identity at initialSubmissions.0.name",
      "duplicate_identity at initialSubmissions.1.name",
      "invalid_outcome at rules.0.outcomes.0.error",
      "fully_shadowed_rule at rules.1.selector",
      "invalid_outcome at unmatched.outcome.error",
      `${REFERENCE} at rules.1.selector.worker`,
      `${REFERENCE} at rules.1.selector.input.state`,
      `${REFERENCE} at initialSubmissions.1.state`,
      `${RELATIONSHIP} at initialSubmissions.1.parent`,
    ]);
  });

  test.each([
    [["x needs y", "x under y"], []],
    [["x needs nobody"], [`${RELATIONSHIP} at 0.targetWorkName`]],
    [["x needs x"], [`${RELATIONSHIP} at 0`]],
    [["x needs y nowhere"], [`${RELATIONSHIP} at 0.requiredState`]],
    [["x under y complete"], [`${RELATIONSHIP} at 0.requiredState`]],
    [["x under y", "x under z"], [`${RELATIONSHIP} at 1`]],
    [
      ["x needs y", "x needs y mid"],
      ["duplicate_identity at 0", "duplicate_identity at 1"],
    ],
    [
      ["z needs x", "x needs y", "y needs x"],
      [`${RELATIONSHIP} at 1`, `${RELATIONSHIP} at 2`],
    ],
  ])("the relations %j", (relations, expected) => {
    const issues = coded(issuesOf({ ...V1, ...related(...relations) }));
    expect(issues.map((text) => text.replace("initialSubmissions.relations.", ""))).toEqual(expected);
  });
});

describe("v2", () => {
  const outcome = (fields: object) => ({ rules: [{ outcomes: [fields] }] });
  const every = (gap: unknown) => ({ until: "1h", arrivals: [{ every: gap, work: { workType: "a" } }] });

  test.each<[object, string?, RegExp?]>([
    [{ ...V1, schemaVersion: V2 }],
    [{ until: " Forever", rules: null, ...outcome({ result: "ＦＡＩＬＥＤ", failure: "Terminal " }) }],
    [{ startAt: "2030-01-02t03:04:05.123456+05:30" }],
    [{ startAt: "2030-01-02T03:04:05+0000" }, "invalid_start_at at startAt", /mean "2030-01-02T03:04:05\+00:00"/],
    [{ startAt: "2030-01-02 03:04" }, "invalid_start_at at startAt", /mean "2030-01-02T03:04:00Z"/],
    [{ startAt: "2030-01-02" }, "invalid_start_at at startAt", /mean "2030-01-02T00:00:00Z"/],
    [{ startAt: "2030-02-30" }, "invalid_start_at at startAt", /not a real/],
    [{ untill: "1h" }, "unsupported_field at untill", /mean "until"/],
    [{ until: "8 hours" }, "invalid_value at until"],
    [{ until: "3M" }, "invalid_value at until"],
    [{ initialSubmissions: { ...batch([item("x@a", { state: "", trace_id: "", workId: "" })]), requestId: "" } }],
    [{ workerResources: "true" }, "invalid_type at workerResources", /Remove the quotes/],
    [{ capacities: { pol: 1 } }, `${REFERENCE} at capacities.pol`, /mean "pool"/],
    [{ parked: ["a:nowhere"] }, `${REFERENCE} at parked.0`],
    [{ expect: { stranded: { min: 2, max: 1 } } }, "invalid_value at expect.stranded.max"],
    [{ rules: [{}] }, "missing_required_field at rules.0.outcomes"],
    [{ rules: [{ outcomes: [{}], choices: [{}] }] }, "invalid_outcome at rules.0.choices"],
    [{ rules: [{ choices: [{ weight: 0 }] }] }, "invalid_outcome at rules.0.choices"],
    [{ rules: ["1", "2"].map((k) => ({ selector: { input: { tags: { k } } }, outcomes: [{}] })) }],
    [outcome({ result: "pending" }), "invalid_outcome at rules.0.outcomes.0.result"],
    [outcome({ result: "accepted", failure: "terminal" }), "invalid_outcome at rules.0.outcomes.0.failure"],
    [outcome({ duration: 1, durationMs: 1 }), "invalid_outcome at rules.0.outcomes.0.duration"],
    [
      outcome({ duration: { uniform: { min: "2s", max: 5 } } }),
      "invalid_outcome at rules.0.outcomes.0.duration.uniform.max",
    ],
    [
      outcome({ duration: { lognormal: { median: 9, p95: 5 } } }),
      "invalid_outcome at rules.0.outcomes.0.duration.lognormal",
    ],
    [outcome({ spawn: batch("x@nope") })],
    [outcome({ submit: batch("x@nope") }), `${REFERENCE} at rules.0.outcomes.0.submit.works.0.workTypeName`],
    [
      { initialSubmissions: { name: "x", workType: "a", workTypeName: "a" } },
      "unsupported_field at initialSubmissions.workTypeName",
      /mean "workType"/,
    ],
    [{ ...every(1), until: undefined }, "missing_required_field at arrivals.0.count"],
    [every(0), "missing_required_field at arrivals.0.count", /a gap above 0/],
    [every({ exponential: { mean: "0s" } }), "missing_required_field at arrivals.0.count"],
    [every({ samples: [0, 1] })],
  ])("case %#: %j", (fields, expected, message = /./) => {
    const issues = issuesOf({ schemaVersion: V2, ...fields });
    expect(coded(issues)).toEqual(expected ? [expected] : []);
    for (const issue of issues) expect(issue.message).toMatch(message);
  });

  const at = (selector: object, fields: object = {}) => ({ rules: [{ selector, outcomes: [fields] }] });
  test.each<[object, string?, RegExp?]>([
    [at({ workstation: "sort" }, { label: "keep", spawn: batch("x@a") })],
    [at({ workstation: "move" }), "unused_rule at rules.0.selector", /logical move/],
    [at({ workstation: "s", input: { workType: "b" } }), "unused_rule at rules.0.selector", /takes a:init/],
    [at({ worker: "other" }), "unused_rule at rules.0.selector"],
    [at({}, { label: "kep" }), "unknown_label at rules.0.outcomes.0.label", /"sort".*mean "keep"/],
    [at({}, { spawn: batch("x@nope") }), "invalid_spawn at rules.0.outcomes.0.spawn.works.0.workTypeName"],
    [at({}, { result: "rejected", spawn: batch("x@a") }), "unused_spawn at rules.0.outcomes.0.spawn"],
    [{ args: { depth: 1 } }, "unused_argument at args.depth"],
  ])("warnings, case %#: %j", (fields, expected, message = /./) => {
    const scenario = parseFactoryEmulatorScenario({ schemaVersion: V2, ...fields }, FACTORY);
    const warnings = scenarioWarnings(scenario, parseFactory(FACTORY));
    expect(coded(warnings)).toEqual(expected ? [expected] : []);
    for (const warning of warnings) expect(warning.message).toMatch(message);
  });
});
