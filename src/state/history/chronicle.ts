import { MetricsFold } from "../../../operators";
import { at, countAtMost, getOrAdd, type Mutable, type RowWrites, VersionedTables } from "../../common";
import {
  ChangeReader,
  carriesFactory,
  type FactoryEvent,
  inTodaysSpelling,
  isPutBack,
  type ReadChange,
  type ReadDispatch,
  readEchoedFactory,
} from "../../events";
import type { BoardWork, RunningDispatch } from "../../kernel";
import { type FactoryDefinition, placeId } from "../../model";
import { enteredWork, type Maker, UNKNOWN_STATE, visitsAfter } from "./event-works";
import type { Origin } from "./origin";
import { StepSeries } from "./series";
import type { Span, WorkMove } from "./types";

export const DISPATCHES = 0;

/** What a dispatch's response will say, for a source that holds it already. */
export type EndOf = (dispatchId: string) => { readonly atMs: number; readonly cost: number | undefined } | undefined;

/** What there is to count. It is replaced whole when the events name more. */
interface Layout {
  readonly places: ReadonlySet<string>;
  readonly capacities: ReadonlyMap<string, number>;
}

/** The board after one Step. */
export interface Frame {
  readonly layout: Layout;
  /** Of the running dispatches. */
  readonly tables: VersionedTables;
}

interface Running {
  readonly number: number;
  readonly span: Mutable<Span>;
  readonly view: RunningDispatch;
}

const { freeze } = Object;
const NO_END = { endMs: undefined, outcome: undefined, error: undefined, response: undefined };
const newSeries = (): StepSeries => new StepSeries();

function errorIn({ outcome, error, failureDetail }: NonNullable<Span["response"]>): string | undefined {
  return (
    error || failureDetail?.message || (outcome === "FAILED" ? "The dispatch failed, and gave no error." : undefined)
  );
}

/** Folds a run's events, once, into the board after each Step and all that a view wants of the past. */
export class Chronicle {
  readonly frames: Frame[] = [];
  readonly spans: Span[] = [];
  readonly spansById = new Map<string, Span>();
  readonly errors: Span[] = [];
  readonly works = new Map<string, (WorkMove & { readonly frame: number })[]>();
  readonly places = new Map<string, StepSeries>();
  readonly pools = new Map<string, StepSeries>();
  readonly finished = { terminal: newSeries(), failed: newSeries() };
  readonly metrics: MetricsFold;

  readonly #reader = new ChangeReader();
  readonly #running = new Map<string | undefined, Running>();
  /** By id: the visits of time Work that a failure has put back, which the Work that it makes inherits. */
  readonly #retried = new Map<string, BoardWork["visits"]>();
  readonly #writes: RowWrites = [];
  #tables = new VersionedTables([], undefined);
  #layout: Layout = { places: new Set(), capacities: new Map() };
  #workers = new Map<string, string | undefined>();
  /** Only while an origin is read. */
  #given: ReadonlyMap<string, BoardWork> | undefined;

  constructor(
    factory: FactoryDefinition | undefined,
    private readonly endOf?: EndOf,
  ) {
    this.metrics = new MetricsFold(this.#reader.outline);
    const changes = this.#reader.assume(factory);
    this.metrics.add(changes, 0, 0);
    if (changes.length > 0) this.#open(factory);
  }

  add(events: readonly FactoryEvent[]): void {
    for (const given of events) {
      const event = inTodaysSpelling(given);
      const changes = this.#reader.read(event);
      this.metrics.add(changes, this.#reader.elapsedMs, 1);
      this.#take(changes, event);
    }
    if (this.#writes.length > 0) this.#tables = new VersionedTables(this.#writes.splice(0), this.#tables);
    this.frames.push({ layout: this.#layout, tables: this.#tables });
  }

  /** Frame 0. An origin's events place its Work, but do not tell of its past. */
  begin(origin: Origin | undefined): void {
    this.#given = new Map(origin?.works.map(({ dispatchId: _, ...work }) => [work.workId, freeze(work)]));
    this.add(origin?.events ?? []);
    this.#given = undefined;
  }

  workAt(workId: string, frame: number): BoardWork | undefined {
    const moves = this.works.get(workId) ?? [];
    return moves[countAtMost(moves, (move) => move.frame, frame) - 1]?.after;
  }

  #take(changes: readonly ReadChange[], event: FactoryEvent): void {
    if (event.type === "HUMAN_APPROVAL_REQUESTED") this.#ask(event);
    let span: Span | undefined;
    let maker: Maker | undefined;
    for (const change of changes) {
      // A response's Work moves before its dispatch has `ended`.
      if (change.type === "ended") [span, maker] = this.#end(change.dispatch, change.response);
    }
    const cause = event.type === "WORK_STATE_CHANGE" ? event.payload : undefined;
    for (const change of changes) {
      if (change.type === "entered") {
        const { workId } = change.token.work;
        const before = this.#work(workId);
        const after = this.#given?.get(workId) ?? enteredWork(this.#reader.outline, change.token, event, before, maker);
        this.#move(before, after, span, cause);
      } else if (change.type === "left") this.#move(this.#work(change.token.work.workId), undefined, span, cause);
      else if (change.type === "started" && change.dispatch.number !== undefined) {
        this.#start(change.dispatch, change.dispatch.number);
      } else if (change.type === "ended") [span, maker] = [undefined, undefined];
      else if (change.type === "interrupted") this.#release(change.dispatch);
      else if (change.type === "opened" && carriesFactory(event.type) && "factory" in event.payload) {
        this.#open(event.payload.factory);
      }
    }
  }

  #open(echo: unknown): void {
    const { pools } = this.#reader.outline;
    const factory = readEchoedFactory(echo);
    this.#workers = new Map(factory?.workstations?.map(({ name, worker }) => [name, worker]));
    this.#layout = {
      places: new Set(factory?.workTypes?.flatMap((type) => type.states.map(({ name }) => placeId(type.name, name)))),
      capacities: new Map(pools.map(({ name, capacity }) => [name, capacity])),
    };
    for (const { name } of pools) getOrAdd(this.pools, name, newSeries);
  }

  #work(workId: string): BoardWork | undefined {
    return this.works.get(workId)?.at(-1)?.after;
  }

  #newSpan({ dispatchId, station, workIds, startedMs }: ReadDispatch): Mutable<Span> {
    const { name: workstation } = at(this.#reader.outline.stations, station);
    const span = { dispatchId, workstation, workIds, startMs: startedMs, ...NO_END };
    this.spans.push(span);
    if (dispatchId !== undefined) this.spansById.set(dispatchId, span);
    return span;
  }

  #start(dispatch: ReadDispatch, number: number): void {
    const { dispatchId = "", workIds, startedMs: startedElapsedMs } = dispatch;
    const span = this.#newSpan(dispatch);
    const { workstation } = span;
    const view: Mutable<RunningDispatch> = { dispatchId, workstation, workIds: freeze(workIds), startedElapsedMs };
    const [worker, end] = [this.#workers.get(workstation), this.endOf?.(dispatchId)];
    if (worker) view.worker = worker;
    if (end) view.dueElapsedMs = end.atMs;
    if (end?.cost !== undefined) view.cost = end.cost;
    this.#running.set(dispatchId, { number, span, view });
    this.#writes.push(DISPATCHES, number, freeze(view));
    this.#claim(dispatch, 1);
    for (const { work } of dispatch.inputs) {
      const before = this.#work(work.workId);
      if (before) this.#move(before, freeze({ ...before, dispatchId }), span, undefined);
    }
  }

  #ask({ context, payload: { approvalId } }: FactoryEvent<"HUMAN_APPROVAL_REQUESTED">): void {
    const running = this.#running.get(context.dispatchId);
    if (!running) return;
    // Events do not tell whether it was due when it ended, or a host decided it.
    const { dueElapsedMs: _, ...view } = running.view;
    this.#writes.push(DISPATCHES, running.number, freeze({ ...view, approvalId }));
  }

