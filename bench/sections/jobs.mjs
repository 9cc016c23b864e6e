// A sweep on one thread and on two.
import { availableParallelism } from "node:os";
import { atLeast, IS_BRIEF, printTable, ratioText } from "../measure.mjs";
import { ROOT } from "../release.mjs";
import { sweepArguments, timed, withShopFiles } from "../sweeps.mjs";

// Each thread first spends seconds compiling the kernel, for which a single job borrows the second core. A short sweep
// would time that instead.
const RUNS = IS_BRIEF ? 40 : 2_000;
const LEAST_SPEED_UP = 1.4;

export default async function jobsSection() {
  const [one, two] = withShopFiles((inputs) => [1, 2].map((jobs) => timed(sweepArguments(ROOT, inputs, RUNS, jobs))));
  if (one.stdout !== two.stdout) throw new Error("The result of the sweep depends on --jobs.");
  const figures = ({ seconds }) => [`${seconds.toFixed(1)} s`, (RUNS / seconds).toFixed(1)];
  printTable(
    `${RUNS} runs of \`software-shop\` on ${availableParallelism()} cores`,
    ["Jobs", "Wall time", "Runs a second", "Speed-up"],
    [
      [1, ...figures(one), ratioText(1)],
      [2, ...figures(two), atLeast(one.seconds / two.seconds, LEAST_SPEED_UP)],
    ],
  );
}
