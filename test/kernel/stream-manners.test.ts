import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lastValueFrom, of, take, takeUntil, throwError, timer, toArray, VirtualTimeScheduler } from "rxjs";
import { TestScheduler } from "rxjs/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { InstantScheduler, PlaybackScheduler } from "../../schedulers";
import { emulate } from "../../src";
import { createEventFileSink, createRecordingFileSink } from "../../src/entries/node";
import { bytesOf, stepsOf } from "../support/build";
import { factoryOf, station } from "../support/small-factory";

const factory = factoryOf([station("s", "a:init > a:complete")]);
const arriving = (until) => ({ until, arrivals: [{ every: "1m", work: { workType: "a" } }] });
const asyncSink = async () => {};

function stepsOn(scheduler, options) {
  const steps = lastValueFrom(emulate({ factory, scheduler, ...options }).pipe(toArray()));
  if (scheduler?.constructor === VirtualTimeScheduler) scheduler.flush();
  return steps;
}

describe("a long run", () => {
  it.each([
    ["no sink", undefined, undefined],
    ["an async sink", asyncSink, undefined],
    ["an async sink on a VirtualTimeScheduler", asyncSink, new VirtualTimeScheduler()],
  ])("with %s can be stopped by a timer", async (_, sink, scheduler) => {
    const last = lastValueFrom(
      emulate({ factory, scenario: arriving("100d"), sink, scheduler }).pipe(takeUntil(timer(1))),
    );
    scheduler?.flush();
    expect((await last).status).toBe("running");
  });

  it("gives the same bytes however often it gives way", async () => {
    const scenario = arriving("2h");
    let nowMs = 0;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => (nowMs += 1_000));
    onTestFinished(() => clock.mockRestore());
    expect(bytesOf(await stepsOn(undefined, { scenario }))).toBe(bytesOf(stepsOf({ factory, scenario })));
  });
});

describe("a sink that answers with a promise", () => {
  const scenario = arriving("3m");

  it.each([
    ["VirtualTimeScheduler", () => new VirtualTimeScheduler()],
    ["InstantScheduler", () => new InstantScheduler()],
    ["PlaybackScheduler", () => new PlaybackScheduler({ maxGapMs: 0 })],
  ])("completes on a %s", async (_, create) => {
    for (const sink of [asyncSink, () => new Promise(setImmediate)]) {
      expect(bytesOf(await stepsOn(create(), { scenario, sink }))).toBe(bytesOf(stepsOf({ factory, scenario })));
    }
  });

  it("stays within a VirtualTimeScheduler's maxFrames", async () => {
    const scheduler = new VirtualTimeScheduler(undefined, 90_000);
    const times = [];
    emulate({ factory, scenario, scheduler, sink: asyncSink }).subscribe((step) => times.push(step.virtualElapsedMs));
    scheduler.flush();
    await new Promise(setImmediate);
    expect([times.at(-1), scheduler.maxFrames]).toEqual([60_000, 90_000]);
  });

  it("errors with the cause on a TestScheduler", async () => {
    const scheduler = new TestScheduler(() => {});
    const steps = scheduler.run(() => stepsOn(scheduler, { scenario, sink: asyncSink }));
    await expect(steps).rejects.toThrow(/TestScheduler had finished, as a promise/);
  });
});

describe.each([
  ["event", (path) => createEventFileSink(path)],
  ["recording", (path) => createRecordingFileSink(path, { id: "r", title: "r" })],
])("a run's %s file", (_, createSink) => {
  function open() {
    const folder = mkdtempSync(join(tmpdir(), "stream-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return { sink: createSink(join(folder, "out")), files: () => readdirSync(folder) };
  }

  it.each([
    ["a limit", { limits: { maxEvents: 5 } }],
    ["an error of the commands", { commands$: throwError(() => new Error("lost")) }],
    ["bad input", { scenario: { until: "soon" } }],
  ])("is dropped after %s", async (_, options) => {
    const { sink, files } = open();
    await expect(async () => stepsOn(undefined, { sink, ...options })).rejects.toThrow();
    expect(files()).toEqual([]);
    await expect(sink.close()).rejects.toThrow(/aborted/);
  });

  it("is dropped on unsubscription", async () => {
    const { sink, files } = open();
    await lastValueFrom(emulate({ factory, sink }).pipe(take(1)));
    expect(files()).toEqual([]);
  });

  it("is kept by a run that ends", async () => {
    const { sink, files } = open();
    await stepsOn(undefined, { sink, commands$: of() });
    expect(files()).toEqual(["out"]);
  });
});
