// `sweep --jobs 1` on software-shop, against the release, a bare loop and simjs.
import { join } from "node:path";
import { against, IS_BRIEF, ratioText } from "../measure.mjs";
import { ROOT } from "../release.mjs";
import { raceSweeps, withShopFiles } from "../sweeps.mjs";

const RUNS = IS_BRIEF ? 30 : 900;
const MOST_OVER_FLOOR = 1.25;

/** They are far faster, so they do more runs to leave start-up as small a part. */
const bare = (clock) => ({
  runs: 10 * RUNS,
  argumentsFor: (runs) => [join(ROOT, "bench/contenders/shop-sweep.mjs"), clock, String(runs)],
});

export default async function sweepSection() {
  const [ours, , floor, simjs] = withShopFiles((inputs) =>
    raceSweeps("Sweep: `software-shop`", inputs, RUNS, { "The floor": bare("floor"), simjs: bare("simjs") }),
  );
  const ratios = `${against(floor / ours, MOST_OVER_FLOOR)} in \`sweep\`, and ${ratioText(floor / simjs)} in simjs`;
  console.log(`\nAgainst the floor, a run takes ${ratios}.`);
}
