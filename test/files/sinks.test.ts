import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { createEventFileSink, createRecordingFileSink, OutputError } from "../../src/entries/node";
import { EVENT_SCHEMA_VERSION, type FactoryEvent } from "../../src/events/event";
import { writeFileWhole } from "../../src/files/output";
import { folderWith } from "./support";

function events(count: number): FactoryEvent[] {
  const eventTime = "2030-01-02T03:04:05.000Z";
  return Array.from({ length: count }, (_, sequence) => ({
    schemaVersion: EVENT_SCHEMA_VERSION,
    id: `événement-${sequence}`,
    type: "SESSION_STARTED",
    context: { sequence, tick: 0, eventTime },
    payload: { startedAt: eventTime },
  }));
}

const ndjson = (batch: FactoryEvent[]): string => batch.map((event) => `${JSON.stringify(event)}\n`).join("");

describe("an event sink", () => {
  it("replaces its file only on close", async () => {
    const folder = folderWith({ out: "old" });
    const sink = createEventFileSink(join(folder, "out"));
    await sink.write(events(20_000));
    await sink.write(events(1));
    expect(readFileSync(join(folder, "out"), "utf8")).toBe("old");
    await sink.close();
    sink.abort();
    expect(readFileSync(join(folder, "out"), "utf8") === ndjson([...events(20_000), ...events(1)])).toBe(true);
    expect(readdirSync(folder)).toEqual(["out"]);
  });

  it("leaves no trace when aborted, and takes no more", async () => {
    const folder = folderWith();
    const sink = createEventFileSink(join(folder, "out"));
    await sink.write(events(3));
    sink.abort();
    await expect(sink.write(events(1))).rejects.toThrow("aborted");
    await expect(sink.close()).rejects.toThrow("aborted");
    expect(readdirSync(folder)).toEqual([]);
  });

  it("waits for a slow stream, and leaves it as it found it", async () => {
    const held: (() => void)[] = [];
    const stream = new Writable({ highWaterMark: 1, write: (_chunk, _encoding, done) => held.push(done) });
    const sink = createEventFileSink(stream);
    const writing = sink.write(events(1));
    expect(await Promise.race([writing, setImmediate("waiting")])).toBe("waiting");
    held.pop()?.();
    await writing;
    await sink.close();
    expect([stream.writableEnded, stream.listenerCount("error")]).toEqual([false, 0]);
  });

  it("reports a closed pipe", async () => {
    const broken = Object.assign(new Error("write EPIPE"), { code: "EPIPE" });
    const sink = createEventFileSink(new Writable({ write: (_chunk, _encoding, done) => done(broken) }));
    await expect(sink.write(events(1)).then(sink.close)).rejects.toMatchObject({
      code: "EPIPE",
      message: "Cannot write the output: the reader closed the pipe.",
    });
  });

  it("does not hang on a stream that is destroyed under it", async () => {
    const stream = new Writable({ highWaterMark: 1, write: () => {} });
    const writing = createEventFileSink(stream).write(events(1));
    stream.destroy();
    await expect(writing).rejects.toThrow(OutputError);
  });
});

describe("a recording sink", () => {
  const header = { id: "r", title: "A run" };

  it("writes the events between its header and its ending", async () => {
    const path = join(folderWith(), "r.json");
    const emulator = { scenario: { seed: "s" }, status: "finished", blocked: [], unroutable: [] } as const;
    const sink = createRecordingFileSink(path, header);
    await sink.write(events(2));
    await sink.write(events(1));
    await sink.close(emulator);
    await sink.close();
    const all = [...events(2), ...events(1)];
    expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({
      schemaVersion: "factory-recording/v1",
      ...header,
      events: all,
      emulator,
    });
  });

  it("writes whole JSON with neither", async () => {
    const path = join(folderWith(), "r.json");
    await createRecordingFileSink(path, header).close();
    expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({
      schemaVersion: "factory-recording/v1",
      ...header,
      events: [],
    });
  });
});

it("names a missing folder, and a folder given as the file", async () => {
  const folder = folderWith();
  await expect(writeFileWhole(join(folder, "gone/out"), "")).rejects.toThrow(/out": its folder does not exist/);
  await expect(writeFileWhole(folder, "")).rejects.toThrow("it is a folder");
});

describe.runIf(process.platform === "linux")("special files", () => {
  it("are followed if they are links, even dangling ones, and a file keeps its mode", async () => {
    const folder = folderWith({ real: "old" });
    chmodSync(join(folder, "real"), 0o600);
    for (const target of ["real", "new"]) {
      symlinkSync(target, join(folder, `to-${target}`));
      await writeFileWhole(join(folder, `to-${target}`), "text");
      expect(readFileSync(join(folder, target), "utf8")).toBe("text");
      expect(lstatSync(join(folder, `to-${target}`)).isSymbolicLink()).toBe(true);
    }
    expect(statSync(join(folder, "real")).mode & 0o777).toBe(0o600);
  });

  it("are written in place if they are pipes", async () => {
    const path = join(folderWith(), "pipe");
    execFileSync("mkfifo", [path]);
    const [received] = await Promise.all([readFile(path, "utf8"), writeFileWhole(path, "text")]);
    expect([received, statSync(path).isFIFO()]).toEqual(["text", true]);
  });

  it("report a full disk", async () => {
    await expect(writeFileWhole("/dev/full", "text")).rejects.toThrow('Cannot write "/dev/full": the disk is full.');
  });
});
