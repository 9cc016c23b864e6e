import type { Token } from "../../events";
import type { ControllerSchedule } from "../../model";
import type { TrackedWork } from "../board";
import { sourceKey } from "../timetable";
import type { World } from "../world";
import { canFail, fail } from "./fail";

/** Admitted Work of a timer station's input type is a controller, and starts a timer. */
export function startTimers(world: World, admitted: readonly Token[]): void {
  for (const { index, inputs, schedule } of world.timerStations) {
    const { triggerAtStart, interval } = schedule as ControllerSchedule;
    for (const token of admitted) {
      const place = world.board.placeOf(token);
      if (place.isFinished || !inputs.some(({ workType }) => workType === place.workType)) continue;
      const dueMs = world.counters.nowMs + (triggerAtStart ? 0 : (interval?.ms ?? 0));
      world.timetable.set({
        kind: "timer",
        index,
        dueMs,
        count: 0,
        timer: { controller: token.work.slot, open: undefined, failures: 0 },
      });
    }
  }
}

function hasEnded({ board }: World, tracked: TrackedWork): boolean {
  return tracked.isGone || (tracked.isWaiting && board.placeOf(tracked.token).isFinished);
}

/** When a timer's Work ends, counts its failure or clears the count. Too many in a row fail the controller. */
export function noteScheduledWork(world: World, tracked: TrackedWork): void {
  const { timer: key, slot } = tracked.token.work;
  const source = key === undefined ? undefined : world.timetable.get(key);
  if (source?.timer?.open !== slot || !hasEnded(world, tracked)) return;
  const failures =
    !tracked.isGone && world.board.placeOf(tracked.token).type === "FAILED" ? source.timer.failures + 1 : 0;
  world.timetable.set({ ...source, timer: { ...source.timer, open: undefined, failures } });
  const { name, schedule } = world.station(source.index);
  if (failures < ((schedule as ControllerSchedule).maxConsecutiveFailures ?? Infinity)) return;
  world.timetable.stop(source);
  const controller = world.board.workAt(source.timer.controller);
  if (controller && canFail(world, controller))
    fail(world, controller, { reason: `${failures} runs of ${name} failed in a row` });
}

/** A timer stops with its controller. */
export function stopTimers(world: World, tracked: TrackedWork): void {
  for (const { index } of world.timerStations) {
    const source = hasEnded(world, tracked) && world.timetable.get(sourceKey("timer", index, tracked.token.work.slot));
    if (source) world.timetable.stop(source);
  }
}
