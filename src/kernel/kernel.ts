import type { CascadeMove, Eligibility, WorkChange } from "../../operators";
import { known, mix } from "../common";
import type { FactoryEvent } from "../events";
import type { Model } from "../model";
import type { Cell } from "./board";
import { Commit } from "./ledger/commit";
import { copyHead, type StoredState } from "./ledger/rows";
import type { Changes } from "./ledger/tables";
import { FactoryEmulatorExecutionPausedError, type Limit, type LimitName, type Limits, resolveLimits } from "./limits";
import { admit } from "./rules/admit";
import { applyRequest, type Request, type RequestResult } from "./rules/commands";
import { complete } from "./rules/complete";
import { fail, tripBreaker } from "./rules/fail";
import { nextPassMs, runPass } from "./rules/pass";
import { ORIGINS } from "./rules/requests";
import { fireSource, startSources } from "./rules/sources";
import { noteScheduledWork, stopTimers } from "./rules/timers";
import { World } from "./world";

/** What the kernel is told to do next, and at what virtual time. */
export type Order =
  /** `resume` shows a rebuilt board to the operators, `step` takes the step that is due, `wait` only moves the clock. */
  | { readonly type: "start" | "resume" | "step" | "wait" | "close"; readonly atMs: number }
  | { readonly type: "command"; readonly atMs: number; readonly request: Request; readonly id?: string | undefined };

/** A batch in the making, as it goes through the dependency operators. */
export interface Turn {
  readonly order: Order;
  readonly result: RequestResult | undefined;
  readonly changes: readonly WorkChange<number>[];
  readonly cascaded: readonly CascadeMove<number>[];
  readonly eligibility: readonly Eligibility<number>[];
}

/** A finished batch, on its way to the sink. */
export interface Batch {
  readonly order: Order;
  readonly result: RequestResult | undefined;
  readonly events: readonly FactoryEvent[];
  readonly changes: Changes;
}

export interface Accepted extends Batch {
  readonly commit: Commit;
}

const NO_CHANGES: readonly never[] = [];
const RECENT_TICKS = 200;
const MOST_NAMED = 8;

/**
 * The rules of a run, as the stages of one turn. It is at most one batch ahead of its ledger. After a stage throws it
 * must not be used again: make another from the last commit.
 */
export class Kernel {
  readonly world: World;
  #committed: Commit | undefined;
  #committedMs: number;
  #nextStepMs = Infinity;
  readonly #limits: Readonly<Record<LimitName, Limit>>;

  constructor(model: Model, limits: Limits, stored?: StoredState) {
    this.world = new World(model, stored, (more) =>
      this.#enforce(this.#limits.workItems, this.world.board.size + more),
    );
    this.#committedMs = this.world.head.nowMs;
    this.#limits = resolveLimits(limits, model.script);
  }

  get committed(): Commit | undefined {
    return this.#committed;
  }

  /** When the next step is due, whatever the scenario's `until`; Infinity if nothing more can happen. */
  get nextStepMs(): number {
    return this.#nextStepMs;
  }

  /** Throws if a request of this many Work is too large. */
  checkRequestSize(workCount: number): void {
    this.#enforce(this.#limits.synchronousWorkItems, workCount);
  }

  begin(order: Order): Turn {
    const { head } = this.world;
    const hasMoved = order.atMs > head.nowMs;
    if (hasMoved) {
      head.nowMs = order.atMs;
      head.stillSteps = 0;
    }
    if (order.type === "step" && !hasMoved) head.stillSteps += 1;
    const result = this.#carryOut(order);
    this.#countFailures();
    return { order, result, changes: this.#dependencyChanges(), cascaded: NO_CHANGES, eligibility: NO_CHANGES };
  }

  /** Carries out what the operators judged, and lets the indexes catch up with all that the batch changed. */
  finish({ order, result, cascaded, eligibility }: Turn): Batch {
    const { world } = this;
    const { board, events, journal } = world;
    for (const { id, triggerId } of cascaded) {
      fail(world, known(board.cell(id)), { triggerWorkId: known(board.cell(triggerId)).token.work.workId });
    }
    for (const { id, isEligible } of eligibility) {
      const cell = known(board.cell(id));
      cell.isEligible = isEligible;
      board.touch(cell);
    }
    this.#recountFamilies();
    this.#reoffer();
    board.settle();
    const batch = { order, result, events: events.take(), changes: journal.take() };
    this.#checkLimits(batch);
    return batch;
  }

  commit({ order, result, events, changes }: Batch): Accepted {
    const { world } = this;
    const commit = new Commit(copyHead(world.head), changes, this.#committed);
    this.#committed = commit;
    this.#committedMs = world.head.nowMs;
    this.#nextStepMs = Math.min(
      world.due.peek()?.dispatch.dueMs ?? Infinity,
      world.timetable.next()?.dueMs ?? Infinity,
      nextPassMs(world),
    );
    return { order, result, events, changes, commit };
  }

  #carryOut(order: Order): RequestResult | undefined {
    const { world } = this;
    if (order.type === "step") this.#step();
    else if (order.type === "start") this.#start();
    else if (order.type === "close") {
      world.events.completed();
      world.head.isClosed = true;
    } else if (order.type === "command") {
      const eventsBefore = world.head.events;
      const result = applyRequest(world, order.request);
      if (world.head.events > eventsBefore) world.head.stillSteps = 0;
      return result;
    }
    return undefined;
  }

