import { at, LATEST_TIME_MS } from "../../../common";
import type { Change, Firing, Token } from "../../../events";
import { FactoryEmulatorExecutionPausedError, type Order, openRun, type RunState } from "../../../kernel";
import { type Model, type Place, type ScenarioV2, type Station, scheduledName } from "../../../model";
import type { Flow } from "../flow";
import { firingsOverlap, gainsByWaiting, isSource, MOST_FIRINGS_AT_ONCE } from "./contact";
import { itemsIn, requestsOf } from "./given-work";
import { type Dispatch, type Outcome, Outcomes } from "./outcomes";
import type { Setup } from "./setups";
import type { Reductions, State } from "./state";
import { StateKeys } from "./state-key";

type Source = RunState["facts"]["sources"][number][1];

/** What may happen next. An instant is any number of the others, and then `pass`, which starts all that can start. */
export type Move = { readonly label: string } & (
  | { readonly type: "end"; readonly dispatch: Dispatch; readonly outcome: Outcome }
  | { readonly type: "deliver"; readonly queue: number; readonly position: number }
  | { readonly type: "tick"; readonly timer: Source }
  | { readonly type: "lift"; readonly throttle: string }
  | { readonly type: "pass"; readonly firings: readonly Station[]; readonly haveWaited?: boolean }
);

export interface Step {
  readonly move: Move;
  readonly next: State;
  readonly changes: readonly Change[];
  readonly hasUnroutable: boolean;
}

/** After so many passes in one instant the board is kept as a state, so that an endless loop of moves shows as a cycle. */
const PASSES_AT_ONCE = 64;
/** Past so much more Work than was sent in, Work is piling up without end. */
const MOST_MORE_WORK = 60;
const FAR_OFF = "1d";

/** The states of one setup, and the kernel's steps between them. */
export class StateSpace {
  readonly model: Model;
  readonly keys: StateKeys;
  readonly outcomes: Outcomes;
  readonly start: Step;
  /** Counted in work done, never in time, so that the result is the same on any machine. */
  effort = 0;
  /** How many steps were left out, as they led to too much Work. */
  overflows = 0;
  /** The same rules' selectors with no outcomes, and each request as an arrival that is never due. */
  private readonly searched: Model;
  private readonly scheduled: readonly Station[];
  private readonly gainByWaiting: ReadonlySet<Station>;
  private readonly mostWork: number;
  private readonly sourcesByTrace = new Map<string, number>();

  constructor(
    readonly setup: Setup,
    readonly flow: Flow,
    reductions: Reductions,
    private readonly onChanges: (changes: readonly Change[]) => void,
  ) {
    const { rules = [], unmatched, ...settings } = setup.scenario;
    this.model = flow.model.under(setup.scenario);
    this.outcomes = new Outcomes(this.model, setup.mostCopies, flow);
    const { stations } = flow.net;
    this.searched = flow.model.under({
      ...settings,
      ...(stations.some(({ schedule }) => schedule?.kind === "controller") &&
        flow.model.accepts({ ...settings, until: "forever" }) && { until: "forever" }),
      ...(this.outcomes.areByRule && {
        rules: rules.map(({ selector }) => ({ ...(selector && { selector }), outcomes: [{}] })),
      }),
      ...initially(setup.first),
      arrivals: setup.queues.flat(2).map((submit) => ({ at: FAR_OFF, submit })),
    });
    this.keys = new StateKeys(setup, this.model, this.searched, flow, reductions);
    this.scheduled = stations.filter((one) =>
      isSource(one) ? setup.sources.includes(one) : one.schedule?.kind === "time",
    );
    this.gainByWaiting = new Set(this.scheduled.filter((one) => gainsByWaiting(one, flow)));
    this.mostWork = requestsOf(setup).flatMap(itemsIn).length + MOST_MORE_WORK;
    const run = openRun(this.searched, { keepsRows: false });
    const { changes } = run.take({ type: "start", atMs: 0 });
    const next: State = {
      board: this.boardOf(run.state()),
      phase: setup.first.length > 0 ? "changing" : "resting",
      endedEntry: -1,
      delivered: setup.queues.map(() => 0),
      uses: {},
    };
    this.start = { move: { type: "pass", label: "", firings: [] }, next, changes, hasUnroutable: false };
  }

