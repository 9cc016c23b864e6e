import { expect, test } from "vitest";
import { inspectFactoryEmulatorCompatibility } from "../../src";
import { checkFactory } from "../../src/model/factory/parse";
import { coded, factoryOf, MOVE, routes, station } from "../support/small-factory";

const LINE = "a:init > a:complete";
const JOIN = "a:init b:init > a:complete";
const VISITS = { type: "VISIT_COUNT", workstation: "s", maxVisits: 2 };
const SAME_NAME = { type: "SAME_NAME", matchInput: "a" };
const CHILDREN = { type: "ALL_CHILDREN_COMPLETE", parentInput: "a" };
const cron = (fields: object) => ({ behavior: "CRON", cron: fields });
const labels = (...names: string[]) => ({
  type: "CLASSIFIER_WORKSTATION",
  classificationRoutes: names.map((label) => ({ label, outputs: routes("a:mid") })),
});

function diagnosticsOf(factory: unknown): string[] {
  const { supported, diagnostics } = inspectFactoryEmulatorCompatibility(factory as object);
  expect(supported).toBe(diagnostics.length === 0);
  return coded(diagnostics);
}

test.each<[string | undefined, string, object, (object | undefined)[]?]>([
  [undefined, LINE, { type: "LOGICAL_MOVE", worker: undefined }],
  [undefined, "> a:init", { ...MOVE, ...cron({ schedule: "@hourly" }) }],
  [undefined, "> a:init", { type: "POLLER_RUN", behavior: "POLLER" }],
  ["unsupported_workstation_behavior at behavior", LINE, { behavior: "SOMETIMES" }],
  ["unsupported_execution at type", LINE, { type: "MAGIC" }],
  ["invalid_worker_reference at worker", LINE, { worker: "nobody" }],
  ["invalid_worker_reference at worker", LINE, { type: "AGENT_RUN", worker: "" }],
  ["unresolved_resource_requirement at resources.0.name", LINE, { resources: "gpu" }],
  ["invalid_route_reference at inputs.0.workType", "z:init > a:complete", {}],
  ["invalid_route_reference at onFailure.0.state", LINE, { onFailure: routes("a:nowhere") }],
  ["unsupported_guard at guards.0", LINE, { guards: [{ type: "LUCK" }] }],
  ["unsupported_guard at guards.0", JOIN, { guards: [SAME_NAME] }],
  ["unsupported_guard at inputs.0.guards.0", LINE, {}, [VISITS]],
  ["invalid_guard at guards.0", LINE, { guards: [{ ...VISITS, maxVisits: 0 }] }],
  ["invalid_logical_move at guards.0", LINE, { ...MOVE, guards: [{ ...VISITS, workstation: "t" }] }],
  [
    "invalid_guard at guards.0",
    LINE,
    { guards: [{ ...VISITS, logicalRoundTrip: { workstations: ["s", "s"], maxRawVisits: 2 } }] },
  ],
  ["invalid_guard at guards.0", LINE, { guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: " " } }] }],
  ["invalid_guard at inputs.0.guards.0", JOIN, {}, [SAME_NAME]],
  ["invalid_guard at inputs.1.guards.0", JOIN, {}, [undefined, { ...CHILDREN, spawnedBy: "t" }]],
  ["invalid_guard at inputs", "a:init b:init c:complete > a:complete", {}, [undefined, SAME_NAME, CHILDREN]],
  ["invalid_cron at cron", LINE, { behavior: "CRON" }],
  ["invalid_cron at cron", LINE, { cron: { every: "1m" } }],
  ["invalid_cron at cron", LINE, cron({ every: "1m", schedule: "@daily" })],
  ["invalid_cron at cron.schedule", LINE, cron({ schedule: "* * * * * *" })],
  ["invalid_cron at cron.schedule", LINE, cron({ schedule: "TZ=Nowhere/Town @daily" })],
  ["invalid_cron at cron.jitter", LINE, cron({ every: "1m", jitter: "soon" })],
  ["invalid_cron at outputs", "a:init >", cron({ every: "1m" })],
  ["invalid_cron at outputs", "a:init > b:init", cron({ every: `\${gap}` })],
  ["invalid_factory at cron.interval", LINE, cron({ every: "1m", interval: "1m" })],
  ["invalid_factory at join", LINE, { join: {} }],
  ["invalid_classifier at classificationRoutes", "a:init >", labels()],
  ["invalid_classifier at outputs", LINE, labels("ok")],
  ...["", " ok", "true", "12"].map((label): [string, string, object] => [
    "invalid_classifier at classificationRoutes.0.label",
    "a:init >",
    labels(label),
  ]),
  ["invalid_duration at limits.maxExecutionTime", LINE, { limits: { maxExecutionTime: "30" } }],
  ["conflicting_spellings at on_failure", LINE, { on_failure: [], onFailure: [] }],
])("a station, case %#: %s", (expected, flow, fields, guards) => {
  const found = diagnosticsOf(factoryOf([station("s", flow, fields, guards)]));
  expect(found.map((text) => text.replace("workstations.0.", ""))).toEqual(expected ? [expected] : []);
});

