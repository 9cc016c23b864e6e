import { map, type OperatorFunction } from "rxjs";
import { known } from "../../common";
import { EventWriter } from "../../events";
import { Batch } from "../batch";
import { Commit } from "../ledger/commit";
import type { Ledger } from "../ledger/ledger";
import { policyIdUnder } from "../policy-id";
import { fail } from "../rules/fail";
import { stopTimers } from "../rules/timers";
import type { World } from "../world";
import type { Order, Turn } from "./turn";

function obeyVerdicts({ world, cascaded, eligibility }: Turn): void {
  const { board } = world;
  for (const { id, triggerId } of cascaded ?? []) {
    fail(world, known(board.workAt(id)), { triggerWorkId: known(board.workAt(triggerId)).token.work.workId });
  }
  for (const { id, isEligible } of eligibility ?? []) {
    const tracked = known(board.workAt(id));
    tracked.isEligible = isEligible;
    board.touch(tracked);
  }
}

function updateIndexes(world: World): void {
  const { board, families, binder } = world;
  // It touches parents, which this loop then reaches.
  for (const tracked of board.touched) families.recount(tracked);
  for (const tracked of board.touched) {
    binder.reoffer(tracked);
    stopTimers(world, tracked);
    world.backlog?.note(tracked);
  }
  board.settle();
}

/** Attempt events count towards none, so that they stop no run sooner. */
function checkLimits({ watch, counters, board, facts }: World, order: Order, eventCount: number): void {
  const { limits } = watch;
  if (order.type === "close" || order.type === "resume") return;
  if (order.type === "step") {
    watch.enforce(limits.zeroDurationBatches, counters.stillSteps);
    watch.enforce(limits.synchronousWorkItems, eventCount);
  }
  watch.enforce(limits.completedDispatches, counters.completedDispatches);
  watch.enforce(limits.events, counters.events - counters.attemptEvents);
  watch.enforce(limits.virtualElapsedMs, counters.nowMs);
  // Refusals are kept too, and write no event that another limit would count.
  watch.enforce(limits.workItems, Math.max(board.size, facts.refusals.size));
}

/**
 * Carries out what the dependency operators judged, offers the Work that changed to the stations, and closes the batch.
 * One with events uses up a tick.
 *
 * ```text
 * turns    -a-b-c    c: it would pass a limit
 * batches  -A-B-#
 * ```
 *
 * Hazard: after an error the world is half way through a batch. Open another run from the last commit.
 */
export function settle(ledger: Ledger, firstWriter: EventWriter): OperatorFunction<Turn, Batch> {
  let writer = firstWriter;
  return map((turn) => {
    const { world, order, result } = turn;
    const { counters } = world;
    if (turn.cascaded || turn.eligibility) obeyVerdicts(turn);
    updateIndexes(world);
    const previous = ledger.latest;
    const eventCount = counters.events - previous.counters.events;
    if (eventCount > 0) counters.ticks += 1;
    checkLimits(world, order, eventCount - (counters.attemptEvents - previous.counters.attemptEvents));
    // A new world has written all its rows afresh.
    const isNewWorld = writer.model !== world.model;
    if (isNewWorld) writer = new EventWriter(world.model);
    const commit = isNewWorld
      ? new Commit({ ...counters }, policyIdUnder(world.model, world.policy), world.rows.take(), undefined)
      : new Commit({ ...counters }, previous.policyId, world.rows.take(), previous);
    return new Batch(order, result, world.changes.take(), eventCount, commit, writer);
  });
}
