import { readFileSync } from "node:fs";
import { of } from "rxjs";
import { describe, expect, test } from "vitest";
import { board, dispatchSpans, metrics } from "../../operators";
import { FactoryRecordingError, parseRecording, replayRecording } from "../../src";
import { MAX_RECORDING_LENGTH } from "../../src/events/parse-recording";
import { valuesOf } from "../operators/hosted-events";

const sample = readFileSync("fixtures/recordings/newsroom.factory-recording.v1.json", "utf8");
const { events, factory, emulator } = JSON.parse(sample);

const linesOf = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const sse = (list) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const v1 = (list) => JSON.stringify({ schemaVersion: "agent-factory.replay.v1", events: list }, null, 2);
const header = { recordType: "header", schemaVersion: "agent-factory.replay.v2", sessionId: "s-1" };
const terminal = { recordType: "terminal", terminalState: "FINALIZED" };
const v2 = (list, ...ending) => linesOf([header, ...list.map((event) => ({ recordType: "event", event })), ...ending]);

function read(input) {
  const warnings = [];
  return { ...parseRecording(input, { onWarning: ({ code }) => warnings.push(code) }), warnings };
}

function issuesOf(input) {
  try {
    return expect.fail(`It was read: ${parseRecording(input).title}`);
  } catch (error) {
    if (!(error instanceof FactoryRecordingError)) throw error;
    return error.issues;
  }
}

test("the sample of our own format opens, with its ending and its numbers", () => {
  const recording = parseRecording(sample);
  expect(recording).toEqual(JSON.parse(sample));
  expect(emulator.status).toBe("finished");
  expect(valuesOf(metrics(), replayRecording(recording)).at(-1)).toMatchObject({
    dispatches: 13,
    cost: 3.65,
    work: { terminal: 3, failed: 2, unfinished: 0 },
  });
});

