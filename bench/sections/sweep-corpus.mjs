// `sweep --jobs 1` on a real Factory, against the release.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { IS_BRIEF } from "../measure.mjs";
import { ROOT } from "../release.mjs";
import { raceSweeps } from "../sweeps.mjs";

const RUNS = IS_BRIEF ? 20 : 300;
const FACTORY = join(ROOT, "../shared/corpus/factories/infinite-you");
const SCENARIO = join(ROOT, "examples/scenarios/infinite-you-week.yaml");

export default async function sweepCorpusSection() {
  if (existsSync(FACTORY)) raceSweeps("Sweep: a week of `infinite-you`", [FACTORY, "--scenario", SCENARIO], RUNS);
  else console.log("\nThere is no corpus in ../shared, so `sweep-corpus` was skipped.");
}
