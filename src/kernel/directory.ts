import type { Directory, Ids, KnownWork, Net, WorkType } from "../model";
import type { Board, Cell } from "./board";
import type { Journal } from "./ledger/journal";
import type { Work } from "./ledger/rows";

function nameInTrace({ name, traceId }: Work): string {
  return `${name.length} ${name}${traceId}`;
}

function join(index: Map<string, Set<Cell>>, key: string, cell: Cell): void {
  index.set(key, (index.get(key) ?? new Set<Cell>()).add(cell));
}

function leave(index: Map<string, Set<Cell>>, key: string, cell: Cell): void {
  const cells = index.get(key);
  if (cells?.delete(cell) && cells.size === 0) index.delete(key);
}

/** Finds Work by id and by name. Most runs never ask by name, so those indexes are built at the first question. */
export class BoardDirectory implements Directory {
  #byName: Map<string, Set<Cell>> | undefined;
  #admittedNames: Set<string> | undefined;
  /** The types that some clean-up clears, and their Work by name and trace. */
  readonly #clearedTypes: ReadonlySet<WorkType>;
  readonly #clearable = new Map<string, Set<Cell>>();

  constructor(
    net: Net,
    private readonly board: Board,
    private readonly facts: Journal["facts"],
    private readonly ids: Ids,
  ) {
    const cleared = net.stations.flatMap(({ cleanUps }) => [...cleanUps.values()].flat());
    this.#clearedTypes = new Set(cleared.map(({ workType }) => workType));
  }

  /** The Work of this name and trace that a clean-up may concern. */
  clearable(work: Work): Cell[] {
    return [...(this.#clearable.get(nameInTrace(work)) ?? [])];
  }

  cellWithId(workId: string): Cell | undefined {
    const cell = this.board.cell(this.facts.namedIds.get(workId) ?? this.ids.numberIn("work", workId) ?? Infinity);
    return cell?.token.work.workId === workId ? cell : undefined;
  }

  withId(workId: string): KnownWork | undefined {
    const cell = this.cellWithId(workId);
    return cell && this.#known(cell);
  }

  /** An id stays taken after its Work has left, and so does every id that the run may yet make. */
  isIdTaken(workId: string): boolean {
    return this.facts.namedIds.get(workId) !== undefined || this.ids.numberIn("work", workId) !== undefined;
  }

  named(name: string): readonly KnownWork[] {
    if (!this.#byName) {
      this.#byName = new Map();
      for (const cell of this.board.cells()) this.noteArrival(cell);
    }
    return [...(this.#byName.get(name) ?? [])].map((cell) => this.#known(cell));
  }

  /** Whether a request has ever brought Work of this name. */
  wasAdmitted(name: string): boolean {
    if (!this.#admittedNames) {
      this.#admittedNames = new Set(this.facts.retiredNames.keys());
      for (const cell of this.board.cells()) this.noteArrival(cell);
    }
    return this.#admittedNames.has(name);
  }

  noteArrival(cell: Cell): void {
    const { name, isAdmitted } = cell.token.work;
    if (isAdmitted) this.#admittedNames?.add(name);
    if (this.#byName) join(this.#byName, name, cell);
    if (this.#isClearable(cell)) join(this.#clearable, nameInTrace(cell.token.work), cell);
  }

  noteDeparture(cell: Cell): void {
    if (this.#byName) leave(this.#byName, cell.token.work.name, cell);
    if (this.#isClearable(cell)) leave(this.#clearable, nameInTrace(cell.token.work), cell);
  }

  #isClearable({ token }: Cell): boolean {
    return this.#clearedTypes.size > 0 && this.#clearedTypes.has(this.board.placeOf(token).workType);
  }

  #known({ token }: Cell): KnownWork {
    return { slot: token.work.slot, name: token.work.name, workType: this.board.placeOf(token).workType };
  }
}
