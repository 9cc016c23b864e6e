import { at, known, mix, sortKeys } from "../../common";
import { hostedTimeText, type Token } from "../../events";
import {
  type BatchItem,
  type ControllerSchedule,
  isOnCalendar,
  SKIPPED_STATE,
  scheduledName,
  type TimeSchedule,
} from "../../model";
import type { Source } from "../ledger/rows";
import { MOST_WORK_ITEMS } from "../limits";
import { sourceKey } from "../timetable";
import type { World } from "../world";
import { admitRequest } from "./admit";
import { ORIGINS, submitScripted } from "./requests";
import { nextFiringMs, submitTimeWork } from "./time-work";

export function plan(world: World, source: Source): void {
  if (isOnCalendar(world.model.script, source.dueMs)) world.timetable.set(source);
  else world.timetable.stop(source);
}

/** Work from a source that will end counts as honest load, for which the stream's default limits make room. */
export function credit({ counters, model }: World, workCount: number, isCounted = false): void {
  if (isCounted || (model.script.untilMs ?? Infinity) < Infinity) counters.submittedWork += workCount;
}

/** Plans the first turn of each arrival stream and, if the scenario has an `until`, of each schedule. */
export function startSources(world: World): void {
  const { script, net } = world.model;
  for (const [index, { firstMs, count }] of script.arrivals.entries()) {
    if (count > 0) plan(world, { kind: "arrival", index, dueMs: firstMs, count: 0 });
  }
  for (const { index, schedule } of script.untilMs === undefined ? [] : net.stations) {
    if (schedule?.kind !== "time") continue;
    plan(world, {
      kind: "schedule",
      index,
      dueMs: schedule.triggerAtStart ? 0 : nextFiringMs(world, schedule, world.counters.nowMs),
      count: 0,
    });
  }
}

/** Plans an arrival stream's next turn, and gives the origin of this one's Work. */
export function takeArrivalTurn(world: World, source: Source): number {
  const { script } = world.model;
  const stream = at(script.arrivals, source.index);
  const count = source.count + 1;
  const origin = mix(mix(ORIGINS.arrival, source.index), count);
  const dueMs = count < stream.count ? source.dueMs + stream.gapMs(mix(world.model.seed, origin)) : Infinity;
  plan(world, { kind: "arrival", index: source.index, dueMs, count });
  return origin;
}

export function timerOrigin(controller: Token, { index, count }: Source): number {
  return mix(mix(mix(ORIGINS.timer, controller.work.origin), index), count + 1);
}

function arrive(world: World, source: Source): void {
  const stream = at(world.model.script.arrivals, source.index);
  const reading = { submission: stream.submission(source.count + 1) };
  credit(
    world,
    submitScripted(world, reading, takeArrivalTurn(world, source), stream.path),
    stream.count <= MOST_WORK_ITEMS,
  );
}

function fireSchedule(world: World, source: Source): void {
  const station = world.station(source.index);
  const schedule = station.schedule as TimeSchedule;
  const dueMs = nextFiringMs(world, schedule, world.counters.nowMs);
  submitTimeWork(world, station, schedule);
  credit(world, 1);
  plan(world, { kind: "schedule", index: source.index, dueMs, count: source.count + 1 });
}

function fireTimer(world: World, source: Source): void {
  const timer = known(source.timer);
  const controller = known(world.board.workAt(timer.controller)).token;
  const station = world.model.stationFor({ station: source.index, inputs: [controller] });
  const { interval } = station.schedule as ControllerSchedule;
  // It was a sensitive argument, which no checkpoint keeps.
  if (!interval) {
    world.timetable.stop(source);
    return;
  }
  const { place } = known(
    station.routes.accepted.find((route) => !station.inputs.some(({ workType }) => workType === route.place.workType)),
  );
  const count = source.count + 1;
  const isSkipped = timer.open !== undefined;
  const now = hostedTimeText(world.model.script, source.dueMs);
  const workId = `${controller.work.workId}/scheduled/${String(count).padStart(6, "0")}`;
  const item: BatchItem = {
    name: scheduledName(station.name, known(station.schedule)),
    place: isSkipped ? place.workType.places.get(SKIPPED_STATE) : place,
    payload: controller.payload,
    content: controller.content,
    tags: sortKeys({
      ...controller.work.tags,
      "agent_factory.cron.workstation": station.name,
      "agent_factory.time.nominal_at": now,
      "agent_factory.time.actual_at": now,
      "agent_factory.time.sequence": `${count}`,
      "agent_factory.time.interval": interval.text,
      "agent_factory.time.trigger_outcome": isSkipped ? "SKIPPED_OVERLAP" : "SCHEDULED",
    }),
    workId: world.directory.isIdTaken(workId) ? undefined : workId,
    traceId: controller.work.traceId,
    parentLabel: undefined,
  };
  const origin = timerOrigin(controller, source);
  const batch = { isHosted: true, requestId: undefined, traceId: undefined, items: [item], relations: [] };
  const admitted = at(
    admitRequest(world, batch, {
      origin,
      timer: sourceKey("timer", source.index, timer.controller),
      args: controller.work.args,
    }),
    0,
  );
  credit(world, 1);
  plan(world, {
    ...source,
    count,
    dueMs: source.dueMs + interval.ms,
    timer: { ...timer, open: timer.open ?? admitted.work.slot },
  });
}

/** Gives a source its turn, which is a step of its own. */
export function fireSource(world: World, source: Source): void {
  if (source.kind === "arrival") arrive(world, source);
  else if (source.kind === "schedule") fireSchedule(world, source);
  else fireTimer(world, source);
}
