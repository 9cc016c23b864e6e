// Times the built command as a user runs it, start-up included, on one thread and on two.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { printTable, ratioText } from "../measure.mjs";
import { softwareShop } from "../software-shop.mjs";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const CAPACITIES = [2, 3, 4, 8];
// Each thread first spends seconds compiling the kernel, for which a single job borrows the second core. A short sweep
// would time that instead.
const RUNS = 225;
const LEAST_SPEED_UP = 1.4;

function timed(cwd, ...args) {
  const startedMs = performance.now();
  const inputs = ["factory.json", "--scenario", "scenario.json", "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args, ...inputs], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
  return { seconds: (performance.now() - startedMs) / 1_000, stdout };
}

export default async function sweepSection() {
  const folder = mkdtempSync(join(tmpdir(), "factory-emulator-bench-"));
  try {
    const { factory, scenario } = softwareShop();
    writeFileSync(join(folder, "factory.json"), JSON.stringify(factory));
    writeFileSync(join(folder, "scenario.json"), JSON.stringify(scenario));
    const { dispatches } = JSON.parse(timed(folder, "run").stdout);
    const [one, two] = [1, 2].map((jobs) =>
      timed(folder, "sweep", `--vary=agents=${CAPACITIES}`, `--runs=${RUNS}`, `--jobs=${jobs}`),
    );
    if (one.stdout !== two.stdout) throw new Error("The result of the sweep depends on --jobs.");

    const runs = RUNS * CAPACITIES.length;
    const speedUp = one.seconds / two.seconds;
    const miss = speedUp >= LEAST_SPEED_UP ? "" : ` (misses ${ratioText(LEAST_SPEED_UP)})`;
    const figures = ({ seconds }) => [`${seconds.toFixed(1)} s`, (runs / seconds).toFixed(1)];
    const size = `${factory.workstations.length} workstations, about ${dispatches} dispatches a run`;
    printTable(
      `Sweep: ${runs} runs of a virtual week (${size}), on ${availableParallelism()} cores`,
      ["Jobs", "Wall time", "Runs a second", "Speed-up"],
      [
        [1, ...figures(one), ratioText(1)],
        [2, ...figures(two), ratioText(speedUp) + miss],
      ],
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
