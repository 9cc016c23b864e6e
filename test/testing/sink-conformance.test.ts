import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MemoryFactoryEventSink, RecordingFactoryEventSink } from "../../src";
import { createEventFileSink, createRecordingFileSink } from "../../src/entries/node";
import { createEventBus, sinkConformance } from "../../src/testing";

const recording = { schemaVersion: "factory-recording/v1", id: "sample", title: "Sample" };

function inMemory(Sink, eventsIn) {
  return {
    open() {
      const faults = [];
      const beforeWrite = () => faults.pop()?.();
      const sink = new Sink({ maxEvents: 3000, recording, beforeWrite });
      return { sink, faults, read: () => eventsIn(sink.snapshot()) };
    },
    failNextWrite: ({ faults }) => faults.push(() => Promise.reject(new Error("offline"))),
  };
}

function inFile(create, eventsIn) {
  return {
    open() {
      const folder = mkdtempSync(join(tmpdir(), "factory-emulator-sink-"));
      const path = join(folder, "events");
      return {
        sink: create(path, recording),
        read: () => eventsIn(readFileSync(path, "utf8")),
        dispose: () => rmSync(folder, { recursive: true }),
      };
    },
  };
}

const linesIn = (text) => text.split("\n").slice(0, -1);

describe.each([
  ["the memory sink", inMemory(MemoryFactoryEventSink, (events) => events)],
  ["the recording sink", inMemory(RecordingFactoryEventSink, ({ events }) => events)],
  ["the event file sink", inFile(createEventFileSink, (text) => linesIn(text).map((line) => JSON.parse(line)))],
  ["the recording file sink", inFile(createRecordingFileSink, (text) => JSON.parse(text).events)],
  ["the bus", { open: (sink = createEventBus()) => ({ sink, read: sink.published }) }],
])("%s", (_, options) => {
  for (const { name, run } of sinkConformance(options)) it(name, run);
});

describe("a user's sink", () => {
  /** The messages of the checks that fail, by name. `flaw` replaces parts of a sound sink. */
  async function failuresOf(flaw) {
    let undisposed = 0;
    const checks = sinkConformance({
      open() {
        undisposed += 1;
        const db = { rows: [], isDown: false, isClosed: false };
        db.insert = (rows) => {
          const { isDown } = db;
          db.isDown = false;
          if (isDown || db.isClosed) throw new Error("offline");
          db.rows.push(...rows);
        };
        const sink = {
          write: async (events) => db.insert(structuredClone(events)),
          close: async () => Object.assign(db, { isClosed: true }),
          ...flaw(db),
        };
        return { sink, db, read: () => db.rows, dispose: () => undisposed-- };
      },
      failNextWrite: ({ db }) => Object.assign(db, { isDown: true }),
    });
    const failures = [];
    for (const { name, run } of checks) await run().catch(({ message }) => failures.push(`${name}: ${message}`));
    expect(undisposed).toBe(0);
    return failures;
  }

  const viaText = (events, change) => JSON.parse(change(JSON.stringify(events)));

  it("passes if it is sound, though it turn keys round", async () => {
    const turned = (event) => Object.fromEntries(Object.entries(structuredClone(event)).reverse());
    expect(await failuresOf((db) => ({ write: (events) => db.insert(events.map(turned)) }))).toEqual([]);
  });

  it.each([
    ["reorders", /in order: .*events\[0\]\.id is/, (db) => (events) => db.insert(structuredClone(events).reverse())],
    ["stamps events", /in order: .*not extensible/, () => (events) => Object.assign(events[0], { at: 1 })],
    ["keeps references", /^is done with a batch.*changedAfterTheWrite is true/, (db) => (events) => db.insert(events)],
    [
      "cuts a batch short",
      /^keeps a large batch whole: The sink kept 2205 events, but accepted 2405/,
      (db) => (events) => db.insert(structuredClone(events.slice(0, 1000))),
    ],
    [
      "knows only ASCII",
      /^keeps quotes.*tags.constructor is/,
      (db) => (events) => db.insert(viaText(events, (text) => text.replace(/[^ -~]/g, "?"))),
    ],
    [
      "swallows errors",
      /write after close.*kept 4 events, but accepted 5.*\n.*resolved although the store failed/,
      (db) => (events) => (async () => db.insert(structuredClone(events)))().catch(() => {}),
    ],
    [
      "keeps part of a failed batch",
      /keeps none of its batch: The sink kept.*\nkeeps a retried batch once/,
      (db) => (events) => {
        const [first, ...rest] = structuredClone(events);
        db.rows.push(first);
        db.insert(rest);
      },
    ],
  ])("fails if it %s", async (_, failure, writeTo) => {
    expect((await failuresOf((db) => ({ write: writeTo(db) }))).join("\n")).toMatch(failure);
  });

  it("fails if a second close throws", async () => {
    const closeOnce = (db) => ({
      close() {
        db.insert([]);
        db.isClosed = true;
      },
    });
    expect(await failuresOf(closeOnce)).toEqual(["can be closed twice: offline"]);
  });
});
