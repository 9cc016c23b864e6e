import { hostedOrder } from "../../../../schedulers";
import { at } from "../../../common";
import {
  type Change,
  ChangeReader,
  emitterOf,
  type FactoryEvent,
  factoryIn,
  inTodaysSpelling,
  isQuotaThrottle,
  type Outline,
  type ReadChange,
  resizeIn,
  type Token,
} from "../../../events";
import { type Model, tallyEntries } from "../../../model";
import { Commit } from "../../ledger/commit";
import type { RunState } from "../../ledger/rows";
import { moveByHand } from "../../rules/commands";
import { startSources } from "../../rules/sources";
import { noteScheduledWork, stopTimers } from "../../rules/timers";
import { World } from "../../world";
import { DispatchReader } from "./dispatches";
import { elapsedMsOf, placeNamed } from "./names";
import { RequestReader } from "./requests";

/** Changes of one instant, in the numbers of the board that is read. */
export interface PastBatch {
  readonly changes: readonly Change[];
  readonly nowMs: number;
}

export interface BoardOptions {
  readonly onBatch?: ((batch: PastBatch) => void) | undefined;
  /** The board before the first event. Default: an empty one. */
  readonly from?: RunState | undefined;
  /** Later events are left out, and the clock stands here. Default: the time of the last one. */
  readonly atMs?: number | undefined;
  /** When the run began. Default: at the scenario's start. */
  readonly startEpochMs?: number | undefined;
  /** For a run in which only an authored deadline ended a dispatch, and only timeouts tripped the breaker. */
  readonly isOfOlderRules?: boolean;
}

/** A move without a dispatch. What was not made by hand is a cascade's or the breaker's, which hosted may not write. */
function move(world: World, { places }: Outline, token: Token, cause: FactoryEvent): void {
  const tracked = world.directory.workWithId(token.work.workId);
  const { workType, state } = at(places, token.place);
  const place = placeNamed(world, workType.name, state);
  if (!tracked?.isWaiting || tracked.token.place === place.index) return;
  const isByHand = cause.type === "WORK_STATE_CHANGE" && cause.payload.source !== "cascading-failure";
  if (isByHand && cause.payload.workId === token.work.workId) moveByHand(world, tracked, place);
  else world.board.put(tracked, { ...tracked.token, place: place.index });
}

/** The stays that an event's changes begin by a move: those of waiting Work, and not by a response's routes. */
function movesIn(changes: readonly ReadChange[], { type }: FactoryEvent): Token[] {
  return changes
    .slice(changes.findLastIndex((change) => change.type === "ended") + 1)
    .flatMap((change) => (change.type === "entered" && (change.from || type !== "WORK_REQUEST") ? change.token : []));
}

/** A new Factory has its own capacities. */
function noteChange({ counters, facts, model }: World, event: FactoryEvent): void {
  const resize = resizeIn(event);
  counters.revision += 1;
  if (!resize) for (const pool of [...facts.capacities.keys()]) facts.capacities.delete(pool);
  else if (model.net.pools.some(({ name }) => name === resize.pool)) facts.capacities.set(resize.pool, resize.capacity);
}

/** Lets families and timers catch up, as the end of a batch does. No Work is offered to a station. */
function settle(world: World, onBatch?: BoardOptions["onBatch"]): void {
  for (const tracked of world.board.touched) noteScheduledWork(world, tracked);
  for (const tracked of world.board.touched) world.families.recount(tracked);
  for (const tracked of world.board.touched) stopTimers(world, tracked);
  world.board.settle();
  const changes = world.changes.take();
  if (changes.length > 0) onBatch?.({ changes, nowMs: world.counters.nowMs });
}

/** Work that outlived a row of failures under other rules stays where it is, and its next failure trips the breaker. */
function spareSurvivors(world: World): void {
  for (const tracked of world.board.works()) {
    const { token, isWaiting } = tracked;
    if (!isWaiting || token.failures.length === 0 || world.board.placeOf(token).isFinished) continue;
    const failures = tallyEntries(token.failures)
      .map(([station, count]) => [station, Math.min(count, world.station(station).maxRetries - 1)])
      .filter(([, count]) => count !== 0);
    world.board.put(tracked, { ...token, failures: failures.flat() });
  }
}

/**
 * Reads a board out of events. What started, how it ended and where Work went is taken from them and never judged, so
 * it does not matter which rules wrote them. The scenario gives only what events do not show: each Work's luck, the
 * cursors, the outcome and due time of a dispatch that still runs, and the next arrivals. A run's end or pause is left out, so
 * that it can go on.
 * @throws Flaw if the events name what the Factory or the board does not have.
 */
export function boardAfter(model: Model, events: readonly FactoryEvent[], options: BoardOptions): Commit {
  const { from, atMs = Infinity, startEpochMs = model.script.startEpochMs, isOfOlderRules = false } = options;
  const world = new World(model, from && { ...from, dispatches: [] }, hostedOrder);
  const underWay = from?.dispatches.map((dispatch) => world.beginDispatch(dispatch)) ?? [];
  const { counters } = world;
  const reader = new ChangeReader();
  const requests = new RequestReader(world, startEpochMs);
  const dispatches = new DispatchReader(world, reader.outline, requests, isOfOlderRules, underWay);
  const counted = { ticks: counters.ticks, events: counters.events };
  if (counters.ticks === 0) startSources(world);
  settle(world);

  if (!factoryIn(events)) reader.assume(model.net.factory);
  const throttled = new Set(events.filter(isQuotaThrottle).map(({ context }) => context.dispatchId));
  // A batch that a dispatch sends in comes just before its response.
  const sent: FactoryEvent<"WORK_REQUEST">[] = [];
  function admitSent(): void {
    for (const request of sent.splice(0)) requests.read(request);
  }

  for (const event of events.map(inTodaysSpelling)) {
    const { tick, sequence, eventTime } = event.context;
    const eventMs = elapsedMsOf(startEpochMs, eventTime);
    if (eventMs > atMs) break;
    if (event.type === "SESSION_COMPLETED") continue;
    if (tick >= counted.ticks || eventMs > counters.nowMs) {
      admitSent();
      settle(world, options.onBatch);
    }
    requests.passTime(eventMs);
    if (event.type === "WORK_REQUEST" && emitterOf(event) === undefined) sent.push(event);
    else if (event.type === "WORK_REQUEST") dispatches.noteEmitted(event);
    if (event.type === "FACTORY_CHANGE") noteChange(world, event);
    const changes = reader.read(event);
    const ended = changes.find((change) => change.type === "ended");
    const started = changes.find((change) => change.type === "started");
    const moves = movesIn(changes, event);
    for (const change of changes) if (change.type === "interrupted") dispatches.interrupt(change.dispatch);
    if (ended) dispatches.end(ended, sent.splice(0));
    else if (started || moves.length > 0) admitSent();
    if (started && !ended) dispatches.start(started.dispatch, throttled.has(event.context.dispatchId));
    for (const token of moves) move(world, reader.outline, token, event);
    counted.ticks = Math.max(counted.ticks, tick + 1);
    counted.events = Math.max(counted.events, sequence + 1, counted.ticks);
  }
  admitSent();
  settle(world, options.onBatch);
  requests.passTime(options.atMs ?? counters.nowMs);
  dispatches.redrawOverdue();
  if (isOfOlderRules) spareSurvivors(world);
  world.board.settle();
  return new Commit({ ...counters, ...counted, stillSteps: 0 }, from?.policyId, world.rows.take(), undefined);
}
