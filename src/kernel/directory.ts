import { oncePer } from "../common";
import type { Work } from "../events";
import type { Directory, Ids, KnownWork, Net, WorkType } from "../model";
import type { Board, TrackedWork } from "./board";
import type { RowLog } from "./ledger/row-log";

const clearedTypes = oncePer(({ stations }: Net): ReadonlySet<WorkType> => {
  const cleared = stations.flatMap(({ cleanUps }) => [...cleanUps.values()].flat());
  return new Set(cleared.map(({ workType }) => workType));
});

function nameInTrace({ name, traceId }: Work): string {
  return `${name.length} ${name}${traceId}`;
}

function join(index: Map<string, Set<TrackedWork>>, key: string, tracked: TrackedWork): void {
  index.set(key, (index.get(key) ?? new Set<TrackedWork>()).add(tracked));
}

function leave(index: Map<string, Set<TrackedWork>>, key: string, tracked: TrackedWork): void {
  const members = index.get(key);
  if (members?.delete(tracked) && members.size === 0) index.delete(key);
}

/** Finds Work by id and by name. Most runs never ask by name, so those indexes are built at the first question. */
export class BoardDirectory implements Directory {
  #byName: Map<string, Set<TrackedWork>> | undefined;
  #admittedNames: Set<string> | undefined;
  /** The types that some clean-up clears, and their Work by name and trace. */
  readonly #clearedTypes: ReadonlySet<WorkType>;
  readonly #clearable = new Map<string, Set<TrackedWork>>();

  constructor(
    net: Net,
    private readonly board: Board,
    private readonly facts: RowLog["facts"],
    private readonly ids: Ids,
  ) {
    this.#clearedTypes = clearedTypes(net);
  }

  /** The Work of this name and trace that a clean-up may concern. */
  clearable(work: Work): TrackedWork[] {
    return [...(this.#clearable.get(nameInTrace(work)) ?? [])];
  }

  workWithId(workId: string): TrackedWork | undefined {
    const tracked = this.board.workAt(this.facts.namedIds.get(workId) ?? this.ids.numberIn("work", workId) ?? Infinity);
    return tracked?.token.work.workId === workId ? tracked : undefined;
  }

  withId(workId: string): KnownWork | undefined {
    const tracked = this.workWithId(workId);
    return tracked && this.#known(tracked);
  }

  /** An id stays taken after its Work has left, and so does every id that the run may yet make. */
  isIdTaken(workId: string): boolean {
    return this.facts.namedIds.get(workId) !== undefined || this.ids.numberIn("work", workId) !== undefined;
  }

  named(name: string): readonly KnownWork[] {
    if (!this.#byName) {
      this.#byName = new Map();
      for (const tracked of this.board.works()) this.noteArrival(tracked);
    }
    return [...(this.#byName.get(name) ?? [])].map((tracked) => this.#known(tracked));
  }

  /** Whether a request has ever brought Work of this name. */
  wasAdmitted(name: string): boolean {
    if (!this.#admittedNames) {
      this.#admittedNames = new Set(this.facts.retiredNames.keys());
      for (const tracked of this.board.works()) this.noteArrival(tracked);
    }
    return this.#admittedNames.has(name);
  }

  noteArrival(tracked: TrackedWork): void {
    const { name, isAdmitted } = tracked.token.work;
    if (isAdmitted) this.#admittedNames?.add(name);
    if (this.#byName) join(this.#byName, name, tracked);
    if (this.#isClearable(tracked)) join(this.#clearable, nameInTrace(tracked.token.work), tracked);
  }

  noteDeparture(tracked: TrackedWork): void {
    if (this.#byName) leave(this.#byName, tracked.token.work.name, tracked);
    if (this.#isClearable(tracked)) leave(this.#clearable, nameInTrace(tracked.token.work), tracked);
  }

  #isClearable({ token }: TrackedWork): boolean {
    return this.#clearedTypes.size > 0 && this.#clearedTypes.has(this.board.placeOf(token).workType);
  }

  #known({ token }: TrackedWork): KnownWork {
    return { slot: token.work.slot, name: token.work.name, workType: this.board.placeOf(token).workType };
  }
}
