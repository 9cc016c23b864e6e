import { isObject, underPath } from "../common";
import { readFactory, readStartAt } from "../model";
import { EVENT_SCHEMA_VERSION, type FactoryEventType } from "./event";
import { RECORDING_SCHEMA_VERSION } from "./recording";
import { exactly, type FormatIssue, listOf, objectWith, type Shape, satisfying, text } from "./shape";

const texts = listOf(text);
const count = satisfying("a whole number from 0 up", (value) => Number.isInteger(value) && Number(value) >= 0);
const finite = satisfying("a number", Number.isFinite);
const dateTime = satisfying(
  "a time such as 2030-01-02T03:04:05Z",
  (value) => typeof value === "string" && readStartAt(value) !== "invalid",
);

/** Any spelling will do, and the Factory need not be one that the emulator can run. */
const factory: Shape = (value) => {
  const { shaped, issues } = readFactory(value);
  return shaped ? [] : issues.map(({ path, message }) => ({ code: "invalid_recording", path, message }));
};

const work = objectWith(
  { name: text },
  {
    workId: text,
    requestId: text,
    workTypeName: text,
    state: objectWith({ name: text, type: text }),
    traceId: text,
    currentChainingTraceId: text,
  },
);

const relation = objectWith(
  { type: text, sourceWorkName: text, targetWorkName: text },
  { targetWorkId: text, requiredState: text },
);

// Enumerated fields are only held to be text, so that a newer runtime's recording still loads.
const PAYLOADS = new Map<unknown, Shape>(
  Object.entries({
    RUN_REQUEST: objectWith({ recordedAt: dateTime, factory }),
    INITIAL_STRUCTURE_REQUEST: objectWith({ factory }),
    FACTORY_CHANGE: objectWith({ factory }),
    SESSION_STARTED: objectWith({ startedAt: dateTime }, { factoryId: text }),
    WORK_REQUEST: objectWith({ type: text }, { source: text, works: listOf(work), relations: listOf(relation) }),
    RELATIONSHIP_CHANGE_REQUEST: objectWith({ relation }),
    DISPATCH_REQUEST: objectWith(
      { transitionId: text, inputs: listOf(objectWith({ workId: text })) },
      { resources: listOf(objectWith({ name: text, capacity: count })) },
    ),
    HUMAN_APPROVAL_REQUESTED: objectWith({ approvalId: text, workstationId: text, decisions: texts, status: text }),
    DISPATCH_RESPONSE: objectWith(
      { transitionId: text, outcome: text },
      {
        completionId: text,
        durationMillis: count,
        output: text,
        feedback: text,
        error: text,
        selectedClassificationLabel: text,
        providerFailure: objectWith({}, { family: text }),
        metrics: objectWith({}, { cost: finite }),
        outputWork: listOf(work),
      },
    ),
    WORK_STATE_CHANGE: objectWith(
      {
        workId: text,
        workTypeName: text,
        fromState: text,
        toState: text,
        fromPlaceId: text,
        toPlaceId: text,
        source: text,
      },
      { triggerWorkId: text, reason: text },
    ),
    SESSION_COMPLETED: objectWith({ finalStatus: text, completedAt: dateTime }, { durationMillis: count }),
  } satisfies Record<FactoryEventType | "FACTORY_CHANGE", Shape>),
);

const context = objectWith(
  { sequence: count, tick: count, eventTime: dateTime },
  {
    sessionSequence: count,
    sessionId: text,
    orchestratorKind: text,
    source: text,
    dispatchId: text,
    requestId: text,
    traceIds: texts,
    workIds: texts,
    currentChainingTraceId: text,
    previousChainingTraceIds: texts,
  },
);

const envelope = objectWith({
  schemaVersion: exactly(EVENT_SCHEMA_VERSION),
  id: text,
  type: text,
  context,
  payload: objectWith({}),
});

/** How a recording's fields, its events aside, break the format. */
export const headerIssues: Shape = objectWith(
  { schemaVersion: exactly(RECORDING_SCHEMA_VERSION), id: text, title: text },
  { summary: text, factory },
);

const obstacles = listOf(
  objectWith({ workId: text, name: text, workType: text, state: text, reason: text, detail: text }),
);

/** How a recording's `emulator` field, if it has one, breaks the format. */
export const endingIssues: Shape = objectWith(
  {},
  {
    emulator: objectWith(
      { scenario: objectWith({}), status: text, blocked: obstacles, unroutable: obstacles },
      { cost: finite },
    ),
  },
);

/** How one event breaks the format. Unknown keys and unknown event types do not. */
export function eventIssues(event: unknown): readonly FormatIssue[] {
  const issues = envelope(event);
  if (!isObject(event) || !isObject(event.payload)) return issues;
  return issues.concat(underPath(["payload"], PAYLOADS.get(event.type)?.(event.payload) ?? []));
}
