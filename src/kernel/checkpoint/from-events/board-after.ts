import { hostedOrder } from "../../../../schedulers";
import { type FactoryEvent, inTodaysSpelling, isDispatchMove } from "../../../events";
import { type Model, tallyEntries } from "../../../model";
import { Commit } from "../../ledger/commit";
import type { RunState } from "../../ledger/rows";
import { moveByHand } from "../../rules/commands";
import { startSources } from "../../rules/sources";
import { noteScheduledWork, stopTimers } from "../../rules/timers";
import { World } from "../../world";
import { DispatchReader } from "./dispatches";
import { elapsedMsOf, placeNamed, waitingWork } from "./names";
import { RequestReader } from "./requests";

export interface BoardOptions {
  /** The board before the first event. Default: an empty one. */
  readonly from?: RunState | undefined;
  /** Later events are left out, and the clock stands here. Default: the time of the last one. */
  readonly atMs?: number | undefined;
  /** False for a run in which only an authored deadline ended a dispatch. */
  readonly hadDefaultDeadline?: boolean;
}

function move(world: World, { payload }: FactoryEvent<"WORK_STATE_CHANGE">): void {
  const tracked = waitingWork(world, payload.workId);
  const place = placeNamed(world, payload.workTypeName, payload.toState);
  if (payload.source !== "cascading-failure") moveByHand(world, tracked, place);
  else world.board.put(tracked, { ...tracked.token, place: place.index });
}

/** Lets families and timers catch up, as the end of a batch does. No Work is offered to a station. */
function settle(world: World): void {
  for (const tracked of world.board.touched) noteScheduledWork(world, tracked);
  for (const tracked of world.board.touched) world.families.recount(tracked);
  for (const tracked of world.board.touched) stopTimers(world, tracked);
  world.board.settle();
  world.changes.take();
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

function* batchesOf(events: readonly FactoryEvent[]): Generator<FactoryEvent[]> {
  const batch: FactoryEvent[] = [];
  for (const event of events) {
    if (batch[0] && batch[0].context.tick !== event.context.tick) yield batch.splice(0);
    batch.push(event);
  }
  if (batch.length > 0) yield batch;
}

/**
 * Reads a board out of events. What started, how it ended and where Work went is taken from them and never judged, so
 * it does not matter which rules wrote them. The scenario gives only what events do not show: each Work's luck, the
 * cursors, the outcome and due time of a dispatch that still runs, and the next arrivals. A run's end is left out, so
 * that it can go on.
 * @throws Flaw if the events name what the Factory or the board does not have.
 */
export function boardAfter(model: Model, events: readonly FactoryEvent[], options: BoardOptions): Commit {
  const { from, atMs, hadDefaultDeadline = true } = options;
  const world = new World(model, from && { ...from, dispatches: [] }, hostedOrder);
  const underWay = from?.dispatches.map((dispatch) => world.beginDispatch(dispatch)) ?? [];
  const { counters } = world;
  const requests = new RequestReader(world);
  const dispatches = new DispatchReader(world, requests, hadDefaultDeadline, underWay);
  const counted = { ticks: counters.ticks, events: counters.events };
  if (counters.ticks === 0) startSources(world);
  settle(world);

  for (const batch of batchesOf(events.map(inTodaysSpelling))) {
    // A batch that a dispatch sends in comes just before its response.
    const sent: FactoryEvent<"WORK_REQUEST">[] = [];
    const isEnding = batch.some(({ type }) => type === "DISPATCH_RESPONSE");
    for (const event of batch) {
      const eventMs = elapsedMsOf(world, event.context.eventTime);
      if (eventMs > (atMs ?? Infinity) || event.type === "SESSION_COMPLETED") continue;
      requests.passTime(eventMs);
      if (event.type === "WORK_REQUEST") sent.push(event);
      if (event.type === "DISPATCH_RESPONSE") dispatches.end(event, sent.splice(0));
      else if (!isEnding || event.type === "DISPATCH_REQUEST" || event.type === "WORK_STATE_CHANGE") {
        for (const request of sent.splice(0)) requests.read(request);
      }
      if (event.type === "DISPATCH_REQUEST") dispatches.start(event);
      else if (event.type === "WORK_STATE_CHANGE" && !isDispatchMove(event)) move(world, event);
      counted.ticks = event.context.tick + 1;
      counted.events = event.context.sequence + 1;
    }
    for (const request of sent) requests.read(request);
    settle(world);
  }
  requests.passTime(atMs ?? counters.nowMs);
  dispatches.hurryOverdue();
  spareSurvivors(world);
  world.board.settle();
  return new Commit({ ...counters, ...counted, stillSteps: 0 }, from?.policyId, world.rows.take(), undefined);
}
