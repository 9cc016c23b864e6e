import type { OperatorFunction } from "rxjs";
import { known } from "../src/common";
import type { EventCarrier } from "./folds/event-carrier";
import { type Fold, project } from "./folds/project";
import type { ProjectedDispatch, ProjectedWork } from "./folds/projected";
import { type RowChange, VersionedRows } from "./folds/versioned-rows";
import type { TrackedDispatch } from "./folds/work-tracker";

/** What became of one Work. `before` is undefined for new Work, and `after` for Work that left the board. */
export interface BoardChange {
  readonly before: ProjectedWork | undefined;
  readonly after: ProjectedWork | undefined;
}

/** The board at one moment, however late it is read. What did not change keeps its identity from board to board. */
export interface Board {
  readonly virtualElapsedMs: number;
  /** What led here from the board before, in order. */
  readonly changes: readonly BoardChange[];
  work(workId: string): ProjectedWork | undefined;
  /** In order of creation. It takes time in proportion to the board. */
  works(): readonly ProjectedWork[];
  /** Those running, in order of start. */
  dispatches(): readonly ProjectedDispatch[];
}

const { freeze } = Object;

class VersionedBoard implements Board {
  readonly #works: VersionedRows<ProjectedWork>;
  readonly #dispatches: VersionedRows<ProjectedDispatch>;
  readonly #slots: ReadonlyMap<string, number>;

  constructor(
    readonly virtualElapsedMs: number,
    readonly changes: readonly BoardChange[],
    works: VersionedRows<ProjectedWork>,
    dispatches: VersionedRows<ProjectedDispatch>,
    slots: ReadonlyMap<string, number>,
  ) {
    this.#works = works;
    this.#dispatches = dispatches;
    this.#slots = slots;
    freeze(this);
  }

  work(workId: string): ProjectedWork | undefined {
    const slot = this.#slots.get(workId);
    return slot === undefined ? undefined : this.#works.at(slot);
  }

  works(): readonly ProjectedWork[] {
    return this.#works.rows();
  }

  dispatches(): readonly ProjectedDispatch[] {
    return this.#dispatches.rows();
  }
}

function createBoardFold(): Fold<Board> {
  // Ids are only ever added, so one index serves every board.
  const slots = new Map<string, number>();
  const numbers = new Map<TrackedDispatch, number>();
  const changes: BoardChange[] = [];
  const workChanges: RowChange<ProjectedWork>[] = [];
  const dispatchChanges: RowChange<ProjectedDispatch>[] = [];
  let works = new VersionedRows<ProjectedWork>();
  let dispatches = new VersionedRows<ProjectedDispatch>();
  let started = 0;
  return {
    changed(before, after) {
      const { workId } = known(after ?? before);
      const slot = slots.get(workId) ?? slots.size;
      slots.set(workId, slot);
      workChanges.push([slot, freeze(after)]);
      changes.push(freeze({ before, after }));
    },
    started(dispatch) {
      const { dispatchId, workstation, workIds, startedElapsedMs } = dispatch;
      if (dispatchId === undefined) return;
      numbers.set(dispatch, started);
      dispatchChanges.push([
        started++,
        freeze({ dispatchId, workstation, workIds: freeze(workIds), startedElapsedMs }),
      ]);
    },
    ended(dispatch) {
      const number = numbers.get(dispatch);
      numbers.delete(dispatch);
      if (number !== undefined) dispatchChanges.push([number, undefined]);
    },
    read(nowMs) {
      works = works.with(workChanges.splice(0));
      dispatches = dispatches.with(dispatchChanges.splice(0));
      return new VersionedBoard(nowMs, freeze(changes.splice(0)), works, dispatches, slots);
    },
  };
}

/**
 * Where each Work is and which dispatches run, after each Step, batch or event. Making a board, and keeping it, costs
 * only what changed, so a scrubber may keep them all.
 *
 * ```text
 * source  -a--b--c-|    a: Work submitted    b: its dispatch starts    c: it ends
 * board   -x--y--z-|    x: it waits          y: the dispatch holds it  z: it is in its next state
 * ```
 *
 * Hazard: each subscription starts from an empty board, so subscribe from the run's first event.
 */
export function board(): OperatorFunction<EventCarrier, Board> {
  return project(createBoardFold);
}
