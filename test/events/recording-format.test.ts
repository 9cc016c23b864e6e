import { describe, expect, it } from "vitest";
import { type Issue, pathText } from "../../src/common/issue";
import { eventIssues, headerIssues } from "../../src/events/recording-format";
import { sampleEvent, TIME } from "./sample-events";

const paths = (issues: readonly Issue[]) => issues.map(({ path }) => pathText(path));
const factory = { name: "bakery" };

const SMALLEST_PAYLOADS = {
  RUN_REQUEST: { recordedAt: TIME, factory },
  INITIAL_STRUCTURE_REQUEST: { factory },
  FACTORY_CHANGE: { factory },
  SESSION_STARTED: { startedAt: TIME },
  WORK_REQUEST: { type: "FACTORY_REQUEST_BATCH" },
  RELATIONSHIP_CHANGE_REQUEST: { relation: { type: "DEPENDS_ON", sourceWorkName: "a", targetWorkName: "b" } },
  DISPATCH_REQUEST: { transitionId: "bake", inputs: [] },
  HUMAN_APPROVAL_REQUESTED: { approvalId: "a", workstationId: "taste", decisions: ["APPROVE"], status: "PENDING" },
  DISPATCH_RESPONSE: { transitionId: "bake", outcome: "AN_OUTCOME_OF_THE_FUTURE" },
  WORK_STATE_CHANGE: {
    workId: "w",
    workTypeName: "loaf",
    fromState: "raw",
    toState: "binned",
    fromPlaceId: "loaf:raw",
    toPlaceId: "loaf:binned",
    source: "api",
  },
  SESSION_COMPLETED: { finalStatus: "TERMINATED", completedAt: TIME },
};

describe("an event's format", () => {
  it.each(Object.entries(SMALLEST_PAYLOADS))("%s needs each of its required fields, and no more", (type, payload) => {
    expect(eventIssues(sampleEvent(0, { type, payload }))).toEqual([]);
    for (const key of Object.keys(payload)) {
      for (const wrong of [undefined, 7]) {
        const event = sampleEvent(0, { type, payload: { ...payload, [key]: wrong } });
        expect(paths(eventIssues(event))).toEqual([`payload.${key}`]);
      }
    }
  });

  it.each(["INFERENCE_REQUEST", "constructor"])("tolerates the unknown type %s, and unknown keys", (type) => {
    expect(eventIssues(sampleEvent(0, { type, payload: { any: 1 }, extra: 1 }, { extra: 1 }))).toEqual([]);
  });

  it("lists every fault of the envelope", () => {
    const context = { sequence: 1.5, tick: -1, sessionSequence: "0", workIds: ["w", 2] };
    expect(
      paths(eventIssues(sampleEvent(0, { schemaVersion: "v0", id: 1, type: null, payload: [] }, context))),
    ).toEqual([
      "schemaVersion",
      "id",
      "type",
      "context.sequence",
      "context.tick",
      "context.sessionSequence",
      "context.workIds[1]",
      "payload",
    ]);
  });

  it("follows a fault into a list of Work", () => {
    const payload = {
      transitionId: "bake",
      outcome: "ACCEPTED",
      outputWork: [{ name: "rye", state: { name: "raw" } }],
    };
    expect(paths(eventIssues(sampleEvent(0, { type: "DISPATCH_RESPONSE", payload })))).toEqual([
      "payload.outputWork[0].state.type",
    ]);
  });

  it.each([
    ["2028-02-29T00:00:00Z", true],
    ["2030-01-02T03:04:05.123456789+05:30", true],
    ["2030-02-29T00:00:00Z", false],
    ["2030-13-01T00:00:00Z", false],
    ["2030-01-02T24:00:00Z", false],
    ["2030-01-02T03:04:05", false],
    ["2030-01-02", false],
    [0, false],
  ])("judges the time %s valid: %s", (eventTime, isValid) => {
    expect(paths(eventIssues(sampleEvent(0, {}, { eventTime })))).toEqual(isValid ? [] : ["context.eventTime"]);
  });
});

describe("a header's format", () => {
  const header = { schemaVersion: "factory-recording/v1", id: "monday", title: "Monday" };

  it("tolerates unknown keys and enum values", () => {
    const workTypes = [{ name: "loaf", states: [{ name: "raw", type: "PROVING" }] }];
    expect(headerIssues({ ...header, owner: "me", factory: { name: "bakery", colour: 1, workTypes } })).toEqual([]);
  });

  it("takes a Factory in a legacy spelling, and one that cannot be emulated", () => {
    const workstations = [{ name: "bake", resources: ["oven"], on_failure: { work_type: "loaf", state: "burnt" } }];
    const legacy = { name: "bakery", orchestrator: { kind: "JAVASCRIPT" }, workstations };
    expect(headerIssues({ ...header, factory: legacy })).toEqual([]);
  });

  it("lists every fault, the Factory's included", () => {
    const wrong = {
      schemaVersion: "v2",
      id: 1,
      summary: 2,
      factory: { name: "bakery", workTypes: [{ name: "loaf" }] },
    };
    expect(paths(headerIssues(wrong))).toEqual([
      "title",
      "schemaVersion",
      "id",
      "summary",
      "factory.workTypes[0].states",
    ]);
  });
});
