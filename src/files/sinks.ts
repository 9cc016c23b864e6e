import {
  type FactoryEvent,
  type FactoryEventSink,
  factoryIn,
  RECORDING_SCHEMA_VERSION,
  type RecordingHeader,
} from "../events";
import type { BlockedWork } from "../kernel";
import { type AnyScenario, redactFactory, redactScenario } from "../model";
import type { RunStatus } from "../run";
import { Output, type OutputTarget } from "./output";

export interface FileSink extends FactoryEventSink {
  /** Makes the file appear. */
  close(): Promise<void>;
  /** Drops the unfinished file, at once, as a run does if it fails or is unsubscribed. Harmless after `close`. */
  abort(): void;
}

export type RecordingFileHeader = Pick<RecordingHeader, "id" | "title" | "summary" | "factory">;

/** What the events of a run do not say. */
export interface RecordingEnding {
  scenario: AnyScenario;
  status: RunStatus;
  blocked: readonly BlockedWork[];
  unroutable: readonly BlockedWork[];
  /** The run's total, where dispatches that still run are part of it. */
  cost?: number;
}

export interface RecordingFileSink extends FileSink {
  /** Makes the file appear, with `ending` as its `emulator` field. */
  close(ending?: RecordingEnding): Promise<void>;
}

/** One cascade can fill a batch with more text than a string holds. */
const CHUNK_LENGTH = 1 << 20;

async function writeEvents(
  output: Output,
  events: readonly FactoryEvent[],
  format: (event: FactoryEvent) => string,
): Promise<void> {
  let chunk = "";
  for (const event of events) {
    if (chunk.length >= CHUNK_LENGTH) {
      await output.write(chunk);
      chunk = "";
    }
    chunk += format(event);
  }
  await output.write(chunk);
}

/** Streams events as NDJSON, one a line. Await each write before the next, as a run does. */
export function createEventFileSink(target: OutputTarget): FileSink {
  const output = new Output(target);
  return {
    write: (events) => writeEvents(output, events, (event) => `${JSON.stringify(event)}\n`),
    close: () => output.close(),
    abort: () => output.abort(),
  };
}

/** Streams a `factory-recording/v1` file. Await each write before the next, as a run does. */
export function createRecordingFileSink(target: OutputTarget, header: RecordingFileHeader): RecordingFileSink {
  const { id, title, summary, factory } = header;
  const fields = JSON.stringify({
    schemaVersion: RECORDING_SCHEMA_VERSION,
    id,
    title,
    summary,
    factory: redactFactory(factory),
  });
  const opening = `${fields.slice(0, -1)},"events":[`;
  const output = new Output(target);
  let hasEvents = false;
  let factoryRun = factory;
  let closing: Promise<void> | undefined;

  function format(event: FactoryEvent): string {
    const before = hasEvents ? "," : opening;
    hasEvents = true;
    factoryRun ??= factoryIn([event]);
    return `${before}\n${JSON.stringify(event)}`;
  }

  async function finish(ending: RecordingEnding | undefined): Promise<void> {
    const shown = ending && { ...ending, scenario: redactScenario(ending.scenario, factoryRun) };
    const emulator = shown ? `,"emulator":${JSON.stringify(shown)}` : "";
    await output.write(`${hasEvents ? "" : opening}\n]${emulator}}\n`);
    await output.close();
  }

  return {
    write: (events) => writeEvents(output, events, format),
    close: (ending) => {
      closing ??= finish(ending);
      return closing;
    },
    abort: () => output.abort(),
  };
}