  /** All but the passes. */
  movesOf({ board, phase, endedEntry, delivered, uses }: State): Move[] {
    const moves: Move[] = [];
    if (phase === "busy") return moves;
    for (const dispatch of board.dispatches) {
      const { station, inputs } = dispatch;
      const lead = at(inputs, 0);
      if (phase === "changing" && endedEntry > (this.keys.competes(lead) ? lead.entry : Number.MAX_VALUE)) continue;
      for (const [index, outcome] of this.outcomes.of(dispatch, board.dispatches, uses).entries())
        moves.push({ type: "end", label: `end ${station} ${index}`, dispatch, outcome });
    }
    for (const [queue, position] of delivered.entries()) {
      if (position < at(this.setup.queues, queue).length)
        moves.push({ type: "deliver", label: `deliver ${queue}`, queue, position });
    }
    for (const [, timer] of board.facts.sources) {
      if (timer.timer && this.mayTick(timer, board)) moves.push({ type: "tick", label: `tick ${timer.index}`, timer });
    }
    for (const [throttle] of board.facts.pauses) moves.push({ type: "lift", label: `lift ${throttle}`, throttle });
    return moves;
  }

  /** The ways to close an instant. No firing is kept: each comes just as it is used, as new or as older than all Work. */
  passesOf(state: State): Step[] {
    const steps: Step[] = [];
    const lists = new Map<string, readonly Station[]>([["pass", []]]);
    for (const [label, firings] of lists) {
      const isIdle = firings.length === 0 && state.phase === "resting";
      const move = { type: "pass", label, firings } as const;
      const older = firings.some((station) => this.gainByWaiting.has(station))
        ? [{ ...move, label: `${label} waited`, haveWaited: true }]
        : [];
      const taken = isIdle ? [] : [move, ...older].flatMap((one) => this.take(state, one) ?? []);
      if (taken.length === 0 && !isIdle) continue;
      steps.push(...taken);
      for (const station of state.phase === "busy" ? [] : this.scheduled) {
        const more = [...firings, station].sort((a, b) => a.index - b.index);
        if (this.mayFire(station, more, state, isIdle)) lists.set(`pass ${more.map(({ index }) => index)}`, more);
      }
    }
    return steps;
  }

  stepsOf(state: State, isWanted: (move: Move) => boolean = () => true): Step[] {
    const moves = this.movesOf(state).filter(isWanted);
    return [...this.passesOf(state), ...moves.flatMap((move) => this.take(state, move) ?? [])];
  }

  /** Whether Work can count on a move to finish: neither on a failure, nor on Work that may never be sent in. */
  isHopeful(move: Move): boolean {
    return move.type === "end" ? !move.outcome.isFailure : move.type !== "deliver" || this.setup.workIs !== "made up";
  }

  /** Undefined if a firing went unused, or Work piled up. */
  take(state: State, move: Move): Step | undefined {
    const { board, phase } = state;
    const atMs = board.counters.nowMs + Number(phase === "resting");
    this.effort += 1 + board.works.length / 6 + this.flow.net.stations.length / 50;
    const pauses = board.facts.pauses.filter(([throttle]) => move.type !== "lift" || throttle !== move.throttle);
    const from = move.type === "lift" ? { ...board, facts: { ...board.facts, pauses } } : board;
    let run = openRun(this.searched, { from, keepsRows: false });
    const changes: Change[] = [];
    let isBusy = false;
    try {
      for (const order of this.ordersFor(move, board, atMs))
        for (const change of run.take(order).changes) changes.push(change);
      if (move.type === "pass" && move.haveWaited)
        run = openRun(this.searched, { from: this.withOldFirings(run.state()), keepsRows: false });
      for (let passes = 1; move.type === "pass"; passes++) {
        const made = run.take({ type: "pass", atMs }).changes;
        for (const change of made) changes.push(change);
        if (made.length === 0 || run.nextStepMs > atMs) break;
        this.effort += 0.2;
        isBusy = passes === PASSES_AT_ONCE;
        if (isBusy || changes.length > 1_000 * this.mostWork) break;
      }
    } catch (error) {
      if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
      this.overflows++;
      return undefined;
    }
    const after = run.state();
    if (move.type === "pass" && !isBusy && after.facts.firings.length > 0) return undefined;
    for (const change of changes)
      if (change.type === "fired") this.sourcesByTrace.set(change.firing.token.work.traceId, change.firing.station);
    const next = { ...this.progress(state, move), board: this.boardOf(after) };
    if (next.board.works.length > this.mostWork || changes.length > 1_000 * this.mostWork) {
      this.overflows++;
      return undefined;
    }
    this.onChanges(changes);
    return {
      move,
      next: isBusy ? { ...next, phase: "busy" } : next,
      changes,
      hasUnroutable: after.facts.unroutable.length > 0,
    };
  }

  station(index: number): Station {
    return at(this.flow.net.stations, index);
  }

