import { describe, expect, it, vi } from "vitest";
import {
  FactoryEventSinkError,
  MemoryFactoryEventSink,
  type MemoryFactoryEventSinkOptions,
  RecordingFactoryEventSink,
} from "../../src/upstream";
import { sampleEvent } from "../events/sample-events";

function memory(options: MemoryFactoryEventSinkOptions) {
  const sink = new MemoryFactoryEventSink(options);
  return { sink, kept: () => sink.snapshot() };
}

function recording(options: MemoryFactoryEventSinkOptions) {
  const header = { schemaVersion: "factory-recording/v1", id: "r", title: "R", factory: { name: "bakery" } } as const;
  const sink = new RecordingFactoryEventSink({ ...options, recording: header });
  return { sink, kept: () => sink.snapshot().events };
}

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

const events = (...sequences: number[]) => sequences.map((sequence) => sampleEvent(sequence));
const nextMacrotask = () => new Promise((resolve) => setTimeout(resolve));

describe.each([
  ["MemoryFactoryEventSink", memory],
  ["RecordingFactoryEventSink", recording],
])("%s", (_, create) => {
  it.each([0, -1, 1.5, Number.NaN, Number.POSITIVE_INFINITY, 2 ** 53, "3", undefined])(
    "refuses maxEvents %s",
    (value) => {
      const construct = () => create({ maxEvents: value as number });
      expect(construct).toThrow(FactoryEventSinkError);
      expect(construct).toThrow(expect.objectContaining({ name: "FactoryEventSinkError", code: "invalid_capacity" }));
    },
  );

  it("keeps a batch whole or not at all, up to exactly its capacity", async () => {
    const { sink, kept } = create({ maxEvents: 3 });
    await sink.write(events(0, 1));
    await expect(sink.write(events(2, 3))).rejects.toMatchObject({ code: "capacity_exceeded" });
    await sink.write(events(2));
    expect(kept()).toEqual(events(0, 1, 2));
  });

  it("shares nothing with the writer, beforeWrite or a snapshot", async () => {
    const spoil = (batch: readonly { context: object }[]) => {
      for (const { context } of batch) Object.assign(context, { tick: 99 });
    };
    const { sink, kept } = create({ maxEvents: 9, beforeWrite: spoil });
    const batch = events(0);
    const written = sink.write(batch);
    spoil(batch);
    await written;
    spoil(kept());
    expect(kept()).toEqual(events(0));
  });

  it("runs writes one at a time, and goes on after one fails", async () => {
    const { open, opened } = gate();
    const cause = new Error("disk full");
    const beforeWrite = vi.fn().mockImplementationOnce(() => opened.then(() => Promise.reject(cause)));
    const { sink, kept } = create({ maxEvents: 9, beforeWrite });
    const results = Promise.allSettled([sink.write(events(0)), sink.write(events(1)), sink.write(events(2))]);
    await nextMacrotask();
    expect(beforeWrite).toHaveBeenCalledTimes(1);
    open();
    expect((await results).map((result) => ("reason" in result ? result.reason : "kept"))).toEqual([
      cause,
      "kept",
      "kept",
    ]);
    expect(kept()).toEqual(events(1, 2));
  });

  it("asks beforeWrite before it judges capacity", async () => {
    const { sink } = create({ maxEvents: 1, beforeWrite: () => Promise.reject("veto") });
    await expect(sink.write(events(0, 1))).rejects.toBe("veto");
  });

  it("refuses an empty batch and a closed sink at once, but closes only when the queue has settled", async () => {
    const { open, opened } = gate();
    const { sink, kept } = create({ maxEvents: 1, beforeWrite: () => opened });
    const queued = Promise.allSettled([sink.write(events(0)), sink.write(events(1))]);
    await expect(sink.write([])).rejects.toMatchObject({ code: "empty_batch" });

    const onClosed = vi.fn();
    const closed = sink.close().then(onClosed);
    await expect(sink.write([])).rejects.toMatchObject({ code: "closed" });
    await nextMacrotask();
    expect(onClosed).not.toHaveBeenCalled();

    open();
    await closed;
    expect(kept()).toEqual(events(0));
    expect((await queued).map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
    await expect(sink.close()).resolves.toBeUndefined();
  });

  it("takes a batch too large to spread into a call", async () => {
    const { sink, kept } = create({ maxEvents: 150_000 });
    await sink.write(Array.from({ length: 150_000 }, (_, sequence) => sampleEvent(sequence)));
    expect(kept()).toHaveLength(150_000);
  });

  it("takes 50,000 batches without slowing down as its history grows", { timeout: 20_000 }, async () => {
    const { sink, kept } = create({ maxEvents: 50_000 });
    for (let sequence = 0; sequence < 50_000; sequence++) await sink.write(events(sequence));
    expect(kept()).toHaveLength(50_000);
  });
});