  #start(): void {
    const { world } = this;
    const { initialBatches } = world.model;
    world.head.submittedWork = initialBatches.reduce((sum, { items }) => sum + items.length, 0);
    this.checkRequestSize(world.head.submittedWork);
    world.events.started();
    for (const [index, plan] of initialBatches.entries()) admit(world, plan, { origin: mix(ORIGINS.initial, index) });
    startSources(world);
  }

  /** At one instant: completions, then arrivals and schedules, then passes. What takes no time ends after those. */
  #step(): void {
    const { world } = this;
    const { nowMs } = world.head;
    const first = world.due.peek()?.dispatch;
    const source = world.timetable.next();
    if (first?.dueMs === nowMs && first.startedMs < nowMs) this.#completeAllDue();
    else if (source?.dueMs === nowMs) fireSource(world, source);
    else if (nextPassMs(world) === nowMs) runPass(world);
    else this.#completeAllDue();
  }

  #completeAllDue(): void {
    const { world } = this;
    for (let running = world.due.peek(); running?.dispatch.dueMs === world.head.nowMs; running = world.due.peek()) {
      complete(world, running);
      // Checked as it goes: one batch of emitted Work could otherwise fill the memory.
      this.#enforce(this.#limits.workItems, world.board.size);
    }
  }

  #countFailures(): void {
    // Both may touch further cells, which this loop then reaches.
    for (const cell of this.world.board.touched) {
      tripBreaker(this.world, cell);
      noteScheduledWork(this.world, cell);
    }
  }

  #recountFamilies(): void {
    // It touches parents, which this loop then reaches.
    for (const cell of this.world.board.touched) this.world.families.recount(cell);
  }

  #reoffer(): void {
    for (const cell of this.world.board.touched) {
      this.world.binder.reoffer(cell);
      stopTimers(this.world, cell);
    }
  }

  /** What the dependency operators must hear of: the touched Work that has a dependency, or is the target of one. */
  #dependencyChanges(): readonly WorkChange<number>[] {
    let changes: WorkChange<number>[] | undefined;
    for (const cell of this.world.board.touched) {
      if (!cell.isLinked) continue;
      changes ??= [];
      changes.push(this.#changeOf(cell));
    }
    return changes ?? NO_CHANGES;
  }

  #changeOf(cell: Cell): WorkChange<number> {
    const { token } = cell;
    const { state, type, workType } = this.world.board.placeOf(token);
    return {
      id: token.work.slot,
      state: cell.isWaiting ? state : undefined,
      stateType: type,
      isGone: cell.isGone,
      dependsOn: token.work.dependsOn,
      failedState: workType.failed?.state,
      order: token.entry,
    };
  }

  #checkLimits({ order, events }: Batch): void {
    const { head, board } = this.world;
    const limits = this.#limits;
    if (order.type === "close" || order.type === "resume") return;
    if (order.type === "step") {
      this.#enforce(limits.zeroDurationBatches, head.stillSteps);
      this.#enforce(limits.synchronousWorkItems, events.length);
    }
    this.#enforce(limits.completedDispatches, head.completedDispatches);
    this.#enforce(limits.events, head.events);
    this.#enforce(limits.virtualElapsedMs, head.nowMs);
    // Refusals are kept too, and write no event that another limit would count.
    this.#enforce(limits.workItems, Math.max(board.size, this.world.journal.facts.refusals.size));
  }

  #enforce(limit: Limit, observed: number): void {
    const { head, lastStartTicks, model } = this.world;
    const diagnostic = limit.check(observed, head, this.#committedMs);
    if (!diagnostic) return;
    const lastTick = ({ index }: { index: number }): number => lastStartTicks[index] ?? -1;
    const recent = model.net.stations.filter((station) => lastTick(station) >= Math.max(0, head.ticks - RECENT_TICKS));
    const named = recent
      .sort((a, b) => lastTick(b) - lastTick(a))
      .slice(0, MOST_NAMED)
      .sort((a, b) => a.index - b.index);
    throw new FactoryEmulatorExecutionPausedError(
      diagnostic,
      named.map(({ name }) => name),
    );
  }
}
