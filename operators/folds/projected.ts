import { at } from "../../src/common";
import type { Change, Outline, ReadDispatch } from "../../src/events";
import { isFinishedType, type WorkStateType } from "../../src/model";

/** Where events say that one Work is. A change makes a new object. Times count from the stream's first event. */
export interface ProjectedWork {
  readonly workId: string;
  readonly name: string;
  readonly workType: string;
  /** Where it waits, or where its dispatch took it from. Undefined if neither the events nor their Factory say. */
  readonly state: string | undefined;
  readonly stateType: WorkStateType | undefined;
  /** Set while a dispatch holds it. */
  readonly dispatchId: string | undefined;
  readonly createdElapsedMs: number;
  /** When it entered its place. */
  readonly queuedElapsedMs: number;
  /** Set while it is in a TERMINAL or FAILED state: when it stopped being unfinished. */
  readonly finishedElapsedMs: number | undefined;
}

export interface ProjectedDispatch {
  readonly dispatchId: string;
  readonly workstation: string;
  /** The consumed Work, without a schedule's time Work. */
  readonly workIds: readonly string[];
  readonly startedElapsedMs: number;
}

/** What `entered` makes of a Work that stood as `before`. */
export function enteredWork(
  { places }: Outline,
  { token }: Change<"entered">,
  before: ProjectedWork | undefined,
  nowMs: number,
): ProjectedWork {
  const { workType, state, type } = at(places, token.place);
  return {
    workId: token.work.workId,
    name: token.work.name,
    workType: workType.name,
    state,
    stateType: type,
    dispatchId: undefined,
    createdElapsedMs: before?.createdElapsedMs ?? nowMs,
    queuedElapsedMs: nowMs,
    finishedElapsedMs: isFinishedType(type) ? (before?.finishedElapsedMs ?? nowMs) : undefined,
  };
}

export function workstationOf({ stations }: Outline, { station }: ReadDispatch): string {
  return at(stations, station).name;
}
