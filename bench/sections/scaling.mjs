// The cost of an event as the run grows.
import { stream } from "../contenders/ours.mjs";
import { against, microsecondsText, printTable, race, repeatsFor, sizeText } from "../measure.mjs";
import { family, loop, pipeline, WORKLOADS } from "../workloads.mjs";

const SIZES = [1_000, 10_000, 100_000];
const STATIONS = [10, 1_000];
const BUSY_STATIONS = 3;
const MOST_GROWTH = 1.5;
const ROUNDS = 3;

async function row(name, contenders) {
  const results = Object.values(await race({ ...contenders }, ROUNDS));
  const [before, last] = results.slice(-2).map(({ microsecondsPerEvent }) => microsecondsPerEvent);
  return [name, ...results.map(microsecondsText), against(last / before, MOST_GROWTH)];
}

export default async function scalingSection() {
  const rows = [];
  for (const [name, make] of Object.entries({ ...WORKLOADS, loop, family })) {
    const contenders = SIZES.map((size) => stream(make(size), repeatsFor(size)));
    rows.push(await row(name, contenders));
  }
  printTable("Cost of an event, by size", ["Workload", ...SIZES.map(sizeText), "100k against 10k"], rows);

  const widths = STATIONS.map((count) => stream(pipeline(10_000, count - BUSY_STATIONS), 3));
  printTable(
    "Cost of an event, by stations",
    ["Workload", ...STATIONS.map((count) => `${count} stations`), "Ratio"],
    [await row("pipeline, 10k", widths)],
  );
}
