import { map, type OperatorFunction } from "rxjs";
import { known, mix } from "../../common";
import { verdictOf } from "../../model";
import type { Request, RequestResult } from "../request";
import { admitRequest } from "../rules/admit";
import { applyRequest } from "../rules/commands";
import { completeDispatch } from "../rules/complete";
import { ORIGINS } from "../rules/requests";
import { fireSource, startSources } from "../rules/sources";
import { fireForAnInstant } from "../rules/time-work";
import type { World } from "../world";
import type { Order, Turn } from "./turn";

const NONE: readonly never[] = [];

function start(world: World): void {
  const { model, counters, watch } = world;
  counters.submittedWork = model.initialBatches.reduce((sum, { items }) => sum + items.length, 0);
  watch.enforce(watch.limits.synchronousWorkItems, counters.submittedWork);
  world.changes.add({ type: "opened", net: model.net });
  for (const [index, plan] of model.initialBatches.entries()) {
    admitRequest(world, plan, { origin: mix(ORIGINS.initial, index) });
  }
  startSources(world);
}

function obey(world: World, request: Request): RequestResult {
  const eventsBefore = world.counters.events;
  const result = applyRequest(world, request);
  const after = (world.successor ?? world).counters;
  if (after.events > eventsBefore) after.stillSteps = 0;
  return result;
}

function close(world: World): void {
  world.changes.add({ type: "closed", status: world.counters.status });
  world.counters.isClosed = true;
}

/** At one instant: completions, then arrivals and schedules, then passes. What takes no time ends after those. */
function step(world: World): Turn["stepFor"] {
  const { nowMs } = world.counters;
  const first = world.due.peek()?.dispatch;
  if (first?.dueMs === nowMs && first.startedMs < nowMs) return "complete";
  const source = world.timetable.next();
  if (source?.dueMs !== nowMs) return world.nextPassMs === nowMs ? "dispatch" : "complete";
  fireSource(world, source);
  return undefined;
}

function steer(world: World, order: Order): Turn["stepFor"] {
  if (order.type === "end") {
    const running = known(world.due.sorted().find(({ dispatch }) => dispatch.number === order.dispatch));
    const verdict = verdictOf(order.outcome, world.station(running.dispatch.station));
    completeDispatch(world, running, verdict, order.outcome);
  } else if (order.type === "fire") fireForAnInstant(world, world.station(order.station));
  else if (order.type === "bring") fireSource(world, order.source);
  return order.type === "pass" ? "dispatch" : undefined;
}

/**
 * Moves the clock to an order's time, and lets in what comes from outside: the first Work, a command, an arrival or a
 * firing. Any other step is marked for the stage that takes it.
 *
 * ```text
 * orders  -a-b-c-|    a: start        b, c: step
 * turns   -x-y-z-|    x: Work enters  y: for `dispatch`    z: for `complete`
 * ```
 */
export function admit(first: World): OperatorFunction<Order, Turn> {
  let world = first;
  return map((order) => {
    const { counters } = world;
    if (order.atMs > counters.nowMs) {
      counters.nowMs = order.atMs;
      counters.stillSteps = 0;
    } else if (order.type === "step") counters.stillSteps += 1;
    if (order.type === "start") start(world);
    if (order.type === "close") close(world);
    const result = order.type === "command" ? obey(world, order.request) : undefined;
    world = world.successor ?? world;
    const stepFor = order.type === "step" ? step(world) : steer(world, order);
    return { world, order, stepFor, result, changes: NONE };
  });
}
