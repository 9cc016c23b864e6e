import { describe, expect, it, vi } from "vitest";
import factory from "../../examples/customer-support.factory.json";
import { MemoryFactoryEventSink, writeFactoryEventsIfCompatible } from "../../src/upstream";
import { sampleEvent } from "../events/sample-events";

const events = [sampleEvent(0), sampleEvent(1)];

describe("writeFactoryEventsIfCompatible", () => {
  it("has written once it resolves", async () => {
    const sink = new MemoryFactoryEventSink({
      maxEvents: 2,
      beforeWrite: () => new Promise((done) => setTimeout(done)),
    });
    expect(await writeFactoryEventsIfCompatible(factory, events, sink)).toEqual({ supported: true, diagnostics: [] });
    expect(sink.snapshot()).toEqual(events);
  });

  it("writes nothing for a Factory that cannot be emulated", async () => {
    const write = vi.fn();
    const scripted = { ...factory, orchestrator: { kind: "JAVASCRIPT" } };
    expect(await writeFactoryEventsIfCompatible(scripted, events, { write })).toMatchObject({
      supported: false,
      diagnostics: [{ code: "unsupported_orchestrator", path: ["orchestrator", "kind"] }],
    });
    expect(write).not.toHaveBeenCalled();
  });

  it("rejects with the sink's own error", async () => {
    const cause = new Error("disk full");
    await expect(writeFactoryEventsIfCompatible(factory, events, { write: () => Promise.reject(cause) })).rejects.toBe(
      cause,
    );
  });
});
