import { known, mix } from "../../common";
import type { Token, Usage } from "../../events";
import {
  describeQuota,
  FactoryEmulatorDurationError,
  isOnCalendar,
  type Quota,
  type Rule,
  type Station,
  type Verdict,
} from "../../model";
import type { Dispatch } from "../ledger/rows";
import { usageOf } from "../outcome";
import type { Running, World } from "../world";
import { route } from "./route";

export const NOTHING_USED: Usage = { cost: undefined, tokens: undefined };
const MOVED: Verdict = { result: "accepted" };
const DURATION_DRAW = 1;

/** Undefined for an approval that waits for the host. */
export function durationOf({ outcomes }: Rule, outcome: number, drawSeed: number): number | undefined {
  const { authored, durationMs } = known(outcomes[outcome]);
  return authored.result === "pending" ? undefined : durationMs(mix(drawSeed, DURATION_DRAW));
}

export function timingOf(
  startedMs: number,
  durationMs: number | undefined,
  deadlineMs = Infinity,
): Pick<Dispatch, "dueMs" | "isTimedOut"> {
  if (durationMs === undefined) return { dueMs: undefined, isTimedOut: false };
  return { dueMs: startedMs + Math.min(durationMs, deadlineMs), isTimedOut: durationMs > deadlineMs };
}

/** Draws the outcome and duration of a binding that has a rule, and takes its Work and its claims. */
export function startDispatch(
  world: World,
  station: Station,
  inputs: readonly Token[],
  marker: number | undefined,
  deadlineMs = station.deadlineMs ?? Infinity,
): Running {
  const { counters, rules } = world;
  const rule = rules.ruleFor(station, inputs) as Rule;
  const { outcome, drawSeed } = rules.draw(rule, station, inputs);
  const drawn = known(rule.outcomes[outcome]);
  const drawnMs = durationOf(rule, outcome, drawSeed);
  const { dueMs, isTimedOut } = timingOf(counters.nowMs, world.options.host ? undefined : drawnMs, deadlineMs);
  if (dueMs !== undefined && !isOnCalendar(world.model.script, dueMs)) throw new FactoryEmulatorDurationError(dueMs);
  const dispatch: Dispatch = {
    number: counters.dispatches++,
    station: station.index,
    inputs,
    startedMs: counters.nowMs,
    dueMs,
    rule: rule.index,
    outcome,
    drawSeed,
    isTimedOut,
    marker,
  };
  if (station.quotas.length > 0) {
    const usage = world.options.host?.usageOf(dispatch) ?? usageOf(drawn, dispatch, station);
    world.gates.quotas.charge(station, usage, counters.nowMs);
  }
  world.changes.add({ type: "started", dispatch });
  return world.beginDispatch(dispatch);
}

/** The first dispatch to meet a quota that is used up fails at once. It takes no outcome of a rule, and costs nothing. */
export function startThrottled(
  world: World,
  station: Station,
  inputs: readonly Token[],
  marker: number | undefined,
  quota: Quota,
): Running {
  const { counters } = world;
  const dispatch: Dispatch = {
    number: counters.dispatches++,
    station: station.index,
    inputs,
    startedMs: counters.nowMs,
    dueMs: world.options.host ? undefined : counters.nowMs,
    rule: 0,
    outcome: 0,
    drawSeed: 0,
    isTimedOut: false,
    marker,
    own: { failure: "throttle", error: `${describeQuota(quota, station)} is used up` },
  };
  world.gates.quotas.noteThrottle(station, counters.nowMs);
  world.changes.add({ type: "started", dispatch });
  return world.beginDispatch(dispatch);
}

/** A logical move takes no time, and no rule of the scenario. */
export function moveAtOnce(world: World, station: Station, inputs: readonly Token[]): void {
  const { counters } = world;
  const number = world.model.net.ruleSet.writesHostedEvents ? counters.dispatches++ : undefined;
  const dispatch = { number, station: station.index, inputs, startedMs: counters.nowMs };
  world.changes.add({ type: "started", dispatch });
  if (station.inputs.length > 0) world.families.leaveMarker(known(inputs[0]).work.slot, station.index, 0);
  route(world, dispatch, MOVED, NOTHING_USED, counters.entries);
}
