import type { Policy } from "../../schedulers";
import { at, known, Queue } from "../common";
import { NO_PLACE, type Token, type Usage } from "../events";
import { type Model, type Station, VisitCounter } from "../model";
import { Backlog } from "./backlog";
import { Binder } from "./binding/binder";
import { Board, type TrackedWork } from "./board";
import { ChangeLog } from "./change-log";
import { BoardDirectory } from "./directory";
import { Families } from "./families";
import { Gates } from "./gates";
import { RowLog } from "./ledger/row-log";
import { type Counters, type Dispatch, FACT_TABLES, FIRST_COUNTERS, HOLDS, type RunState } from "./ledger/rows";
import { type Limits, LimitWatch } from "./limits";
import { RuleBook } from "./rule-book";
import { isTimerStation, Timetable } from "./timetable";

export interface Running {
  readonly dispatch: Dispatch;
  isLive: boolean;
}

export interface WorldOptions {
  readonly limits?: Limits | undefined;
  /** False saves the cost of a ledger, where only changes and `state()` will be read, and no snapshot or checkpoint. */
  readonly keepsRows?: boolean | undefined;
  /** With one, every dispatch stays open, like a pending approval, until its `answer`. It says what each uses of a quota. */
  readonly host?: { usageOf(dispatch: Dispatch): Usage } | undefined;
}

/** Dispatches that are due together end in the order in which their first inputs entered their places. */
function byDueTime({ dispatch: a }: Running, { dispatch: b }: Running): number {
  return (a.dueMs as number) - (b.dueMs as number) || (a.inputs[0] as Token).entry - (b.inputs[0] as Token).entry;
}

/** A run's private, mutable state: the board and its indexes. Nobody outside the kernel reads it. */
export class World {
  readonly counters: Counters;
  readonly rows: RowLog;
  readonly board: Board;
  readonly directory: BoardDirectory;
  readonly families: Families;
  readonly rules: RuleBook;
  readonly binder: Binder;
  readonly gates: Gates;
  readonly timetable: Timetable;
  /** Only if the run is to end with it. */
  readonly backlog: Backlog | undefined;
  readonly facts: RowLog["facts"];
  readonly changes: ChangeLog;
  readonly watch: LimitWatch;
  readonly visitCounter: VisitCounter;
  readonly due = new Queue<Running>(byDueTime);
  /** By dispatch number. */
  readonly approvals = new Map<number, Running>();
  /** Tags that the runtime writes are kept only if a guard can see them. */
  readonly keepsRuntimeTags: boolean;
  /** The stations whose controllers run timers. */
  readonly timerStations: readonly Station[];
  /** When a pass could next start something, as of the last commit. */
  nextPassMs = Infinity;
  /** The world in which the run goes on, once a command has changed the Factory. */
  successor: World | undefined = undefined;

  constructor(
    readonly model: Model,
    stored: RunState | undefined,
    readonly policy: Policy,
    readonly options: WorldOptions = {},
  ) {
    const { net, ids } = model;
    const { limits = {}, keepsRows = true } = options;
    this.counters = { ...FIRST_COUNTERS, ...stored?.counters };
    this.rows = new RowLog(stored?.facts, keepsRows);
    const { facts } = this.rows;
    this.facts = facts;
    this.changes = new ChangeLog(model, this.counters);
    this.watch = new LimitWatch(limits, model, this.counters);
    this.board = new Board(net, this.rows, this.changes);
    this.directory = new BoardDirectory(net, this.board, facts, ids);
    this.families = new Families(net, this.board, facts);
    this.rules = new RuleBook(model, facts.cursors);
    this.binder = new Binder(
      net,
      this.families,
      (station) => this.rules.demandAt(station, "outcome"),
      policy,
      () => this.board.works(),
    );
    this.gates = new Gates(model, this.rows);
    this.timetable = new Timetable(facts.sources);
    this.backlog = model.scenario.endWhen && new Backlog(model, this.board, this.timetable);
    this.visitCounter = new VisitCounter();
    this.keepsRuntimeTags = net.stations.some(({ constraints }) =>
      constraints.some(({ reads }) => reads === "runtime-tags"),
    );
    this.timerStations = net.stations.filter((station) => isTimerStation(model, station));
    for (const token of stored?.works ?? []) this.addWork(token);
    for (const token of stored?.works ?? []) this.linkDependencies(token);
    for (const dispatch of stored?.dispatches ?? []) this.beginDispatch(dispatch);
  }

  /** The rows as they stand. Between two batches, they are those of the last commit. */
  state(): RunState {
    const works = this.board.works();
    const held = [...this.due.sorted(), ...this.approvals.values()].map(({ dispatch }) => dispatch);
    return {
      counters: { ...this.counters },
      works: works.map(({ token }) => token),
      dispatches: [...new Set(held)].sort((a, b) => a.number - b.number),
      facts: Object.fromEntries(FACT_TABLES.map((name) => [name, this.facts[name].entries()])) as never,
    };
  }

  /** Throws if the board may not grow by so many Work. */
  checkRoom(workCount: number): void {
    this.watch.enforce(this.watch.limits.workItems, this.board.size + workCount);
  }

  station(index: number): Station {
    return known(this.model.net.stations[index]);
  }

  addWork(token: Token): TrackedWork {
    const tracked = this.board.add(token);
    this.directory.noteArrival(tracked);
    return tracked;
  }

  removeWork(tracked: TrackedWork): void {
    this.board.remove(tracked);
    this.directory.noteDeparture(tracked);
  }

  /** Makes the Work that `token` depends on known to the dependency operators. */
  linkDependencies({ work }: Token): void {
    for (const { id } of work.dependsOn ?? []) {
      const target = this.board.workAt(id);
      if (!target || target.isLinked) continue;
      target.isLinked = true;
      this.board.touch(target);
    }
  }

  beginDispatch(dispatch: Dispatch): Running {
    const station = this.model.stationFor(dispatch);
    for (const token of dispatch.inputs) {
      if (token.place === NO_PLACE) this.rows.write(HOLDS, token.work.slot, dispatch);
      else this.board.hold(this.board.workOf(token), dispatch);
    }
    this.gates.claim(station, 1);
    const running = { dispatch, isLive: true };
    if (dispatch.dueMs !== undefined) this.due.push(running);
    if (station.kind === "approval" || this.options.host) this.approvals.set(dispatch.number, running);
    return running;
  }

  /** The inputs stay held until they are routed. */
  endDispatch(running: Running): void {
    const { dispatch } = running;
    const station = this.model.stationFor(dispatch);
    running.isLive = false;
    if (dispatch.dueMs !== undefined) this.due.noteRemoval();
    if (station.kind === "approval" || this.options.host) this.approvals.delete(dispatch.number);
    if (station.schedule) this.rows.write(HOLDS, at(dispatch.inputs, station.inputs.length).work.slot, undefined);
    this.gates.claim(station, -1);
    this.counters.completedDispatches += 1;
  }
}
