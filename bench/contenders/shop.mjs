// One run of software-shop, written out by hand: the scenario's draws and a sweep's sums, and nothing else.
import TinyQueue from "tinyqueue";

const MINUTE_MS = 60_000;
const DEADLINE_MS = 120 * MINUTE_MS;
const ARRIVAL_MS = 360 * MINUTE_MS;
const Z_95 = 1.6448536269514722;
export const HORIZON_MS = 7 * 24 * 60 * MINUTE_MS;
export const TYPES = ["request", "feature", "change", "release-note", "chore"];
export const POOLS = [
  { name: "agents", capacity: 4 },
  { name: "runners", capacity: 2 },
];
const [REQUEST, FEATURE, CHANGE, NOTE, CHORE] = TYPES.keys();
const [AGENTS, RUNNERS] = POOLS.keys();
const NO_POOL = -1;

function takes(weight, result, medianMinutes, p95Minutes, cost) {
  const mu = Math.log(medianMinutes * MINUTE_MS);
  return { weight, result, mu, sigma: (Math.log(p95Minutes * MINUTE_MS) - mu) / Z_95, cost };
}

const A_MINUTE = [takes(1, "accepted", 1, 1, 0)];
/** Of the stations that share a pool, those of tier 0 take Work that is under way, and so go first. */
const STATIONS = [
  [AGENTS, 1, [takes(1, "accepted", 4, 10, 0.4)]],
  [AGENTS, 1, [takes(1, "accepted", 8, 20, 0.6)]],
  [NO_POOL, 1, A_MINUTE],
  [AGENTS, 0, [takes(0.7, "accepted", 30, 90, 2), takes(0.28, "again", 35, 90, 2.5), takes(0.02, "failed", 10, 60, 1)]],
  [RUNNERS, 0, [takes(0.85, "accepted", 9, 15, 0.1), takes(0.15, "again", 5, 15, 0.1)]],
  [AGENTS, 0, [takes(0.75, "accepted", 7, 20, 0.5), takes(0.25, "again", 9, 25, 0.5)]],
  [RUNNERS, 0, A_MINUTE],
  [NO_POOL, 1, A_MINUTE],
  [NO_POOL, 1, A_MINUTE],
].map(([pool, tier, choices]) => ({ pool, tier, choices }));
const [TRIAGE, PLAN, BRANCH, WRITE, , REVIEW, MERGE, ANNOUNCE, TIDY] = STATIONS.keys();
const ARRIVE = -1;
const TICK = -2;

const byTurn = (a, b) => STATIONS[a.station].tier - STATIONS[b.station].tier || a.rankMs - b.rankMs || a.id - b.id;

/** `after(ms, work)` is the clock's part: it must call `due(work, nowMs)` when that time has passed. */
export class ShopRun {
  nowMs = 0;
  cost = 0;
  created = 0;
  failed = 0;
  leadTimesMs = TYPES.map(() => []);
  stations = STATIONS.map(() => ({ dispatches: 0, waitMs: 0, busyMs: 0 }));
  pools = POOLS.map(({ capacity }) => ({ free: capacity, busyMs: 0, waiting: new TinyQueue([], byTurn) }));

  constructor(seed, after) {
    this.state = Math.imul(seed, 0x85ebca77);
    this.after = after;
  }

  start() {
    this.after(0, this.#record(REQUEST, ARRIVE));
    this.after(ARRIVAL_MS, this.#record(CHORE, TICK));
  }

  due(work, nowMs) {
    this.nowMs = nowMs;
    if (work.station === ARRIVE) {
      this.#create(REQUEST, TRIAGE);
      this.after(this.#gapMs(), work);
    } else if (work.station === TICK) {
      this.#create(CHORE, TIDY);
      this.after(ARRIVAL_MS, work);
    } else {
      const { pool } = STATIONS[work.station];
      if (pool !== NO_POOL) this.pools[pool].free++;
      this.#route(work);
    }
    for (const pool of this.pools) {
      for (; pool.free > 0 && pool.waiting.length > 0; pool.free--) this.#dispatch(pool.waiting.pop());
    }
  }

  #uniform() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let hash = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    hash = Math.imul(hash ^ (hash >>> 15), 0x735a2d97);
    return ((hash ^ (hash >>> 15)) >>> 0) / 2 ** 32;
  }

  #normal() {
    for (;;) {
      const x = 2 * this.#uniform() - 1;
      const y = 2 * this.#uniform() - 1;
      const square = x * x + y * y;
      if (square > 0 && square <= 1) return y * Math.sqrt((-2 * Math.log(square)) / square);
    }
  }

  #gapMs() {
    return Math.round(ARRIVAL_MS * -Math.log1p(-this.#uniform()));
  }

  #record(type, station, parent) {
    const { created: id, nowMs } = this;
    const rankMs = parent?.rankMs ?? Number.MAX_SAFE_INTEGER;
    return { id, type, station, parent, rankMs, bornMs: nowMs, sinceMs: nowMs, result: "", writes: 0, reviews: 0 };
  }

  #create(type, station, parent) {
    this.created++;
    this.#offer(this.#record(type, station, parent), station);
  }

  #offer(work, station) {
    work.station = station;
    work.sinceMs = this.nowMs;
    const { pool } = STATIONS[station];
    if (pool === NO_POOL) this.#dispatch(work);
    else this.pools[pool].waiting.push(work);
  }

  #dispatch(work) {
    const { pool, choices } = STATIONS[work.station];
    let index = 0;
    if (choices.length > 1) {
      for (let left = this.#uniform(); index < choices.length - 1 && left >= choices[index].weight; index++) {
        left -= choices[index].weight;
      }
    }
    const { result, mu, sigma, cost } = choices[index];
    const drawnMs = sigma === 0 ? MINUTE_MS : Math.round(Math.exp(mu + sigma * this.#normal()));
    const durationMs = Math.min(drawnMs, DEADLINE_MS);
    const busyMs = Math.min(durationMs, HORIZON_MS - this.nowMs);
    const sums = this.stations[work.station];
    sums.dispatches++;
    sums.waitMs += this.nowMs - work.sinceMs;
    sums.busyMs += busyMs;
    if (pool !== NO_POOL) this.pools[pool].busyMs += busyMs;
    this.cost += cost;
    work.result = drawnMs > DEADLINE_MS ? "timeout" : result;
    this.after(durationMs, work);
  }

  #route(work) {
    const { station, result } = work;
    work.rankMs = Math.min(work.rankMs, this.nowMs);
    if (station === WRITE) work.writes++;
    if (station === REVIEW) work.reviews++;
    const next = result === "again" ? WRITE : result === "timeout" ? station : undefined;
    if (result === "failed" || (next === WRITE && (work.writes >= 10 || work.reviews >= 4))) this.#end(work, true);
    else if (next !== undefined) this.#offer(work, next);
    else if (station === PLAN) this.#create(CHANGE, BRANCH, work);
    else if (station >= BRANCH && station < MERGE) this.#offer(work, station + 1);
    else {
      this.#end(work, false);
      if (station === MERGE) this.#create(NOTE, ANNOUNCE, work);
      if (station !== TRIAGE) return;
      for (let count = 2 + Math.floor(5 * this.#uniform()); count > 0; count--) this.#create(FEATURE, PLAN, work);
    }
  }

  /** A change leaves the board, and ends its feature. A chore exists only once its dispatch has ended. */
  #end(work, isFailed) {
    this.leadTimesMs[work.type].push(work.type === CHORE ? 0 : this.nowMs - work.bornMs);
    if (work.type === CHANGE) this.#end(work.parent, isFailed);
    else if (isFailed) this.failed++;
  }
}
