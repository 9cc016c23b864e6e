import { FactoryEmulatorConfigurationError, type Path } from "../common";
import { type FactoryRecording, readRecording, recordedFactory, recordingUntil } from "../events";
import { boardAfter, type Checkpoint, type Commit, Flaw, openRun, type PastBatch, writeCheckpoint } from "../kernel";
import { compile, type FactoryInput, isOnCalendar, type Model, type Scenario } from "../model";
import { scenarioOf } from "./default-scenario";

export interface CheckpointOfOptions {
  /** Default: the recording's, as it was at that time. */
  factory?: FactoryInput | undefined;
  /** What happens from there on. Default: the one in a recording from `run --record`, or else none. */
  scenario?: Scenario | undefined;
  /** From the recording's first event. Default: the time of its last. */
  atMs?: number | undefined;
}

const OWN_SESSION = /^emulator-session-([0-9a-f]{16})$/;

function refusal(code: string, path: Path, message: string): Error {
  return new FactoryEmulatorConfigurationError([{ code, path, message }]);
}

/** @throws FactoryEmulatorConfigurationError if there is none. */
export function factoryFor(recording: FactoryRecording, given: FactoryInput | undefined): FactoryInput {
  const factory = given ?? recordedFactory(recording).factory;
  if (factory) return factory;
  const message = "This recording holds no Factory: its opening events are missing. Give the Factory's own files.";
  throw refusal("missing_factory", ["recording"], message);
}

/** @throws FactoryEmulatorConfigurationError if the events do not fit the Factory, or lack what came before them. */
export function recordedBoard(
  model: Model,
  { events }: FactoryRecording,
  atMs: number | undefined,
  onBatch?: (batch: PastBatch) => void,
): Commit {
  if (atMs !== undefined && !(Number.isInteger(atMs) && atMs >= 0 && isOnCalendar(model.script, atMs))) {
    throw refusal("invalid_time", ["atMs"], "Must be whole milliseconds from the recording's start.");
  }
  if (!events[0]) throw refusal("empty_recording", ["recording"], "This recording holds no events.");
  try {
    const startEpochMs = Date.parse(events[0].context.eventTime);
    const from = boardAfter(model, events, { atMs, startEpochMs, onBatch }).state();
    // Opening it trips the breaker, of which hosted writes nothing.
    const { latest } = openRun(model, { from });
    const changes = latest.state().works.flatMap((token, index) => {
      const before = from.works[index];
      return token.place === before?.place ? [] : ({ type: "entered", token, from: before } as const);
    });
    onBatch?.({ changes, nowMs: from.counters.nowMs });
    return latest;
  } catch (error) {
    if (!(error instanceof Flaw)) throw error;
    const message = `Its events ${error.message.replace(/^Must/, "must")} Some are missing, or it ran another Factory.`;
    throw refusal("recording_mismatch", ["recording"], message);
  }
}

/**
 * The board of a recording, hosted or emulated, at any time. `emulate` goes on from it, given the same Factory and
 * scenario. What a running dispatch has left to do is drawn from the scenario, given how long it has run.
 * @throws FactoryEmulatorConfigurationError for bad input, and FactoryRecordingError for what is no recording.
 */
export function checkpointOf(given: FactoryRecording, options: CheckpointOfOptions = {}): Checkpoint {
  const recording = readRecording(given);
  const factory = factoryFor(recordingUntil(recording, options.atMs), options.factory);
  const scenario = scenarioOf(factory, options.scenario ?? recording.emulator?.scenario, false);
  // A run of our own goes on with its ids.
  const [, idHash] = OWN_SESSION.exec(recording.events[0]?.context.sessionId ?? "") ?? [];
  const model = compile(factory, scenario as Scenario, { idHash });
  return writeCheckpoint(model, recordedBoard(model, recording, options.atMs));
}
