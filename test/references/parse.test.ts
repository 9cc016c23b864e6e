import { describe, expect, it } from "vitest";
import valid from "../../fixtures/references/basic-execution.json";
import { pathText } from "../../src/common/issue";
import { safeParseFactoryEmulatorRuntimeReference as safeParse } from "../../src/upstream";

function issuesOf(input: unknown): string[] {
  const result = safeParse(input);
  return result.success ? [] : result.issues.map(({ code, path }) => `${code} ${pathText(path)}`.trim());
}

const withLastTick = (fields: object) => ({ ticks: [...valid.ticks.slice(0, 3), { ...valid.ticks[3], ...fields }] });
const scripted = { ...valid.factory, orchestrator: { kind: "JAVASCRIPT" } };

describe("safeParseFactoryEmulatorRuntimeReference", () => {
  it("gives a detached copy of a valid reference", () => {
    const result = safeParse(valid);
    expect(result).toEqual({ success: true, data: valid });
    expect(result.success && result.data.ticks).not.toBe(valid.ticks);
  });

  it.each([[null], [undefined], ["text"], [[]]])("has one issue for %j", (input) => {
    expect(issuesOf(input)).toEqual(["invalid_value"]);
  });

  it("refuses a value that contains itself", () => {
    const loop: Record<string, unknown> = { ...valid };
    loop.self = loop;
    expect(issuesOf(loop)).toEqual([expect.stringMatching(/^invalid_value self/)]);
  });

  it("reports everything that is absent, in order", () => {
    expect(issuesOf({})).toEqual([
      "invalid_schema_version schemaVersion",
      "missing_required_data id",
      "missing_required_data title",
      "missing_required_data provenance",
      "invalid_factory factory",
      "missing_required_data scenario",
      "missing_required_data ticks",
      "missing_required_data orderedEventKinds",
    ]);
  });

  it.each<[string, object, string[]]>([
    ["a blank title", { title: " " }, ["missing_required_data title"]],
    [
      "a bad provenance",
      { provenance: { kind: "hearsay", source: "" } },
      ["missing_required_data provenance.source", "invalid_provenance provenance.kind"],
    ],
    ["no Factory to judge the scenario by", { factory: 7, scenario: {} }, ["invalid_factory factory"]],
    [
      "a nameless Factory",
      { factory: { ...valid.factory, name: "" } },
      ["missing_required_data factory.name", "invalid_factory factory", "invalid_value scenario"],
    ],
    ["a scenario with many faults", { scenario: { ...valid.scenario, id: 1, seed: 2 } }, ["invalid_value scenario"]],
    ["no ticks", { ticks: [], orderedEventKinds: [] }, ["missing_required_data ticks"]],
    ["a gap in the ticks", withLastTick({ logicalTick: 4 }), ["invalid_tick_order ticks[3].logicalTick"]],
    [
      "a tick without event kinds, which ends its checks",
      withLastTick({ eventKinds: null, semantics: null }),
      ["missing_required_data ticks[3].eventKinds", "invalid_value orderedEventKinds"],
    ],
    [
      "no semantics and an unknown kind, which the ordered list need not have",
      withLastTick({ semantics: [], eventKinds: ["DISPATCH_RESPONSE", "INFERENCE_REQUEST"] }),
      ["missing_semantics ticks[3].semantics", "unexpected_event_kind ticks[3].eventKinds[1]"],
    ],
    [
      "a missing surface",
      withLastTick({ semantics: { ...valid.ticks[3]?.semantics, routes: "none" } }),
      ["missing_semantics ticks[3].semantics.routes"],
    ],
    [
      "kinds out of order",
      { orderedEventKinds: valid.orderedEventKinds.toReversed() },
      ["invalid_value orderedEventKinds"],
    ],
    ["a Factory that cannot run", { factory: scripted }, ["invalid_factory factory"]],
    ["that Factory beside another issue", { factory: scripted, id: "" }, ["missing_required_data id"]],
  ])("reports %s", (_, fields, expected) => {
    expect(issuesOf({ ...valid, ...fields })).toEqual(expected);
  });

  it.each([[{ workTypes: 7 }], [{ workstations: [null] }], [{ workTypes: [{ name: "pot" }] }]])(
    "does not throw on a Factory with %j",
    (fields) => {
      expect(safeParse({ ...valid, factory: { ...valid.factory, ...fields } }).success).toBe(false);
    },
  );
});
