import type { OperatorFunction } from "rxjs";
import {
  at,
  getOrAdd,
  known,
  oncePer,
  type RowWrites,
  rowAt,
  rowsOf,
  type Table,
  VersionedTables,
} from "../src/common";
import type { Outline } from "../src/events";
import { type EventCarrier, type Projection, project } from "./folds/project";
import { type ProjectedDispatch, type ProjectedWork, ProjectedWorks } from "./folds/projected";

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

const WORKS = 0;
const DISPATCHES = 1;
/** So that a table that did not change gives the same list. */
const listOf = oncePer((table: Table) => freeze(rowsOf<never>(table)));

class VersionedBoard implements Board {
  readonly #tables: VersionedTables;
  readonly #indexes: ReadonlyMap<string, number>;

  constructor(
    readonly virtualElapsedMs: number,
    readonly changes: readonly BoardChange[],
    tables: VersionedTables,
    indexes: ReadonlyMap<string, number>,
  ) {
    this.#tables = tables;
    this.#indexes = indexes;
    freeze(this);
  }

  work(workId: string): ProjectedWork | undefined {
    const index = this.#indexes.get(workId);
    return index === undefined ? undefined : rowAt(this.#tables.table(WORKS), index);
  }

  works(): readonly ProjectedWork[] {
    return listOf(this.#tables.table(WORKS));
  }

  dispatches(): readonly ProjectedDispatch[] {
    return listOf(this.#tables.table(DISPATCHES));
  }
}

function boardProjection(outline: Outline): Projection<Board> {
  // Ids are only ever added, so one index serves every board.
  const indexes = new Map<string, number>();
  const changes: BoardChange[] = [];
  const writes: RowWrites = [];
  let tables = new VersionedTables([], undefined);
  const works = new ProjectedWorks(outline, (before, after) => {
    const { workId } = known(after ?? before);
    const index = getOrAdd(indexes, workId, () => indexes.size);
    writes.push(WORKS, index, freeze(after));
    changes.push(freeze({ before, after }));
  });
  function end({ dispatch: { number } }: { dispatch: { number: number | undefined } }): void {
    if (number !== undefined) writes.push(DISPATCHES, number, undefined);
  }
  return {
    entered: (change, nowMs) => works.entered(change, nowMs),
    left: (change) => works.left(change),
    started({ dispatch }) {
      const { number, dispatchId, workIds, startedMs: startedElapsedMs } = dispatch;
      if (number === undefined) return;
      const workstation = at(outline.stations, dispatch.station).name;
      writes.push(DISPATCHES, number, freeze({ dispatchId, workstation, workIds: freeze(workIds), startedElapsedMs }));
      works.hold(dispatch);
    },
    ended: end,
    interrupted: end,
    read(nowMs) {
      if (writes.length > 0) tables = new VersionedTables(writes.splice(0), tables);
      return new VersionedBoard(nowMs, freeze(changes.splice(0)), tables, indexes);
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
  return project(boardProjection);
}
