// node shop-sweep.mjs floor|simjs RUNS: sweeps the hand-written software-shop, and prints figures as `sweep --json` does.
import TinyQueue from "tinyqueue";
import { HORIZON_MS, POOLS, ShopRun, TYPES } from "./shop.mjs";
import { simjs } from "./simjs-package.mjs";

function onHeap(seed) {
  const timers = new TinyQueue([], (a, b) => a.dueMs - b.dueMs);
  const run = new ShopRun(seed, (ms, work) => timers.push({ dueMs: run.nowMs + ms, work }));
  run.start();
  for (let next = timers.pop(); next.dueMs <= HORIZON_MS; next = timers.pop()) run.due(next.work, next.dueMs);
  return run;
}

/** simjs keeps the time. Its own queues have no priorities, so the pools stay the floor's. */
class Shop extends simjs.Entity {
  start(seed) {
    this.run = new ShopRun(seed, (ms, work) => this.setTimer(ms).done(this.due, this, work));
    this.run.start();
  }

  due(work) {
    this.run.due(work, this.time());
  }
}

function onSimjs(seed) {
  const sim = new simjs.Sim();
  const shop = sim.addEntity(Shop, "shop", seed);
  sim.simulate(HORIZON_MS);
  return shop.run;
}

class Mean {
  count = 0;
  mean = 0;
  squares = 0;

  add(value) {
    const step = value - this.mean;
    this.mean += step / ++this.count;
    this.squares += step * (value - this.mean);
  }

  toJSON() {
    const { mean, count, squares } = this;
    const half = (1.96 * Math.sqrt(squares)) / count;
    return { mean, low: mean - half, high: mean + half };
  }
}

const means = (...names) => Object.fromEntries(names.map((name) => [name, new Mean()]));
const point = {
  ...means("cost", "finished", "unfinished", "failedShare", "leadTimeMs"),
  workTypes: TYPES.map((name) => ({ name, ...means("finished", "leadTimeMs", "p95LeadTimeMs") })),
  resources: POOLS.map(({ name }) => ({ name, ...means("utilization") })),
};

function add(run) {
  let finished = 0;
  let leadMs = 0;
  for (const [type, timesMs] of run.leadTimesMs.entries()) {
    const sorted = Float64Array.from(timesMs).sort();
    const sumMs = timesMs.reduce((sum, ms) => sum + ms, 0);
    const figures = point.workTypes[type];
    figures.finished.add(sorted.length);
    figures.leadTimeMs.add(sumMs / sorted.length);
    figures.p95LeadTimeMs.add(sorted[Math.ceil(0.95 * sorted.length) - 1]);
    finished += sorted.length;
    leadMs += sumMs;
  }
  point.cost.add(run.cost);
  point.finished.add(finished);
  point.unfinished.add(run.created - finished);
  point.failedShare.add(run.failed / (run.created - run.leadTimesMs[TYPES.indexOf("change")].length));
  point.leadTimeMs.add(leadMs / finished);
  for (const [pool, { capacity }] of POOLS.entries()) {
    point.resources[pool].utilization.add(run.pools[pool].busyMs / capacity / HORIZON_MS);
  }
}

const [clock, runs] = process.argv.slice(2);
const runOnce = { floor: onHeap, simjs: onSimjs }[clock];
for (let seed = 1; seed <= Number(runs); seed++) add(runOnce(seed));
console.log(JSON.stringify({ points: [point] }));
