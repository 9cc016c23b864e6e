import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { hashText, LATEST_TIME_MS, mix } from "../../common";
import { hostedTimeText, NO_PLACE, newToken, newWork, type Token } from "../../events";
import { type Station, scheduledName, type TimeSchedule } from "../../model";
import type { World } from "../world";
import { ORIGINS } from "./requests";

/** Hosted's id for a firing's time Work, and the window in which that can be taken. */
interface FiringPlan {
  readonly workId: string;
  readonly dueMs: number;
  readonly expiresMs: number;
}

/** By nominal time. They are the same in every run of a Model, and each costs a SHA-256. */
const FIRING_PLANS = new WeakMap<Station, Map<number, FiringPlan>>();
const MOST_PLANS_KEPT = 1_000;

export function timeToken({ counters }: World, name: string, workId: string): Token {
  const work = newWork(
    counters.slots++,
    workId,
    name,
    `trace-request-${workId}`,
    mix(ORIGINS.firing, hashText(workId)),
  );
  work.isScheduled = true;
  return newToken(work, counters.entries++, NO_PLACE, `request-${workId}`, counters.nowMs);
}

function planFiring(world: World, station: Station, nominalMs: number): FiringPlan {
  const schedule = station.schedule as TimeSchedule;
  const digest = bytesToHex(
    sha256([world.model.net.factory.name, station.name, hostedTimeText(world.model.script, nominalMs)].join("\0")),
  );
  const jitterNanoseconds = BigInt(`0x${digest.slice(0, 16)}`) % (schedule.jitter.nanoseconds + 1n);
  const dueMs = nominalMs + Number((jitterNanoseconds + 999_999n) / 1_000_000n);
  const windowMs =
    schedule.expiryWindowMs ?? Math.min(nextFiringMs(world, schedule, nominalMs) - nominalMs, LATEST_TIME_MS);
  return { workId: `time-${digest.slice(0, 32)}`, dueMs, expiresMs: dueMs + windowMs };
}

function firingAt(world: World, station: Station, nominalMs: number): FiringPlan {
  const plans = FIRING_PLANS.get(station) ?? new Map<number, FiringPlan>();
  const plan = plans.get(nominalMs) ?? planFiring(world, station, nominalMs);
  if (plans.size < MOST_PLANS_KEPT) FIRING_PLANS.set(station, plans.set(nominalMs, plan));
  return plan;
}

/** Infinity if there is none. */
export function nextFiringMs({ model }: Pick<World, "model">, schedule: TimeSchedule, afterMs: number): number {
  const { startEpochMs } = model.script;
  return (schedule.next(startEpochMs + afterMs) ?? Infinity) - startEpochMs;
}

/** Lets time Work be taken again, until it expires. It entered its place at its nominal time. */
export function returnTimeWork(world: World, station: Station, token: Token): void {
  const { nowMs } = world.counters;
  const { dueMs, expiresMs } = firingAt(world, station, token.queuedMs);
  if (nowMs < expiresMs) world.gates.addFiring({ station: station.index, token, dueMs, expiresMs }, nowMs);
}

/** Submits one firing's time Work, with the hosted runtime's id and jitter. */
export function submitTimeWork(world: World, station: Station, schedule: TimeSchedule): void {
  const { nowMs } = world.counters;
  const { workId, dueMs, expiresMs } = firingAt(world, station, nowMs);
  const token = timeToken(world, scheduledName(station.name, schedule), workId);
  const firing = { station: station.index, token, dueMs, expiresMs };
  world.gates.addFiring(firing, nowMs);
  world.changes.add({ type: "fired", firing });
}

/** Submits time Work whatever the schedule says. It is due at once, and expires when the clock moves. */
export function fireForAnInstant(world: World, station: Station): void {
  const { nowMs, slots } = world.counters;
  const name = scheduledName(station.name, station.schedule as TimeSchedule);
  const token = timeToken(world, name, `time-${station.index}-${slots}`);
  const firing = { station: station.index, token, dueMs: nowMs, expiresMs: nowMs + 1 };
  world.gates.addFiring(firing, nowMs);
  world.changes.add({ type: "fired", firing });
}
