import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { deepFreeze, hashText, LATEST_TIME_MS, mix } from "../../common";
import type { FactoryEventWork } from "../../events";
import { type Station, scheduledName, TIME_WORK_TYPE, type TimeSchedule, timeText } from "../../model";
import { NO_PLACE, newToken, newWork, type Token } from "../ledger/rows";
import type { World } from "../world";
import { ORIGINS } from "./requests";

/** A time as the hosted runtime writes it, without trailing zeros in the fraction. */
export function hostedTimeText({ model }: World, elapsedMs: number): string {
  const latestMs = LATEST_TIME_MS - model.script.startEpochMs;
  return timeText(model.script, Math.min(elapsedMs, latestMs)).replace(/\.?0*Z$/, "Z");
}

export function timeToken({ head }: World, name: string, workId: string): Token {
  const work = newWork(head.slots++, workId, name, `trace-request-${workId}`, mix(ORIGINS.firing, hashText(workId)));
  return newToken(work, head.entries++, NO_PLACE, `request-${workId}`, head.nowMs);
}

/** Hosted's id for the firing at `nominalMs`, and the window in which its time Work can be taken. */
function firingAt(
  world: World,
  station: Station,
  nominalMs: number,
): { digest: string; dueMs: number; expiresMs: number } {
  const schedule = station.schedule as TimeSchedule;
  const digest = bytesToHex(
    sha256([world.model.net.factory.name, station.name, hostedTimeText(world, nominalMs)].join("\0")),
  );
  const jitterNanoseconds = BigInt(`0x${digest.slice(0, 16)}`) % (schedule.jitter.nanoseconds + 1n);
  const dueMs = nominalMs + Number((jitterNanoseconds + 999_999n) / 1_000_000n);
  const windowMs =
    schedule.expiryWindowMs ?? Math.min(nextFiringMs(world, schedule, nominalMs) - nominalMs, LATEST_TIME_MS);
  return { digest, dueMs, expiresMs: dueMs + windowMs };
}

/** Infinity if there is none. */
export function nextFiringMs({ model }: World, schedule: TimeSchedule, afterMs: number): number {
  const { startEpochMs } = model.script;
  return (schedule.next(startEpochMs + afterMs) ?? Infinity) - startEpochMs;
}

/** Lets time Work be taken again, until it expires. It entered its place at its nominal time. */
export function returnTimeWork(world: World, station: Station, token: Token): void {
  const { nowMs } = world.head;
  const { dueMs, expiresMs } = firingAt(world, station, token.queuedMs);
  if (nowMs < expiresMs) world.gates.addFiring({ station: station.index, token, dueMs, expiresMs }, nowMs);
}

/** Submits one firing's time Work, with the hosted runtime's id and jitter. */
export function submitTimeWork(world: World, station: Station, schedule: TimeSchedule): void {
  const { nowMs } = world.head;
  const nominalAt = hostedTimeText(world, nowMs);
  const { digest, dueMs, expiresMs } = firingAt(world, station, nowMs);
  const token = timeToken(world, scheduledName(station.name, schedule), `time-${digest.slice(0, 32)}`);
  world.gates.addFiring({ station: station.index, token, dueMs, expiresMs }, nowMs);

  const { name, workId, traceId } = token.work;
  const times = {
    due_at: hostedTimeText(world, dueMs),
    expires_at: hostedTimeText(world, expiresMs),
    jitter: schedule.jitter.text,
    nominal_at: nominalAt,
  };
  const view: FactoryEventWork = {
    name,
    workId,
    requestId: token.requestId,
    workTypeName: TIME_WORK_TYPE,
    state: { name: "pending", type: "INITIAL" },
    currentChainingTraceId: traceId,
    traceId,
    payload: { cron_workstation: station.name, ...times, source: "cron" },
    tags: {
      "agent_factory.cron.workstation": station.name,
      "agent_factory.source": "cron",
      ...Object.fromEntries(Object.entries(times).map(([key, value]) => [`agent_factory.time.${key}`, value])),
    },
  };
  world.events.workRequested(token.requestId, "emulator", [deepFreeze(view)], []);
}
