// What stays on the heap after a full collection, during a run and after it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { emulate } from "factory-emulator";
import { against, printTable } from "../measure.mjs";
import { loop, pipeline } from "../workloads.mjs";

const MILLION = 1_000_000;
const NO_LIMITS = { maxCompletedDispatches: Infinity, maxEvents: Infinity };
const MOST_BYTES_A_WORK = 1_500;
const MOST_GROWTH_BYTES = 1e6;
const HEAP_CAP_MB = 48;
const SETTLING_MS = 500;

function heapBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

const bytesText = (bytes) => `${Math.round(bytes)} bytes`;
const megabytesText = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;

/** The caller's own inputs are not counted; the run's copy of them is. Big batches are passed over, as events are. */
async function bytesForEachWork() {
  const { factory, scenario } = pipeline(MILLION);
  const before = heapBytes();
  let mostBytes = 0;
  let endBytes = 0;
  await emulate({ factory, scenario }).forEach(({ tick, status }) => {
    if (tick % 40_000 !== 19_000 && status !== "finished") return;
    endBytes = heapBytes() - before;
    mostBytes = Math.max(mostBytes, endBytes);
  });
  return [mostBytes / MILLION, endBytes / MILLION];
}

/** From the 100,000th time round to the millionth, while one early Step is held, its snapshot unread. */
async function growthInALoop() {
  const { factory, scenario } = loop(MILLION);
  const readings = [];
  let early;
  await emulate({ factory, scenario, limits: NO_LIMITS }).forEach((step) => {
    if (step.tick === 2) early = step;
    if (step.tick === MILLION / 5 || step.tick === 2 * MILLION) readings.push(heapBytes());
  });
  if (early.snapshot.works()[0].visits.sew !== 1) throw new Error("The early Step shows a later board.");
  return readings[1] - readings[0];
}

/** What an early Step keeps alive once a run of 100k Work is over, against what it kept when it was new. */
async function keptByAnEarlyStep() {
  const { factory, scenario } = pipeline(100_000);
  const kept = [];
  for (const lastTick of [10, Infinity]) {
    const held = await new Promise((resolve, reject) => {
      const steps = [];
      const subscription = emulate({ factory, scenario }).subscribe({
        next(step) {
          if (step.tick === 10) steps.push(step);
          if (step.tick !== lastTick && step.status !== "finished") return;
          subscription.unsubscribe();
          // The engine holds on to a run for a moment after it was cut off.
          setTimeout(resolve, SETTLING_MS, steps);
        },
        error: reject,
      });
    });
    const holding = heapBytes();
    held.length = 0;
    kept.push(holding - heapBytes());
  }
  return kept[1] - kept[0];
}

/** Node ends the process, and so this throws, if the events pile up in memory. */
function bytesWrittenUnderACap() {
  const folder = mkdtempSync(join(tmpdir(), "factory-emulator-bench-"));
  const [factory, scenario, events] = ["factory.json", "scenario.json", "events"].map((name) => join(folder, name));
  try {
    const workload = loop(200_000);
    writeFileSync(factory, JSON.stringify(workload.factory));
    writeFileSync(scenario, JSON.stringify(workload.scenario));
    const args = ["dist/cli/main.js", "run", factory, "--scenario", scenario, "--events", events];
    execFileSync(process.execPath, [`--max-old-space-size=${HEAP_CAP_MB}`, ...args]);
    return statSync(events).size;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export default async function memorySection() {
  const [most, atTheEnd] = await bytesForEachWork();
  printTable(
    "Memory",
    ["Case", "Figure"],
    [
      ["`pipeline` at 1M: for each Work, the most of 11 readings", against(most, MOST_BYTES_A_WORK, bytesText)],
      ["The same, at the last Step", against(atTheEnd, MOST_BYTES_A_WORK, bytesText)],
      [
        "`loop` at 1M, an early Step held: growth from the 100,000th time round",
        against(await growthInALoop(), MOST_GROWTH_BYTES, megabytesText),
      ],
      [
        "`pipeline` at 100k: what an early Step holds after the run, beyond what it held when new",
        against(await keptByAnEarlyStep(), MOST_GROWTH_BYTES, megabytesText),
      ],
      [
        `\`run --events\`: written to disk with the heap capped at ${HEAP_CAP_MB} MB`,
        megabytesText(bytesWrittenUnderACap()),
      ],
    ],
  );
}
