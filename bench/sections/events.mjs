// The cost of an event from emulate(), against the release and the floor.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { floor } from "../contenders/floor.mjs";
import { stream, streamOf } from "../contenders/ours.mjs";
import { against, createConsumer, IS_BRIEF, microsecondsText, printTable, race, sizeText } from "../measure.mjs";
import { builtRelease } from "../release.mjs";
import { softwareShop } from "../software-shop.mjs";
import { pipeline } from "../workloads.mjs";

const MOST_OVER_RELEASE = 1.15;
const MOST_OVER_FLOOR = 1.25;
const PIPELINES = IS_BRIEF
  ? [{ size: 2_000, repeats: 1, rounds: 1 }]
  : [
      { size: 10_000, repeats: 1, rounds: 7 },
      { size: 100_000, repeats: 1, rounds: 3 },
    ];
const SHOP = IS_BRIEF ? { repeats: 2, rounds: 1 } : { repeats: 15, rounds: 5 };
const WARM_UP = pipeline(5_000);

function row(name, { ours, release, floor }) {
  const over = (other, most) => against(ours.microsecondsPerEvent / other.microsecondsPerEvent, most);
  const ofFloor = floor ? [microsecondsText(floor), over(floor, MOST_OVER_FLOOR)] : ["none", "none"];
  return [name, microsecondsText(ours), microsecondsText(release), over(release, MOST_OVER_RELEASE), ...ofFloor];
}

const enterEach = (entrants, enter) =>
  Object.fromEntries(Object.entries(entrants).map(([name, entrant]) => [name, enter(entrant)]));

export default async function eventsSection() {
  const release = streamOf((await import(pathToFileURL(join(builtRelease(), "dist/index.js")))).emulate);
  const rows = [];
  for (const { size, repeats, rounds } of PIPELINES) {
    const contenders = enterEach({ ours: stream, release, floor }, (enter) => ({
      ...enter(pipeline(size), repeats),
      warmUp: enter(WARM_UP).run,
    }));
    rows.push(row(`\`pipeline\`, ${sizeText(size)}`, await race(contenders, rounds)));
  }

  // The release draws other values from the same seed, so here each is held to its own count of dispatches.
  const contenders = {};
  for (const [name, enter] of Object.entries({ ours: stream, release })) {
    const { totals, take } = createConsumer();
    await enter(softwareShop()).run(take);
    contenders[name] = enter({ ...softwareShop(), dispatches: totals.dispatches }, SHOP.repeats);
  }
  rows.push(row("`software-shop`", await race(contenders, SHOP.rounds)));
  printTable("The cost of an event", ["Workload", "`emulate()`", "The release", "Ratio", "The floor", "Ratio"], rows);
}
