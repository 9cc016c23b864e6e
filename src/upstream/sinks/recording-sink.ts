import { copyJson } from "../../common";
import {
  type FactoryEvent,
  type FactoryEventSink,
  type FactoryRecording,
  type RecordingHeader,
  redactHeader,
} from "../../events";
import { EventLog, type EventLogOptions } from "./event-log";
import { RecordingChecker } from "./recording-checker";

export interface RecordingFactoryEventSinkOptions extends EventLogOptions {
  /** The recording without its events. It is copied now, without its secrets, and checked at the first write. */
  readonly recording: RecordingHeader;
}

/** Builds a `factory-recording/v1`, refusing any batch that would leave it invalid. */
export class RecordingFactoryEventSink implements FactoryEventSink {
  readonly #header: RecordingHeader;
  readonly #log: EventLog;

  constructor(options: RecordingFactoryEventSinkOptions) {
    this.#header = options?.recording && redactHeader(copyJson(options.recording));
    const checker = new RecordingChecker(this.#header);
    this.#log = new EventLog(options, (batch) => checker.admit(batch));
  }

  /** Copies the batch now, and keeps all of it or none once the earlier writes have settled. */
  write(events: readonly FactoryEvent[]): Promise<void> {
    return this.#log.write(events);
  }

  /** Refuses new writes at once, and resolves when the queued ones have settled. */
  close(): Promise<void> {
    return this.#log.close();
  }

  /** A copy of the recording, with the accepted events. */
  snapshot(): FactoryRecording {
    return { ...copyJson(this.#header), events: this.#log.snapshot() };
  }
}
