import { describe, expect, it } from "vitest";
import type { FactoryEvent } from "../../src/events/event";
import type { RecordingHeader } from "../../src/events/recording";
import { RecordingFactoryEventSink } from "../../src/upstream";
import { sampleEvent } from "../events/sample-events";

const BARE = { schemaVersion: "factory-recording/v1", id: "monday", title: "Monday" } as const;
const HEADER = { ...BARE, factory: { name: "bakery" } };

const sinkFor = (recording: unknown) =>
  new RecordingFactoryEventSink({ recording: recording as RecordingHeader, maxEvents: 99 });
const structure = (sequence: number, name: string, type = "INITIAL_STRUCTURE_REQUEST", context?: object) =>
  sampleEvent(sequence, { type, payload: { factory: { name } } }, context);

/** Each follows `sampleEvent(5)`. */
const REFUSED: [code: string, about: string, event: FactoryEvent][] = [
  ["duplicate_event_id", "a repeated id, out of order too", sampleEvent(4, { id: "event-5" })],
  ["invalid_event_order", "an earlier sequence, of another Factory too", structure(4, "forge")],
  ["invalid_event_order", "an earlier sessionSequence", sampleEvent(6, {}, { sessionSequence: 4 })],
  ["invalid_event_order", "a tie that sequence breaks", sampleEvent(4, {}, { sessionSequence: 5 })],
  ["invalid_event_order", "an earlier time", sampleEvent(5, { id: "z" }, { eventTime: "2029-01-01T00:00:00Z" })],
  ["invalid_event_order", "a tie that the id breaks", sampleEvent(5, { id: "a" })],
  [
    "mixed_factory_identity",
    "another Factory, in another session too",
    structure(6, "forge", "NEW", { sessionId: "x" }),
  ],
  ["mixed_session_identity", "another session, malformed too", sampleEvent(6, { payload: 1 }, { sessionId: "x" })],
  ["mixed_session_identity", "no session", sampleEvent(6, {}, { sessionId: undefined })],
  ["invalid_recording", "a payload that lacks a field", sampleEvent(6, { payload: {} })],
  ["invalid_recording", "no context", sampleEvent(6, { context: undefined })],
  ["invalid_recording", "no event at all", null as unknown as FactoryEvent],
];

describe("RecordingFactoryEventSink", () => {
  it.each(REFUSED)("gives %s for %s, within a batch or across two", async (code, _, event) => {
    const sink = sinkFor(HEADER);
    await expect(sink.write([sampleEvent(5), event])).rejects.toMatchObject({ code });
    await sink.write([sampleEvent(5)]);
    await expect(sink.write([event])).rejects.toMatchObject({ code });
    await sink.write([sampleEvent(6)]);
    expect(sink.snapshot()).toEqual({ ...HEADER, events: [sampleEvent(5), sampleEvent(6)] });
  });

  it("orders by tick before sequence", async () => {
    const sink = sinkFor(HEADER);
    await sink.write([sampleEvent(9), sampleEvent(1, {}, { tick: 1 })]);
    await expect(sink.write([sampleEvent(10)])).rejects.toMatchObject({ code: "invalid_event_order" });
  });

  it("takes events that all lack a session, and then none that has one", async () => {
    const sink = sinkFor(HEADER);
    await sink.write([sampleEvent(0, {}, { sessionId: undefined })]);
    await expect(sink.write([sampleEvent(1)])).rejects.toMatchObject({ code: "mixed_session_identity" });
  });

  it("takes its Factory from the first accepted batch when the header has none", async () => {
    const sink = sinkFor(BARE);
    for (const nameless of [sampleEvent(0), structure(0, " "), structure(0, "forge", "NEW")]) {
      await expect(sink.write([nameless])).rejects.toMatchObject({ code: "invalid_recording" });
    }
    await sink.write([structure(0, "bakery", "FACTORY_CHANGE")]);
    await sink.write([sampleEvent(1)]);
    await expect(sink.write([structure(2, "forge")])).rejects.toMatchObject({ code: "mixed_factory_identity" });
  });

  it.each([[{ ...HEADER, title: 7 }], [undefined]])("checks the header %j only at a write", async (header) => {
    const sink = sinkFor(header);
    await expect(sink.write([structure(0, "bakery")])).rejects.toMatchObject({ code: "invalid_recording" });
    expect(sink.snapshot().events).toEqual([]);
  });

  it("says where in the recording a fault would lie", async () => {
    const sink = sinkFor(HEADER);
    await sink.write([sampleEvent(0)]);
    const written = sink.write([sampleEvent(1), sampleEvent(2, { payload: {} })]);
    await expect(written).rejects.toThrow("events[2].payload.startedAt: This field is required.");
  });

  it("copies its header, coming in and going out", () => {
    const header = structuredClone(HEADER);
    const sink = sinkFor(header);
    header.factory.name = "forge";
    Object.assign(sink.snapshot().factory ?? {}, { name: "mill" });
    expect(sink.snapshot()).toEqual({ ...HEADER, events: [] });
  });
});
