import { known, mix } from "../../common";
import { FactoryEmulatorDurationError, isOnCalendar, type Rule, type Station, type Verdict } from "../../model";
import { type Binding, inputsOf } from "../binding/ranking";
import type { Dispatch, Firing, Token } from "../ledger/rows";
import type { Running, World } from "../world";
import { route } from "./route";

/** The most that one pass starts. */
const WINDOW = 50;
const MOVED: Verdict = { result: "accepted" };
const DURATION_LUCK = 1;

/** When a pass could next start something, if nothing else happened; else Infinity. */
export function nextPassMs({ binder, gates, head }: World): number {
  let earliestMs = Infinity;
  for (const { station } of binder.bound()) {
    earliestMs = Math.min(earliestMs, gates.opensAtMs(station, head.nowMs));
    if (earliestMs === head.nowMs) break;
  }
  return earliestMs;
}

export function startDispatch(
  world: World,
  station: Station,
  inputs: readonly Token[],
  marker: number | undefined,
  deadlineMs = station.deadlineMs ?? Infinity,
): Running {
  const { head, rules } = world;
  const rule = rules.ruleFor(station, inputs) as Rule;
  const { outcome, luck } = rules.draw(rule, station, inputs);
  const { authored, durationMs } = known(rule.outcomes[outcome]);
  const drawnMs = durationMs(mix(luck, DURATION_LUCK));
  const isTimedOut = drawnMs > deadlineMs;
  const dueMs = authored.result === "pending" ? undefined : head.nowMs + Math.min(drawnMs, deadlineMs);
  if (dueMs !== undefined && !isOnCalendar(world.model.script, dueMs)) throw new FactoryEmulatorDurationError(dueMs);
  const dispatch: Dispatch = {
    number: head.dispatches++,
    station: station.index,
    inputs,
    startedMs: head.nowMs,
    dueMs,
    rule: rule.index,
    outcome,
    luck,
    isTimedOut,
    marker,
  };
  world.events.dispatched(dispatch, station);
  return world.beginDispatch(dispatch);
}

function consume({ binder, board }: World, station: Station, inputs: readonly Token[]): void {
  for (let slot = 0; slot < station.inputs.length; slot++) binder.withdraw(board.cellOf(known(inputs[slot])));
}

/**
 * Starts the best bindings that can run. What it changes reaches the indexes only when the batch ends, so guards and
 * dependencies are judged as they stood when it began, and a move's outputs wait for the next pass.
 */
export function runPass(world: World): void {
  const { binder, gates, head } = world;
  const moves: Station[] = [];
  for (let started = 0; started < WINDOW; started++) {
    let winner: Station | undefined;
    let winning: Binding | undefined;
    let winningFiring: Firing | undefined;
    for (const matcher of binder.bound()) {
      const { station } = matcher;
      if (gates.opensAtMs(station, head.nowMs) > head.nowMs) continue;
      const firing = station.schedule && gates.dueFiring(station, head.nowMs);
      const binding = known(firing ? matcher.bestWith(firing.token) : matcher.best());
      if (winner && winning && binder.compare(winner, winning, station, binding) < 0) continue;
      winner = station;
      winning = binding;
      winningFiring = firing;
    }
    if (!winner || !winning) break;

    const station = winner;
    const inputs = inputsOf(winning);
    world.lastStartTicks[station.index] = head.ticks;
    if (winningFiring) gates.spendFiring(winningFiring);
    const marker = world.families.spendMarker(station, inputs);
    consume(world, station, inputs);
    if (station.kind !== "logical") startDispatch(world, station, inputs, marker);
    else {
      gates.claim(station, 1);
      moves.push(station);
      if (station.inputs.length > 0) world.families.leaveMarker(known(inputs[0]).work.slot, station.index, 0);
      world.events.logicallyMoved(inputs, station, route(world, station, inputs, MOVED, head.entries));
    }
  }
  // A move holds its claims for this pass only.
  for (const station of moves) gates.claim(station, -1);
}
