import { quote, spanText } from "../../common";
import type { Run } from "../../kernel";
import type { Station } from "../../model";
import type { History, RecordedDispatch } from "./history";

/** The units of a pool that the recording's dispatches held at a time, or else at the most. */
function recordedUse({ happenings }: History, pool: string, untilMs = Infinity): { last: number; most: number } {
  let [last, most] = [0, 0];
  for (const happening of happenings) {
    if (happening.atMs > untilMs) break;
    if (!("dispatch" in happening)) continue;
    const { units = 0 } = happening.dispatch.claims.find((claim) => claim.pool.name === pool) ?? {};
    last += happening.type === "start" ? units : -units;
    most = Math.max(most, last);
  }
  return { last, most };
}

/** A pool of the station to which the recording and the Factory give different capacities. */
function changedCapacity({ claims }: Station, { dispatches }: History, atMs: number): string | undefined {
  for (const { pool } of claims) {
    const isIt = (claim: RecordedDispatch["claims"][number]): boolean => claim.pool.name === pool.name;
    const users = dispatches.filter((dispatch) => dispatch.claims.some(isIt));
    const recorded = (users.findLast(({ startMs }) => startMs <= atMs) ?? users[0])?.claims.find(isIt)?.pool.capacity;
    if (recorded !== undefined && recorded !== pool.capacity) {
      return `The pool ${quote(pool.name)} has a capacity of ${pool.capacity} in the Factory, but had ${recorded} in the recording.`;
    }
  }
  return undefined;
}

function gapBefore({ gapsMs }: History, atMs: number): string | undefined {
  const gapMs = gapsMs.findLast((ms) => ms <= atMs);
  return gapMs === undefined
    ? undefined
    : `The recording lacks events: its sequence numbers skip after ${spanText(gapMs)}.`;
}

/** Why the kernel has not started a dispatch that the recording starts now. `workIds` are the kernel's. */
export function whyNotStarted(
  run: Run,
  history: History,
  { workstation, startMs }: RecordedDispatch,
  workIds: readonly string[],
): string | undefined {
  const station = run.model.net.stations.find(({ name }) => name === workstation);
  if (!station) return `The Factory has no workstation ${quote(workstation)}.`;
  const obstacle = run
    .blockages()
    .flatMap(({ token, obstacles }) => (workIds.includes(token.work.workId) ? obstacles : []))
    .find((one) => one.station === station);
  if (!obstacle) {
    const lack = station.schedule
      ? "No firing of its schedule was due."
      : "Another workstation had the Work, or it was in another state.";
    return gapBefore(history, startMs) ?? lack;
  }
  const waits = `The emulator's Work waits: ${obstacle.text}.`;
  if (obstacle.reason !== "capacity") return waits;
  const overfull = station.claims
    .map(({ pool }) => ({ pool, most: recordedUse(history, pool.name).most }))
    .find(({ pool, most }) => most > pool.capacity);
  return (
    changedCapacity(station, history, startMs) ??
    (overfull
      ? `The pool ${quote(overfull.pool.name)} has a capacity of ${overfull.pool.capacity} in the Factory, but the recording had up to ${overfull.most} in use.`
      : `${waits} It gave the pool's capacity to other Work first.`)
  );
}

/** What may have kept the recorded run from a dispatch that the kernel starts now. */
export function whyHeldBack(station: Station, history: History, atMs: number): string {
  for (const { pool, units } of station.claims) {
    const { last } = recordedUse(history, pool.name, atMs);
    const { most } = recordedUse(history, pool.name);
    if (last === 0 || last + units <= most) continue;
    const full = `The pool ${quote(pool.name)} has a capacity of ${pool.capacity} in the Factory`;
    const why =
      most + units <= pool.capacity ? `${full}, but the recording never had more than ${most} in use.` : undefined;
    return (
      changedCapacity(station, history, atMs) ??
      why ??
      `The recorded run gave the pool ${quote(pool.name)} to other Work first.`
    );
  }
  return (
    changedCapacity(station, history, atMs) ??
    gapBefore(history, atMs) ??
    "Something that this Factory lacks held the Work back: a guard, a pool, a pause or a throttle."
  );
}
