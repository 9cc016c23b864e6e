import type { ControllerSchedule } from "../../model";
import type { Cell } from "../board";
import type { Token } from "../ledger/rows";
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
      const dueMs = world.head.nowMs + (triggerAtStart ? 0 : (interval?.ms ?? 0));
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

function hasEnded({ board }: World, cell: Cell): boolean {
  return cell.isGone || (cell.isWaiting && board.placeOf(cell.token).isFinished);
}

/** When a timer's Work ends, counts its failure or clears the count. Too many in a row fail the controller. */
export function noteScheduledWork(world: World, cell: Cell): void {
  const { timer: key, slot } = cell.token.work;
  const source = key === undefined ? undefined : world.timetable.get(key);
  if (source?.timer?.open !== slot || !hasEnded(world, cell)) return;
  const failures = !cell.isGone && world.board.placeOf(cell.token).type === "FAILED" ? source.timer.failures + 1 : 0;
  world.timetable.set({ ...source, timer: { ...source.timer, open: undefined, failures } });
  const { name, schedule } = world.station(source.index);
  if (failures < ((schedule as ControllerSchedule).maxConsecutiveFailures ?? Infinity)) return;
  world.timetable.stop(source);
  const controller = world.board.cell(source.timer.controller);
  if (controller && canFail(world, controller))
    fail(world, controller, { reason: `${failures} runs of ${name} failed in a row` });
}

/** A timer stops with its controller. */
export function stopTimers(world: World, cell: Cell): void {
  for (const { index } of world.timerStations) {
    const source = hasEnded(world, cell) && world.timetable.get(sourceKey("timer", index, cell.token.work.slot));
    if (source) world.timetable.stop(source);
  }
}