  placeOf({ place }: Token): Place {
    return at(this.flow.net.places, place);
  }

  private ordersFor(move: Move, { facts }: RunState, atMs: number): Order[] {
    if (move.type === "end")
      return [{ type: "end", atMs, dispatch: move.dispatch.number, outcome: move.outcome.fields }];
    if (move.type === "pass") return move.firings.map(({ index }) => ({ type: "fire", atMs, station: index }));
    if (move.type === "tick") return [{ type: "bring", atMs, source: move.timer }];
    if (move.type === "lift") return [{ type: "wait", atMs }];
    const { queues } = this.setup;
    const queue = at(queues, move.queue);
    const first = [...queues.slice(0, move.queue).flat(2), ...queue.slice(0, move.position).flat()].length;
    return facts.sources
      .filter(
        ([, { kind, index }]) =>
          kind === "arrival" && index >= first && index < first + at(queue, move.position).length,
      )
      .map(([, source]) => ({ type: "bring", atMs, source }));
  }

  private progress({ endedEntry, delivered, uses }: State, move: Move): Omit<State, "board"> {
    if (move.type === "pass") return { phase: "resting", endedEntry: -1, delivered, uses };
    if (move.type !== "end") {
      const after = move.type === "deliver" ? delivered.with(move.queue, move.position + 1) : delivered;
      return { phase: "changing", endedEntry: Infinity, delivered: after, uses };
    }
    const lead = at(move.dispatch.inputs, 0);
    return {
      phase: "changing",
      endedEntry: this.keys.competes(lead) ? lead.entry : endedEntry,
      delivered,
      uses: this.outcomes.usesAfter(move.outcome, move.dispatch, uses),
    };
  }

  /** The clock decides nothing here: a pause lasts until it is lifted, and a schedule fires when it is told to. */
  private boardOf(board: RunState): RunState {
    const { facts } = board;
    return {
      ...board,
      works: this.keys.pruned(board),
      facts: {
        ...facts,
        sources: facts.sources.filter(([, { kind }]) => kind !== "schedule"),
        pauses: facts.pauses.map(([throttle]) => [throttle, LATEST_TIME_MS]),
        firings: [],
        retiredNames: [],
        unroutable: [],
        refusals: [],
      },
    };
  }

  private withOldFirings(board: RunState): RunState {
    const firings = board.facts.firings.map(([key, firing]): [string, Firing] => [
      key,
      this.gainByWaiting.has(this.station(firing.station))
        ? { ...firing, token: { ...firing.token, queuedMs: -1 } }
        : firing,
    ]);
    return { ...board, facts: { ...board.facts, firings } };
  }

  private isOpenWork(token: Token): boolean {
    return !this.placeOf(token).isFinished;
  }

  private mayTick({ index }: Source, { works }: RunState): boolean {
    const { name, schedule } = this.station(index);
    const made = works.filter(
      (token) => schedule && token.work.name === scheduledName(name, schedule) && this.isOpenWork(token),
    );
    return made.length <= this.setup.mostFirings;
  }

  private mayFire(station: Station, firings: readonly Station[], { board }: State, isIdle: boolean): boolean {
    const count = firings.filter((other) => other === station).length;
    if (count > (firingsOverlap(station) ? MOST_FIRINGS_AT_ONCE : 1)) return false;
    if (!isSource(station)) {
      const mayBeFilled = (place: Place): boolean =>
        board.works.some((token) => token.place === place.index) ||
        (!isIdle && (place.type === "FAILED" || this.flow.producersOf(place).some(({ kind }) => kind === "logical")));
      return station.inputs.every(mayBeFilled);
    }
    const open = [
      ...board.works.filter((token) => this.isOpenWork(token)),
      ...board.dispatches.flatMap(({ inputs }) => inputs),
    ];
    const traces = new Set(
      open.map(({ work }) => work.traceId).filter((trace) => this.sourcesByTrace.get(trace) === station.index),
    );
    return traces.size + count <= this.setup.mostFirings;
  }
}

/** Requests as a scenario's first Work. */
export function initially(requests: Setup["first"]): Pick<ScenarioV2, "initialSubmissions"> {
  const isPlain = requests.every((request) => !("works" in request));
  const names = requests.flatMap(itemsIn).map(({ name }) => name);
  const list =
    isPlain && new Set(names).size === names.length
      ? requests.flat()
      : requests.map((one) => ("works" in one ? one : { works: [one].flat() }));
  return requests.length > 0 ? { initialSubmissions: list as ScenarioV2["initialSubmissions"] } : {};
}