test.each<[object, string[]]>([
  [{ resources: [{ name: "quota", capacity: 1, type: "PROVIDER_QUOTA", provider: "any" }] }, []],
  [{ orchestrator: { kind: "javascript" } }, ["unsupported_orchestrator at orchestrator.kind"]],
  [{ guards: [VISITS] }, ["unsupported_guard at guards.0"]],
  [
    { guards: [{ type: "INFERENCE_THROTTLE_GUARD", modelProvider: "CLAUDE", refreshWindow: "0s" }] },
    ["invalid_guard at guards.0"],
  ],
  [
    { workers: [{ name: "twin" }, { name: "twin" }] },
    ["duplicate_name at workers.0.name", "duplicate_name at workers.1.name"],
  ],
  [{ workers: [{ name: "agent", concurrency: 2 }] }, ["invalid_factory at workers.0.concurrency"]],
  [{ exhaustionRules: [] }, ["invalid_factory at exhaustionRules"]],
  [{ workstations: [null], workTypes: "many" }, ["invalid_factory at workTypes", "invalid_factory at workstations.0"]],
])("a Factory with %j", (fields, expected) => {
  expect(diagnosticsOf(factoryOf([], fields))).toEqual(expected);
});

test.each([null, [], "text", { name: " " }])("%j is refused, not thrown at", (factory) => {
  expect(diagnosticsOf(factory)).toEqual([expect.stringMatching(/^invalid_factory/)]);
});

test.each([
  [{ maxRetries: "3" }, /found "3". Remove the quotes.$/],
  [{ maxRetries: "three" }, /found "three".$/],
  [{ maxGeneratedWorkItemsArgument: 3 }, /Put it in quotes.$/],
])("the limits %j are refused with the mend", (limits, message) => {
  expect(checkFactory(factoryOf([station("s", LINE, { limits })])).issues[0]?.message).toMatch(message);
});

test.each<[string, string, object, object?]>([
  ["type_count_collision at workstations.0.outputs", "a:init > a:mid a:late", {}],
  ["impossible_claim at workstations.0.resources", LINE, { resources: ["pool", "pool"] }],
  [
    "impossible_claim at workstations.0.worker",
    LINE,
    {},
    { workers: [{ name: "agent", resources: ["pool", "pool"] }] },
  ],
  [
    "undeclared_worker_resource at workers.0.resources.0.name",
    LINE,
    {},
    { workers: [{ name: "agent", resources: "gpu" }] },
  ],
  ["possible_typo at workstations.0.onFailur", LINE, { onFailur: [] }],
  ["unknown_field at workstations.0.colour", LINE, { colour: "red", env: { ANY_KEY: "1" } }],
])("only a warning: %s", (expected, flow, fields, root) => {
  const { issues, warnings } = checkFactory(factoryOf([station("s", flow, fields)], root));
  expect([issues, coded(warnings)]).toEqual([[], [expected]]);
});