describe.each([
  ["our own", sample],
  ["replay v1", v1(events)],
  ["replay v2", v2(events, terminal)],
  ["replay v2 of a run that goes on", v2(events)],
  ["server-sent events", sse(events)],
  ["server-sent events with other fields", `: hello\nretry: 5\n\n${sse(events).replaceAll("data: ", "id: 1\ndata:")}`],
  ["one event a line", linesOf(events)],
  ["a bare list", JSON.stringify(events)],
])("%s", (_, text) => {
  test.each([
    ["as written", text],
    ["with a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["without its last line ending", text.trimEnd()],
    ["with blank lines at the end", `${text}\n  \n\n`],
  ])("reads %s", (_, saved) => {
    expect(read(saved)).toMatchObject({ schemaVersion: "factory-recording/v1", events, factory, warnings: [] });
  });
});

test("parsed JSON is read too, and is left as it was", () => {
  const given = JSON.parse(sample);
  expect(parseRecording(given)).toEqual(JSON.parse(sample));
  expect(given).toEqual(JSON.parse(sample));
});

test.each([sse, linesOf, v2])("a last record that is cut off is left out, with a warning (%#)", (format) => {
  expect(read(format(events).slice(0, -20))).toMatchObject({ events: events.slice(0, -1), warnings: ["cut_off"] });
});

test("history that a reconnection sent again counts once", () => {
  expect(read(sse([...events.slice(0, 5), ...events]))).toMatchObject({ events, warnings: ["repeated_events"] });
});

test.each([sse, linesOf])("events that were lost, in the middle or at the start, get a warning (%#)", (format) => {
  expect(read(format(events.toSpliced(5, 1))).warnings).toEqual(["missing_events"]);
  expect(read(format(events.slice(5))).warnings).toEqual(["missing_events"]);
});

test("a recording's Factory serves events that do not carry it", () => {
  const recording = parseRecording({ ...JSON.parse(sample), events: events.slice(2) });
  expect(valuesOf(metrics(), replayRecording(recording))[0].workstations).toHaveLength(3);
});

describe("older hosted recordings", () => {
  const CONVERTED_AT = "2026-04-18T14:35:14.6691639Z";
  const older = (list) =>
    list.map(([type, tick, payload, dispatchId], sequence) => ({
      schemaVersion: "agent-factory.event.v1",
      id: `e${sequence}`,
      type,
      context: { sequence, tick, eventTime: sequence ? CONVERTED_AT : "2026-04-11T00:00:00Z", dispatchId },
      payload,
    }));
  const opening = ["RUN_REQUEST", 0, { recordedAt: CONVERTED_AT, factory: { ...factory, name: undefined } }];
  const work = { work_id: "w", work_type_name: "story", trace_id: "t", tags: { my_tag: "x" }, state: null };
  const request = (tick, id, transitionId) => [
    "DISPATCH_REQUEST",
    tick,
    { transitionId, inputs: [{ work_id: "w" }] },
    id,
  ];
  const response = (tick, id, transitionId, seconds, rest = {}) => [
    "DISPATCH_RESPONSE",
    tick,
    { transitionId, outcome: "ACCEPTED", metrics: { durationNanos: seconds * 1e9 + 7 }, ...rest },
    id,
  ];
  const recording = read(
    v1(
      older([
        opening,
        ["WORK_REQUEST", 1, { type: "FACTORY_REQUEST_BATCH", works: [work], relations: null }],
        request(1, "d1", "write"),
        request(3, "d2", "review"),
        response(2, "d1", "write", 60),
        response(4, "d2", "review", 30, { failureReason: "none", failureMessage: "fine" }),
      ]),
    ),
  );

  test("are respelled, but for the user's own keys", () => {
    expect(recording.events[1].payload.works).toEqual([
      { workId: "w", name: "w", workTypeName: "story", traceId: "t", tags: { my_tag: "x" } },
    ]);
    expect(recording.events.at(-1).payload).toMatchObject({
      durationMillis: 30_000,
      failureDetail: { reason: "none", message: "fine" },
    });
  });

  test("are put in order and given their times, so that the projections follow them", () => {
    expect(recording.warnings).toEqual(["reordered", "retimed"]);
    const spans = valuesOf(dispatchSpans(), of(recording));
    expect(spans.map(({ startedElapsedMs, virtualElapsedMs }) => [startedElapsedMs, virtualElapsedMs])).toEqual([
      [0, 60_000],
      [60_000, 90_000],
    ]);
    expect(valuesOf(board(), of(recording))[0].work("w").state).toBe("published");
  });

  test("read the same when they are saved and read again", () => {
    const { warnings: _, ...saved } = recording;
    expect(read(JSON.stringify(saved))).toEqual({ ...saved, warnings: [] });
  });
});

describe("refusals", () => {
  const changed = (index, change) => events.with(index, { ...events[index], ...change });
  const deep = JSON.parse(`${"[".repeat(5000)}${"]".repeat(5000)}`);
  const deepLine = JSON.stringify({ ...events[1], deep: 0 }).replace(
    '"deep":0',
    `"deep":${"[".repeat(5000)}${"]".repeat(5000)}`,
  );

  test.each(
    [
      ["nothing", " \n", { code: "empty_recording" }],
      ["a stream without events", ": hello\n\n", { code: "empty_recording" }],
      ["prose", "hello", { code: "unknown_format" }],
      ["a Factory", JSON.stringify(factory), { code: "unknown_format" }],
      ["null", null, { code: "unknown_format" }],
      ["a newer version", sample.replace("recording/v1", "recording/v2"), { code: "unsupported_version" }],
      ["a newer header", v2(events).replace("replay.v2", "replay.v3"), { code: "unsupported_version", line: 1 }],
      ["a document that is cut off", v1(events).slice(0, -9), { code: "invalid_syntax" }],
      ["a broken line", `${linesOf(events.slice(0, 2))}{oops\n`, { code: "invalid_syntax", line: 3 }],
      ["a broken block", `${sse(events.slice(0, 1))}data: {oops\n\n`, { code: "invalid_syntax", line: 3 }],
      ["a stray line among blocks", `${sse(events.slice(0, 1))}oops\n\n`, { code: "invalid_syntax", line: 3 }],
      ["a blank line in v2", v2(events).replace("\n", "\n\n"), { code: "invalid_syntax", line: 2 }],
      ["a record after the end of v2", v2(events.slice(0, 1), terminal, terminal), { line: 3 }],
      [
        "a missing event",
        v1(events.toSpliced(4, 1)),
        { code: "invalid_sequence", path: ["events", 4, "context", "sequence"] },
      ],
      ["a repeated id in v2", v2(changed(2, { id: events[0].id })), { code: "duplicate_event", line: 4 }],
      [
        "a wrong field",
        linesOf(changed(2, { payload: { startedAt: 3 } })),
        { line: 3, path: ["payload", "startedAt"] },
      ],
      [
        "a cost in text",
        sample.replace('"cost":0.6', '"cost":"0.6"'),
        { message: expect.stringContaining("a number") },
      ],
      ["two runs", linesOf([events[0], { ...events[0], id: "other" }]), { code: "duplicate_event", line: 2 }],
      [
        "a damaged ending",
        { ...JSON.parse(sample), emulator: { ...emulator, blocked: 3 } },
        { path: ["emulator", "blocked"] },
      ],
      [
        "a damaged Factory",
        { ...JSON.parse(sample), factory: { name: "x", workTypes: 3 } },
        { path: ["factory", "workTypes"] },
      ],
      ["a deep event", linesOf([events[0]]) + deepLine, { code: "nesting_too_deep", line: 2 }],
      ["a deep header", { ...JSON.parse(sample), deep }, { code: "nesting_too_deep" }],
      ["too long a text", " ".repeat(MAX_RECORDING_LENGTH + 1), { code: "recording_too_large" }],
    ].map(([name, input, issue]) => ({ name, input: () => input, issue })),
  )("of $name", ({ input, issue }) => {
    expect(issuesOf(input())).toMatchObject([issue]);
  });

  test("list 50 problems at most, and the message names their lines", () => {
    const text = linesOf(Array(200).fill({ ...events[2], id: 7 }));
    expect(issuesOf(text)).toHaveLength(50);
    expect(() => parseRecording(text)).toThrow("id: Line 2: Expected text, but found 7.");
  });
});
