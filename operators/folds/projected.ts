import { at, known } from "../../src/common";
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

/** Keeps each Work as it now stands. `before` is undefined for new Work, and `after` for Work that leaves the board. */
export class ProjectedWorks {
  readonly #bySlot = new Map<number, ProjectedWork>();

  constructor(
    private readonly outline: Outline,
    private readonly onChange?: (before: ProjectedWork | undefined, after: ProjectedWork | undefined) => void,
  ) {}

  entered({ token: { work, place } }: Change<"entered">, nowMs: number): void {
    const { workType, state, type } = at(this.outline.places, place);
    const before = this.#bySlot.get(work.slot);
    this.#replace(work.slot, before, {
      workId: work.workId,
      name: work.name,
      workType: workType.name,
      state,
      stateType: type,
      dispatchId: undefined,
      createdElapsedMs: before?.createdElapsedMs ?? nowMs,
      queuedElapsedMs: nowMs,
      finishedElapsedMs: isFinishedType(type) ? (before?.finishedElapsedMs ?? nowMs) : undefined,
    });
  }

  left({ token: { work } }: Change<"left">): void {
    this.onChange?.(this.#bySlot.get(work.slot), undefined);
    this.#bySlot.delete(work.slot);
  }

  /** Gives a dispatch's inputs as they waited. */
  hold({ number, inputs, dispatchId }: ReadDispatch): ProjectedWork[] {
    return inputs.map(({ work: { slot } }) => {
      const before = known(this.#bySlot.get(slot));
      if (number !== undefined) this.#replace(slot, before, { ...before, dispatchId });
      return Object.freeze(before);
    });
  }

  #replace(slot: number, before: ProjectedWork | undefined, after: ProjectedWork): void {
    this.#bySlot.set(slot, after);
    this.onChange?.(before, after);
  }
}
