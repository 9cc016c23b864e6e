import { type MonoTypeOperatorFunction, map } from "rxjs";
import { checkedRank, type Policy } from "../../../schedulers";
import { known } from "../../common";
import type { Firing } from "../../events";
import type { Station } from "../../model";
import { type Binding, inputsOf } from "../binding/ranking";
import { moveAtOnce, startDispatch, startThrottled } from "../rules/start";
import type { World } from "../world";
import type { Turn } from "./turn";

/** The most that one pass starts. */
export const WINDOW = 50;

interface Candidate {
  readonly station: Station;
  readonly binding: Binding;
  readonly firing: Firing | undefined;
}

function priorityUnder({ priority }: Policy, { name, kind, schedule, inputs }: Station): number {
  if (!priority) return kind === "logical" ? 0 : 1;
  const processingInputs = inputs.filter(({ type }) => type === "PROCESSING").length;
  return checkedRank(priority({ name, kind, isScheduled: schedule !== undefined, processingInputs }), name);
}

function bestCandidate(
  { binder, gates, counters }: World,
  priorityOf: (station: Station) => number,
): Candidate | undefined {
  let best: Candidate | undefined;
  for (const matcher of binder.bound()) {
    const { station } = matcher;
    if (gates.opensAtMs(station, counters.nowMs) > counters.nowMs) continue;
    const firing = station.schedule && gates.dueFiring(station, counters.nowMs);
    const binding = known(firing ? matcher.bestWith(firing.token) : matcher.best());
    const isBeaten =
      best &&
      (priorityOf(best.station) - priorityOf(station) || binder.compare(best.station, best.binding, station, binding)) <
        0;
    if (!isBeaten) best = { station, binding, firing };
  }
  return best;
}

function runPass(world: World, priorityOf: (station: Station) => number): void {
  const { binder, board, gates } = world;
  const moves: Station[] = [];
  for (let started = 0; started < WINDOW; started++) {
    const best = bestCandidate(world, priorityOf);
    if (!best) break;
    const { firing } = best;
    const inputs = inputsOf(best.binding);
    const args = inputs[0]?.work.args;
    const station = args ? best.station.under(args) : best.station;
    world.watch.noteStart(station);
    if (firing) gates.spendFiring(firing);
    const marker = world.families.spendMarker(station, inputs);
    for (let slot = 0; slot < station.inputs.length; slot++) binder.withdraw(board.workOf(known(inputs[slot])));
    const quota = station.quotas.length > 0 ? gates.quotas.usedUp(station, world.counters.nowMs) : undefined;
    if (quota) startThrottled(world, station, inputs, marker, quota);
    else if (station.kind !== "logical") startDispatch(world, station, inputs, marker);
    else {
      gates.claim(station, 1);
      moves.push(station);
      moveAtOnce(world, station, inputs);
    }
  }
  // A move holds its claims for this pass only.
  for (const station of moves) gates.claim(station, -1);
}

/**
 * Starts the best bindings that can run, in the order of `policy`: a pass. Other turns pass through.
 *
 * ```text
 * turns     -a-b-|    a: any other turn    b: a turn for `dispatch`
 * dispatch  -a-B-|    B: up to 50 dispatches have started, and the logical moves among them have ended
 * ```
 *
 * Hazard: what it changes reaches the indexes only in `settle`. So guards and dependencies are judged as they stood when
 * the pass began, and a move's outputs wait for the next one.
 */
export function dispatch(policy: Policy): MonoTypeOperatorFunction<Turn> {
  let priorities: number[] = [];
  function priorityOf(station: Station): number {
    priorities[station.index] ??= priorityUnder(policy, station);
    return priorities[station.index] as number;
  }
  return map((turn) => {
    if (turn.stepFor === "dispatch") runPass(turn.world, priorityOf);
    // A command may have replaced the stations.
    else if (turn.result && priorities.length > 0) priorities = [];
    return turn;
  });
}