  /** Gives its span, unless it was not seen to start. With no response to follow, it counts as canceled. */
  #release(dispatch: ReadDispatch): Mutable<Span> | undefined {
    const running = this.#running.get(dispatch.dispatchId);
    if (!running) return undefined;
    this.#running.delete(dispatch.dispatchId);
    this.#writes.push(DISPATCHES, running.number, undefined);
    this.#claim(dispatch, -1);
    return Object.assign(running.span, { endMs: this.#reader.elapsedMs, outcome: "CANCELED" } as const);
  }

  #end(dispatch: ReadDispatch, { context, payload }: FactoryEvent<"DISPATCH_RESPONSE">): [Span, Maker] {
    const span = this.#release(dispatch) ?? this.#newSpan(dispatch);
    span.endMs = this.#reader.elapsedMs;
    span.outcome = payload.outcome;
    span.error = errorIn(payload);
    span.response = payload;
    if (span.error !== undefined) this.errors.push(span);
    const inputs = dispatch.inputs.flatMap(({ work }) => this.#work(work.workId) ?? []);
    const workId = context.workIds?.[0];
    if (inputs[0] || workId === undefined)
      return [span, { lead: inputs[0], visits: visitsAfter(inputs, span.workstation) }];
    const visits = visitsAfter([{ workId, visits: this.#retried.get(workId) ?? {} }], span.workstation);
    if (isPutBack(payload)) this.#retried.set(workId, visits);
    else this.#retried.delete(workId);
    return [span, { lead: { workId, rootWorkId: workId }, visits }];
  }

  #claim({ station }: ReadDispatch, sign: number): void {
    for (const { pool, units } of at(this.#reader.outline.stations, station).claims) {
      const { capacities } = this.#layout;
      // A stream may have shown no Factory, or only the authored one.
      if (sign > 0 && capacities.get(pool.name) !== pool.capacity) {
        this.#layout = { ...this.#layout, capacities: new Map(capacities).set(pool.name, pool.capacity) };
      }
      this.#note(getOrAdd(this.pools, pool.name, newSeries), sign * units);
    }
  }

  #move(before: WorkMove["before"], after: WorkMove["after"], span: Span | undefined, cause: WorkMove["cause"]): void {
    const workId = (after ?? before)?.workId;
    if (workId === undefined) return;
    getOrAdd(this.works, workId, () => []).push({
      frame: this.frames.length,
      atMs: this.#reader.elapsedMs,
      before,
      after,
      span,
      cause,
    });
    this.#count(before, -1);
    this.#count(after, 1);
  }

  #count(work: BoardWork | undefined, amount: number): void {
    if (!work || work.dispatchId !== undefined) return;
    const place = placeId(work.workType, work.state);
    if (!this.#layout.places.has(place)) {
      if (work.state === UNKNOWN_STATE) return;
      this.#layout = { ...this.#layout, places: new Set(this.#layout.places).add(place) };
    }
    this.#note(getOrAdd(this.places, place, newSeries), amount);
    if (work.stateType === "TERMINAL") this.#note(this.finished.terminal, amount);
    if (work.stateType === "FAILED") this.#note(this.finished.failed, amount);
  }

  #note(series: StepSeries, amount: number): void {
    series.add(amount, this.frames.length, this.#reader.elapsedMs);
  }
}
