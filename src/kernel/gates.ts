import { known } from "../common";
import type { Firing } from "../events";
import { type Claim, isOnCalendar, type Model, type Script, type Station } from "../model";
import type { RowLog } from "./ledger/row-log";
import { POOLS } from "./ledger/rows";
import { Quotas } from "./quotas";

/** What holds a whole station back, whatever Work it has: its pools, pauses, quotas, hours and schedule. */
export class Gates {
  readonly quotas: Quotas;
  readonly #script: Script;
  readonly #used: number[];
  /** By station, oldest first. Expired ones are swept at the station's next firing. */
  readonly #firings: Firing[][];

  constructor(
    { net, script }: Model,
    private readonly rows: RowLog,
  ) {
    this.quotas = new Quotas(rows.facts.quotas);
    this.#script = script;
    this.#used = net.pools.map(() => 0);
    this.#firings = net.stations.map(() => []);
    for (const key of rows.facts.firings.keys()) {
      const firing = rows.facts.firings.get(key) as Firing;
      this.#insert(firing);
    }
  }

  /** The first claim that does not fit now. */
  unmetClaim({ claims }: Station): Claim | undefined {
    for (const claim of claims) if (this.used(claim) + claim.units > claim.pool.capacity) return claim;
    return undefined;
  }

  used({ pool }: Pick<Claim, "pool">): number {
    return this.#used[pool.index] as number;
  }

  /** Takes a station's claims with 1, and gives them back with -1. */
  claim({ claims }: Station, sign: 1 | -1): void {
    for (const claim of claims) {
      const used = this.used(claim) + sign * claim.units;
      this.#used[claim.pool.index] = used;
      this.rows.write(POOLS, claim.pool.index, used);
    }
  }

  pause({ throttles }: Station, nowMs: number): void {
    for (const { index, pauseMs } of throttles) this.rows.facts.pauses.set(`${index}`, nowMs + pauseMs);
  }

  /** When the last pause of the station's throttles ends; 0 if there never was one. */
  pausedUntilMs({ throttles }: Station): number {
    let untilMs = 0;
    for (const { index } of throttles) untilMs = Math.max(untilMs, this.rows.facts.pauses.get(`${index}`) ?? 0);
    return untilMs;
  }

  addFiring(firing: Firing, nowMs: number): void {
    const firings = known(this.#firings[firing.station]);
    while (firings[0] && firings[0].expiresMs <= nowMs) this.spendFiring(firings[0]);
    this.#insert(firing);
    this.rows.facts.firings.set(`${firing.token.entry}`, firing);
  }

  /** Time Work that is put back is older than some that waits. */
  #insert(firing: Firing): void {
    const firings = known(this.#firings[firing.station]);
    firings.splice(firings.findLastIndex(({ token }) => token.entry < firing.token.entry) + 1, 0, firing);
  }

  /** The oldest time Work that is due and has not expired. */
  dueFiring(station: Station, nowMs: number): Firing | undefined {
    return known(this.#firings[station.index]).find(({ dueMs, expiresMs }) => dueMs <= nowMs && nowMs < expiresMs);
  }

  spendFiring(firing: Firing): void {
    const firings = known(this.#firings[firing.station]);
    firings.splice(firings.indexOf(firing), 1);
    this.rows.facts.firings.delete(`${firing.token.entry}`);
  }

  /** The first time from `fromMs` on that is within the station's working hours; Infinity if there is none. */
  inHoursFromMs({ opensAtMs }: Station, fromMs: number): number {
    const { startEpochMs } = this.#script;
    if (!isOnCalendar(this.#script, fromMs)) return Infinity;
    const openMs = opensAtMs ? opensAtMs(startEpochMs + fromMs) - startEpochMs : fromMs;
    return isOnCalendar(this.#script, openMs) ? openMs : Infinity;
  }

  /** The earliest time, from `nowMs` on, at which the station could start if nothing else happened; else Infinity. */
  opensAtMs(station: Station, nowMs: number): number {
    if (this.unmetClaim(station)) return Infinity;
    let unpausedMs = Math.max(nowMs, this.pausedUntilMs(station));
    if (station.quotas.length > 0 || station.opensAtMs)
      unpausedMs = this.inHoursFromMs(station, Math.max(unpausedMs, this.quotas.holding(station, nowMs)?.endMs ?? 0));
    if (!station.schedule) return unpausedMs;
    let earliestMs = Infinity;
    for (const { dueMs, expiresMs } of known(this.#firings[station.index])) {
      const startMs = dueMs > unpausedMs ? this.inHoursFromMs(station, dueMs) : unpausedMs;
      if (startMs < expiresMs) earliestMs = Math.min(earliestMs, startMs);
      if (earliestMs === unpausedMs) break;
    }
    return earliestMs;
  }
}
