import { at, mix } from "../../common";
import { type Arrival, isOnCalendar, isReadable, type Station } from "../../model";
import type { RunState, Source } from "../ledger/rows";
import { ORIGINS } from "../rules/requests";
import { nextFiringMs } from "../rules/time-work";
import { firstTimer } from "../rules/timers";
import { isTimerStation } from "../timetable";
import { pairedBy, type Renaming } from "./names";

/** A stream is known by the name that it gives its Work, so its pace and its count may change. */
function arrivalKey(arrival: Arrival): string {
  return "at" in arrival ? JSON.stringify(arrival) : `every ${arrival.work.name ?? arrival.work.workType}`;
}

function arrivalsAfter({ from, to }: Renaming, sources: readonly Source[], nowMs: number): Source[] {
  const authored = to.scenario.arrivals ?? [];
  const earlier = pairedBy(authored, from.scenario.arrivals ?? [], arrivalKey);
  const pending = new Map(sources.filter(({ kind }) => kind === "arrival").map((source) => [source.index, source]));
  return to.script.arrivals.flatMap((stream, index): Source[] => {
    const old = earlier[index];
    if (old === undefined) {
      const isPast = "at" in at(authored, index) && stream.firstMs < nowMs;
      return isPast || stream.count === 0 ? [] : [{ kind: "arrival", index, dueMs: stream.firstMs, count: 0 }];
    }
    const before = at(from.script.arrivals, old);
    const source = pending.get(old);
    const count = source?.count ?? before.count;
    if (count >= stream.count) return [];
    const gapMs = (): number => stream.gapMs(mix(to.seed, mix(mix(ORIGINS.arrival, index), count)));
    const dueMs = count === 0 ? stream.firstMs : (source?.dueMs ?? nowMs + gapMs());
    return [{ kind: "arrival", index, dueMs, count }];
  });
}

/** A schedule that could not be read has only been mended, so its next firing stands too. */
function keepsItsTurn({ definition: { cron: before } }: Station, { definition: { cron: after } }: Station): boolean {
  return (before?.schedule === after?.schedule && before?.every === after?.every) || (!!before && !isReadable(before));
}

function schedulesAfter(names: Renaming, sources: readonly Source[], nowMs: number): Source[] {
  const { from, to } = names;
  const pending = new Map(
    sources.filter(({ kind }) => kind === "schedule").map((one) => [names.station(one.index), one]),
  );
  return (to.script.untilMs === undefined ? [] : to.net.stations).flatMap((station): Source[] => {
    const { index, schedule } = station;
    if (schedule?.kind !== "time") return [];
    const old = pending.get(station);
    if (old && (old.dueMs <= nowMs || keepsItsTurn(at(from.net.stations, old.index), station)))
      return [{ ...old, index }];
    const dueMs = !old && schedule.triggerAtStart ? nowMs : nextFiringMs({ model: to }, schedule, nowMs);
    return [{ kind: "schedule", index, dueMs, count: old?.count ?? 0 }];
  });
}

/** Where a station runs timers for the first time, the controllers on the board start theirs now. */
function timersAfter(names: Renaming, sources: readonly Source[], { works, counters }: Board): Source[] {
  const { from, to } = names;
  const hadTimers = new Set(from.net.stations.filter((one) => isTimerStation(from, one)).map(({ name }) => name));
  const bySlot = new Map(works.map((token) => [token.work.slot, token]));
  const carried = sources.flatMap((source) => {
    const station = source.timer && names.station(source.index);
    const controller = bySlot.get(source.timer?.controller ?? -1);
    const goesOn = station && controller && isTimerStation(to, station) && firstTimer(to, station, controller, 0);
    return goesOn ? [{ ...source, index: station.index }] : [];
  });
  const begun = to.net.stations
    .filter((station) => isTimerStation(to, station) && !hadTimers.has(station.name))
    .flatMap((station) => works.flatMap((token) => firstTimer(to, station, token, counters.nowMs) ?? []));
  return [...carried, ...begun];
}

type Board = Pick<RunState, "works" | "counters">;

/** The next turns under the new Model, whose indexes `board` already has. Nothing is due before the present. */
export function sourcesAfter(names: Renaming, sources: readonly Source[], board: Board): Source[] {
  const { nowMs } = board.counters;
  const { script } = names.to;
  return [
    ...arrivalsAfter(names, sources, nowMs),
    ...schedulesAfter(names, sources, nowMs),
    ...timersAfter(names, sources, board),
  ]
    .map((source) => ({ ...source, dueMs: Math.max(source.dueMs, nowMs) }))
    .filter(({ dueMs }) => isOnCalendar(script, dueMs));
}
