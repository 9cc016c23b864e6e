import { at } from "../../common";
import {
  ChangeReader,
  emitterOf,
  type FactoryEvent,
  type FactoryRecording,
  isEmulated,
  isFiring,
  type Outline,
  type ReadDispatch,
  recordedFactory,
  replacementIn,
  resizeIn,
  spanOfRecording,
  type Token,
  type Usage,
} from "../../events";
import type { Request } from "../../kernel";
import type { Verdict } from "../../model";

export type WorkRequest = FactoryEvent<"WORK_REQUEST">;

export interface Output {
  readonly workId: string;
  readonly workType: string;
  readonly state: string | undefined;
}

export interface RecordedEnd {
  readonly atMs: number;
  readonly verdict: Verdict;
  readonly usage: Usage;
  readonly isCanceled: boolean;
  readonly emitted: WorkRequest | undefined;
  /** Undefined where the response does not say. */
  readonly outputs: readonly Output[] | undefined;
}

export interface RecordedDispatch {
  /** Its position among the starts. */
  readonly order: number;
  readonly workstation: string;
  readonly workIds: readonly string[];
  readonly startMs: number;
  /** With the capacities that its request gives. */
  readonly claims: Outline["stations"][number]["claims"];
  /** Undefined if it still ran when the recording ended. */
  end?: RecordedEnd;
}

/** One thing that came from outside the scheduler, or a sign that the scheduler acted. */
export type Happening = { readonly atMs: number } & (
  | { readonly type: "submit" | "firing"; readonly request: WorkRequest }
  | { readonly type: "move"; readonly workId: string; readonly state: string }
  | { readonly type: "command"; readonly request: Request }
  | { readonly type: "start" | "end"; readonly dispatch: RecordedDispatch }
);

export interface History {
  readonly happenings: readonly Happening[];
  readonly dispatches: readonly RecordedDispatch[];
  /** By Work id. */
  readonly names: ReadonlyMap<string, string>;
  readonly lengthMs: number;
  /** Whether it has the run's end, and so was not cut off. */
  readonly isWhole: boolean;
  /** The times after which its sequence numbers skip. */
  readonly gapsMs: readonly number[];
}

const INTERRUPTED: Omit<RecordedEnd, "atMs"> = {
  verdict: { result: "failed", isOverruled: true },
  usage: { cost: undefined, tokens: undefined },
  isCanceled: true,
  emitted: undefined,
  outputs: undefined,
};

const CONTROLS = new Map<string, "pause" | "resume">([
  ["SESSION_PAUSED", "pause"],
  ["SESSION_RESUMED", "resume"],
]);

/** What the host did to the run as a whole. */
function commandIn(event: FactoryEvent, recording: FactoryRecording): Request | undefined {
  const [operation, resize, factory] = [CONTROLS.get(event.type), resizeIn(event), replacementIn(event)];
  if (operation) return { type: "control", operation };
  if (resize) return { type: "resize", ...resize };
  return (
    factory && { type: "replace", factory: recordedFactory({ ...recording, factory }).factory, scenario: undefined }
  );
}

/** What a recording says happened, in its order. */
export function historyOf(recording: FactoryRecording): History {
  const { events } = recording;
  const reader = new ChangeReader();
  const { outline } = reader;
  const happenings: Happening[] = [];
  const dispatches = new Map<ReadDispatch, RecordedDispatch>();
  const emitted = new Map<string | undefined, WorkRequest>();
  const names = new Map<string, string>();
  const sequences = new Set(events.map(({ context }) => context.sequence));
  const gapsMs: number[] = [];

  function outputOf({ work: { workId }, place }: Token): Output {
    const { workType, state } = at(outline.places, place);
    return { workId, workType: workType.name, state };
  }

  function noteRequest(request: WorkRequest, atMs: number): void {
    const emitter = emitterOf(request);
    if (emitter !== undefined) emitted.set(emitter, request);
    else happenings.push({ type: isFiring(request) ? "firing" : "submit", atMs, request });
  }

  reader.assume(recording.factory);
  for (const event of events) {
    const { sequence } = event.context;
    if (sequence > 0 && !sequences.has(sequence - 1)) gapsMs.push(reader.elapsedMs);
    const changes = reader.read(event);
    const atMs = reader.elapsedMs;
    const request = commandIn(event, recording);
    if (request) happenings.push({ type: "command", atMs, request });
    else if (event.type === "WORK_REQUEST") noteRequest(event, atMs);
    else if (event.type === "WORK_STATE_CHANGE" && ["api", "cli"].includes(event.payload.source)) {
      happenings.push({ type: "move", atMs, workId: event.payload.workId, state: event.payload.toState });
    }
    for (const change of changes) {
      if (change.type === "entered") names.set(change.token.work.workId, change.token.work.name);
      else if (change.type === "started") {
        const { station, workIds, startedMs } = change.dispatch;
        const { name, claims } = at(outline.stations, station);
        const dispatch = { order: dispatches.size, workstation: name, workIds, startMs: startedMs, claims };
        dispatches.set(change.dispatch, dispatch);
        happenings.push({ type: "start", atMs, dispatch });
      } else if (change.type === "interrupted") {
        const dispatch = dispatches.get(change.dispatch) as RecordedDispatch;
        dispatch.end = { ...INTERRUPTED, atMs };
        happenings.push({ type: "end", atMs, dispatch });
      } else if (change.type === "ended") {
        const dispatch = dispatches.get(change.dispatch) as RecordedDispatch;
        const { outcome, outputWork } = change.response.payload;
        dispatch.end = {
          atMs,
          verdict: change.verdict,
          usage: change.usage,
          isCanceled: outcome === "CANCELED",
          emitted: emitted.get(change.dispatch.dispatchId ?? ""),
          outputs: outputWork || isEmulated(recording) ? change.outputs.map(outputOf) : undefined,
        };
        happenings.push({ type: "end", atMs, dispatch });
      }
    }
  }
  return { ...spanOfRecording(recording), happenings, dispatches: [...dispatches.values()], names, gapsMs };
}
