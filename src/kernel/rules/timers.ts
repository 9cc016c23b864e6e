import { at } from "../../common";
import type { Token } from "../../events";
import type { ControllerSchedule, Model, Station } from "../../model";
import type { TrackedWork } from "../board";
import type { Source } from "../ledger/rows";
import { sourceKey } from "../timetable";
import type { World } from "../world";
import { canFail, fail } from "./fail";

/** Unfinished Work of a timer station's input type is a controller. It has a timer if it has an interval. */
export function firstTimer(model: Model, { index, inputs }: Station, token: Token, nowMs: number): Source | undefined {
  const place = at(model.net.places, token.place);
  if (place.isFinished || !inputs.some(({ workType }) => workType === place.workType)) return undefined;
  const { triggerAtStart, interval } = model.stationFor({ station: index, inputs: [token] })
    .schedule as ControllerSchedule;
  if (!interval) return undefined;
  const timer = { controller: token.work.slot, open: undefined, failures: 0 };
  return { kind: "timer", index, dueMs: nowMs + (triggerAtStart ? 0 : interval.ms), count: 0, timer };
}

export function startTimers({ model, timerStations, timetable, counters }: World, admitted: readonly Token[]): void {
  for (const station of timerStations) {
    for (const token of admitted) {
      const source = firstTimer(model, station, token, counters.nowMs);
      if (source) timetable.set(source);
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
  const { name, schedule } = world.model.stationFor({ station: source.index, inputs: [tracked.token] });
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
