import { at, known, Queue } from "../common";
import { type Model, type Station, VisitCounter } from "../model";
import { Binder } from "./binding/binder";
import { Board, type Cell } from "./board";
import { BoardDirectory } from "./directory";
import { EventWriter } from "./event-writer";
import { Families } from "./families";
import { Gates } from "./gates";
import { Journal } from "./ledger/journal";
import { copyHead, type Dispatch, type Head, NO_PLACE, type StoredState, type Token } from "./ledger/rows";
import { HOLDS } from "./ledger/tables";
import { RuleBook } from "./rule-book";
import { Timetable } from "./timetable";

export interface Running {
  readonly dispatch: Dispatch;
  isLive: boolean;
}

export const FIRST_HEAD: Readonly<Head> = {
  nowMs: 0,
  ticks: 0,
  events: 0,
  slots: 0,
  entries: 0,
  requests: 0,
  dispatches: 0,
  completedDispatches: 0,
  templateNumber: 0,
  hostSubmissions: 0,
  submittedWork: 0,
  stillSteps: 0,
  isClosed: false,
};

/** Dispatches that are due together end in the order in which their first inputs entered their places. */
function byDueTime({ dispatch: a }: Running, { dispatch: b }: Running): number {
  return (a.dueMs as number) - (b.dueMs as number) || (a.inputs[0] as Token).entry - (b.inputs[0] as Token).entry;
}

/** A run's private, mutable state: the board and its indexes. Nobody outside the kernel reads it. */
export class World {
  readonly head: Head;
  readonly journal: Journal;
  readonly board: Board;
  readonly directory: BoardDirectory;
  readonly families: Families;
  readonly rules: RuleBook;
  readonly binder: Binder;
  readonly gates: Gates;
  readonly timetable: Timetable;
  readonly events: EventWriter;
  readonly visitCounter: VisitCounter;
  readonly due = new Queue<Running>(byDueTime);
  /** By dispatch number. */
  readonly approvals = new Map<number, Running>();
  /** Tags that the runtime writes are kept only if a guard can see them. */
  readonly keepsRuntimeTags: boolean;
  /** The stations whose controllers run timers. */
  readonly timerStations: readonly Station[];
  /** By station: the tick of its last start, to name the stations of an endless loop. */
  readonly lastStartTicks: number[];

  constructor(
    readonly model: Model,
    stored: StoredState | undefined,
    /** Throws if the board may not grow by so many Work. */
    readonly checkRoom: (workCount: number) => void = () => {},
  ) {
    const { net, script, ids } = model;
    this.head = copyHead(stored?.head ?? FIRST_HEAD);
    this.journal = new Journal(stored?.facts);
    const { facts } = this.journal;
    this.board = new Board(net, this.journal);
    this.directory = new BoardDirectory(net, this.board, facts, ids);
    this.families = new Families(net, this.board, facts);
    this.rules = new RuleBook(script, facts.cursors);
    this.binder = new Binder(net, this.families, (station) => this.rules.demandAt(station, "outcome"));
    this.gates = new Gates(net, this.journal);
    this.timetable = new Timetable(facts.sources);
    this.events = new EventWriter(model, this.head);
    this.visitCounter = new VisitCounter(net.stations.length);
    this.keepsRuntimeTags = net.stations.some(({ constraints }) =>
      constraints.some(({ reads }) => reads === "runtime-tags"),
    );
    this.timerStations = net.stations.filter(
      ({ schedule }) => schedule?.kind === "controller" && schedule.interval && script.untilMs !== undefined,
    );
    this.lastStartTicks = net.stations.map(() => -1);
    for (const token of stored?.works ?? []) this.addWork(token);
    for (const token of stored?.works ?? []) this.linkDependencies(token);
    for (const dispatch of stored?.dispatches ?? []) this.beginDispatch(dispatch);
  }

  station(index: number): Station {
    return known(this.model.net.stations[index]);
  }

  addWork(token: Token): Cell {
    const cell = this.board.add(token);
    this.directory.noteArrival(cell);
    return cell;
  }

  removeWork(cell: Cell): void {
    this.board.remove(cell);
    this.directory.noteDeparture(cell);
  }

  /** Makes the Work that `token` depends on known to the dependency operators. */
  linkDependencies({ work }: Token): void {
    for (const { id } of work.dependsOn ?? []) {
      const target = this.board.cell(id);
      if (!target || target.isLinked) continue;
      target.isLinked = true;
      this.board.touch(target);
    }
  }

  beginDispatch(dispatch: Dispatch): Running {
    const station = this.station(dispatch.station);
    for (const token of dispatch.inputs) {
      if (token.place === NO_PLACE) this.journal.write(HOLDS, token.work.slot, dispatch);
      else this.board.hold(this.board.cellOf(token), dispatch);
    }
    this.gates.claim(station, 1);
    const running = { dispatch, isLive: true };
    if (dispatch.dueMs !== undefined) this.due.push(running);
    if (station.kind === "approval") this.approvals.set(dispatch.number, running);
    return running;
  }

  /** The inputs stay held until they are routed. */
  endDispatch(running: Running): void {
    const { dispatch } = running;
    const station = this.station(dispatch.station);
    running.isLive = false;
    if (dispatch.dueMs !== undefined) this.due.noteRemoval();
    if (station.kind === "approval") this.approvals.delete(dispatch.number);
    if (station.schedule) this.journal.write(HOLDS, at(dispatch.inputs, station.inputs.length).work.slot, undefined);
    this.gates.claim(station, -1);
    this.head.completedDispatches += 1;
  }
}
