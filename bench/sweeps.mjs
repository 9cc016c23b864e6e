// Times sweeps as a user runs them: each in a process of its own, in wall time, start-up included.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { atLeast, IS_BRIEF, median, printTable, ratioText } from "./measure.mjs";
import { builtRelease, ROOT } from "./release.mjs";
import { softwareShop } from "./software-shop.mjs";

const ROUNDS = IS_BRIEF ? 1 : 3;
const LEAST_GAIN = 3;
/** Beyond chance, for the corners of the rules that a bare loop leaves out. */
const LIKE_SHARE = 0.02;

export function timed(args) {
  const startedMs = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  const seconds = (performance.now() - startedMs) / 1_000;
  // A sweep exits 1, with its whole result, if some run misses the scenario's `expect`.
  if (status > 1 || !stdout) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
  return { seconds, stdout };
}

/** Calls `use` with the arguments that name software-shop's files. */
export function withShopFiles(use) {
  const folder = mkdtempSync(join(tmpdir(), "factory-emulator-bench-"));
  try {
    const [factory, scenario] = ["factory", "scenario"].map((name) => {
      writeFileSync(join(folder, `${name}.json`), JSON.stringify(softwareShop()[name]));
      return join(folder, `${name}.json`);
    });
    return use([factory, "--scenario", scenario]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function sweepArguments(root, inputs, runs, jobs = 1) {
  return [join(root, "dist/cli/main.js"), "sweep", ...inputs, "--json", `--runs=${runs}`, `--jobs=${jobs}`];
}

/** Not lead time or the failed share, which the release takes over other Work. */
function figuresOf(stdout) {
  const [{ cost, finished, resources }] = JSON.parse(stdout).points;
  const pools = Object.fromEntries(resources.map(({ name, utilization }) => [name, utilization]));
  return { cost, finished, ...pools };
}

/** A contender that gives other means has done other work, and its time says nothing. */
function checkLikeMeans(name, figures, expected) {
  for (const [key, { mean, high }] of Object.entries(expected)) {
    const other = figures[key];
    const allowed = high - mean + (other.high - other.mean) + LIKE_SHARE * mean;
    if (!(Math.abs(other.mean - mean) <= allowed)) throw new Error(`${name} gives ${key} ${other.mean}, not ${mean}.`);
  }
}

/**
 * Prints a table of the change, the release and `others`, which take turns, and gives each one's runs a second.
 * A contender is `{runs, argumentsFor(runs)}`.
 */
export function raceSweeps(title, inputs, runs, others = {}) {
  const command = (root) => ({ runs, argumentsFor: (count) => sweepArguments(root, inputs, count) });
  const contenders = Object.entries({ "`sweep`": command(ROOT), "The release": command(builtRelease()), ...others });
  const samples = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [, it]] of contenders.entries()) samples[index].push(timed(it.argumentsFor(it.runs)));
  }
  const results = contenders.map(([name, { runs, argumentsFor }], index) => {
    checkLikeMeans(name, figuresOf(samples[index][0].stdout), figuresOf(samples[0][0].stdout));
    const seconds = median(samples[index].map((sample) => sample.seconds));
    return { name, runs, seconds, rate: runs / seconds, startUpShare: timed(argumentsFor(1)).seconds / seconds };
  });
  printTable(
    title,
    ["Contender", "Runs", "Wall time", "Of it, start-up", "Runs a second", "Against the release"],
    results.map(({ name, runs, seconds, rate, startUpShare }, index) => [
      name,
      runs,
      `${seconds.toFixed(1)} s`,
      `${Math.round(100 * startUpShare)}%`,
      rate.toFixed(1),
      index === 0 ? atLeast(rate / results[1].rate, LEAST_GAIN) : ratioText(rate / results[1].rate),
    ]),
  );
  return results.map(({ rate }) => rate);
}
