// `pipeline` in emulate(), in the floor, and in the peers.
import { floor } from "../contenders/floor.mjs";
import { stream } from "../contenders/ours.mjs";
import { inSimjs } from "../contenders/simjs.mjs";
import { inXState } from "../contenders/xstate.mjs";
import { against, microsecondsText, printTable, race, ratioText, repeatsFor, sizeText } from "../measure.mjs";
import { pipeline } from "../workloads.mjs";

const PEERS = { simjs: inSimjs, XState: inXState };
/** simjs grows quadratically, so 1M Work would take it many minutes. */
const MOST_FOR_PEERS = 100_000;
/** The sizes with a target take the most turns: a median of 5 wanders by more than the margin. */
const ROUNDS = new Map([
  [1_000, 5],
  [10_000, 15],
  [100_000, 15],
  [1_000_000, 3],
]);
const TARGETS = new Map([
  [10_000, 2],
  [100_000, 2],
]);

const WARM_UP = pipeline(15_000);

/** What is left of a tiny run of each rival. It keeps their hidden classes alive, as `emulate` does its own. */
export const SPECIMENS = [floor, ...Object.values(PEERS)].map((enter) => enter(pipeline(10)).run(() => {}));

export default async function peersSection() {
  const rows = [];
  for (const [size, rounds] of ROUNDS) {
    const workload = pipeline(size);
    const entrants = Object.entries({ floor, stream, ...(size <= MOST_FOR_PEERS && PEERS) });
    const contenders = Object.fromEntries(
      entrants.map(([name, enter]) => [name, { ...enter(workload, repeatsFor(size)), warmUp: enter(WARM_UP).run }]),
    );
    if (TARGETS.has(size)) contenders.cold = stream(workload, repeatsFor(size));
    const results = await race(contenders, rounds);
    const ratioOf = (name) => results[name].ms / results.floor.ms;
    rows.push([
      sizeText(size),
      microsecondsText(results.floor),
      against(ratioOf("stream"), TARGETS.get(size) ?? Infinity),
      ...[...Object.keys(PEERS), "cold"].map((name) => (results[name] ? ratioText(ratioOf(name)) : "not run")),
    ]);
  }
  const header = ["Work", "Floor, an event", "`emulate()`", ...Object.keys(PEERS), "`emulate()`, no warm-up"];
  printTable("`pipeline` against the floor", header, rows);
}
