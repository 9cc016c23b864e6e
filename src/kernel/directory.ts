import type { Directory, KnownWork } from "../scenario/batch";
import type { Board, Cell } from "./board";
import type { Ids } from "./ids";
import type { Journal } from "./ledger/journal";

/** Finds Work by id and by name. Most runs never ask by name, so those indexes are built at the first question. */
export class BoardDirectory implements Directory {
  #byName: Map<string, Set<Cell>> | undefined;
  #admittedNames: Set<string> | undefined;

  constructor(
    private readonly board: Board,
    private readonly facts: Journal["facts"],
    private readonly ids: Ids,
  ) {}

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
    this.#byName?.set(name, (this.#byName.get(name) ?? new Set<Cell>()).add(cell));
  }

  noteDeparture(cell: Cell): void {
    const namesakes = this.#byName?.get(cell.token.work.name);
    if (namesakes?.delete(cell) && namesakes.size === 0) this.#byName?.delete(cell.token.work.name);
  }

  #known({ token }: Cell): KnownWork {
    return { slot: token.work.slot, name: token.work.name, workType: this.board.placeOf(token).workType };
  }
}
