import { type ReplayStep, replayRecording } from "../../../operators";
import { countText } from "../../common";
import { looksLikeEvent, parseRecording, RECORDING_SCHEMA_VERSION, usageIn } from "../../events";
import type { BlockedWork, Snapshot } from "../../kernel";
import type { RunStatus, Step } from "../../run";
import type { EndOf } from "../history/chronicle";
import { snapshotOf, stepOf } from "../history/event-step";
import { Tape } from "../history/tape";
import { remembered } from "../states";
import type { RecordingInputs } from "../types";
import { rerun } from "./rerun";
import { noCommands, type Source } from "./source";

type Recorded = RecordingInputs["recording"];

/** Running again takes time in proportion to the events, and past this many it would make scrubbing jerk. */
const MOST_EXPLAINED_EVENTS = 30_000;
const ENDINGS: readonly unknown[] = ["idle", "finished", "stuck", "horizon", "limit"] satisfies RunStatus[];

const NOT_RECORDED = "This recording does not say why Work waits: events alone don't tell.";
const ONLY_AT_THE_END = "Why Work waits is known only at the end of this run.";
const TOO_LONG = `Past ${countText(MOST_EXPLAINED_EVENTS)} events, why Work waits is known only at the end of the run.`;
const CANNOT = Object.freeze({
  ...noCommands("A recording cannot be changed."),
  replace: "A recording has no inputs to replace. Make another player.",
});

/** What `parseRecording` gave is not checked again, which would take longer than all the rest. */
function checked(recording: Recorded): Recorded {
  const { schemaVersion = RECORDING_SCHEMA_VERSION, events } = recording ?? {};
  const isTimed = (event: unknown): boolean => looksLikeEvent(event) && typeof event.context.eventTime === "string";
  const isParsed = schemaVersion === RECORDING_SCHEMA_VERSION && Array.isArray(events) && events.every(isTimed);
  return isParsed ? recording : parseRecording(events && !recording.schemaVersion ? events : recording);
}

/** A run that is over. */
export class Recording implements Source {
  readonly kind = "recording";
  readonly tape: Tape<ReplayStep>;
  readonly error = undefined;
  readonly isPlaying = false;
  readonly phase: RunStatus;
  generation = 0;
  readonly #recording: Recorded;
  #ends: Map<string | undefined, ReturnType<EndOf>> | undefined;
  #rerun: ReturnType<typeof rerun> | undefined;
  #shown = 0;
  readonly #snapshot = remembered(
    () => this.#shown,
    (index) => this.#snapshotAt(index),
    Object.is,
  );

  /** @throws FactoryRecordingError for what is no recording. */
  constructor(
    recording: Recorded,
    public speed = 1,
  ) {
    this.#recording = checked(recording);
    const { events, factory, emulator } = this.#recording;
    this.tape = new Tape({ factory, endOf: (dispatchId) => this.#endOf(dispatchId) });
    replayRecording({ events, factory }).subscribe((step) => this.tape.push(step));
    this.phase = ENDINGS.includes(emulator?.status) ? (emulator?.status as RunStatus) : "finished";
  }

  get endMs(): number {
    return this.tape.lastMs;
  }

  describe(): ReturnType<Source["describe"]> {
    const scenario = this.#recording.emulator?.scenario;
    const parked = (scenario && "parked" in scenario && scenario.parked) || [];
    return { connection: "open", trouble: undefined, cannot: CANNOT, notices: [], parked };
  }

  stepAt(index: number): Step | undefined {
    const step = this.tape.step(index);
    return step && stepOf(step, index === this.tape.last ? this.phase : "running", this.snapshotAt(index));
  }

  snapshotAt(index: number): Snapshot {
    this.#shown = index;
    return this.#snapshot();
  }

  caveatAt(index: number): string | undefined {
    if (this.#blockedAt(index)) return undefined;
    if (!this.#recording.emulator?.blocked) return NOT_RECORDED;
    return this.tape.eventCount > MOST_EXPLAINED_EVENTS ? TOO_LONG : ONLY_AT_THE_END;
  }

  start(): void {}

  setSpeed(speed: number): undefined {
    this.speed = speed;
  }

  reset(): undefined {
    this.generation++;
  }

  dispose(): void {}

  #snapshotAt(index: number): Snapshot {
    return snapshotOf(this.tape, index, () => this.#blockedAt(index) ?? []);
  }

  #blockedAt(index: number): readonly BlockedWork[] | undefined {
    const { factory, emulator: { scenario, blocked, unroutable = [] } = {} } = this.#recording;
    if (blocked && index === this.tape.last) {
      return [...new Map([...blocked, ...unroutable].map((work) => [work.workId, work as BlockedWork])).values()];
    }
    if (!factory || !scenario || this.tape.eventCount > MOST_EXPLAINED_EVENTS) return undefined;
    this.#rerun ??= rerun(this.tape, { factory, scenario });
    return this.#rerun(index)?.blocked();
  }

  #endOf(dispatchId: string): ReturnType<EndOf> {
    if (!this.#ends) {
      this.#ends = new Map();
      for (let index = 0, step = this.tape.step(0); step; step = this.tape.step(++index)) {
        for (const event of step.events) {
          if (event.type !== "DISPATCH_RESPONSE") continue;
          this.#ends.set(event.context.dispatchId, { atMs: step.virtualElapsedMs, cost: usageIn(event).cost });
        }
      }
    }
    return this.#ends.get(dispatchId);
  }
}
