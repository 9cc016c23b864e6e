// `pipeline` in emulate(), in the floor, and in the peers.
import { floor } from "../contenders/floor.mjs";
import { stream } from "../contenders/ours.mjs";
import { inSimjs } from "../contenders/simjs.mjs";
import { inXState } from "../contenders/xstate.mjs";
import { microsecondsText, printTable, race, ratioText, repeatsFor, sizeText } from "../measure.mjs";
import { pipeline } from "../workloads.mjs";

const PEERS = { simjs: inSimjs, XState: inXState };
/** simjs grows quadratically, so 1M Work would take it many minutes. */
const MOST_FOR_PEERS = 100_000;
const SIZES = [1_000, 10_000, 100_000, 1_000_000];
const ROUNDS = 3;

const WARM_UP = pipeline(15_000);

export default async function peersSection() {
  const rows = [];
  for (const size of SIZES) {
    const workload = pipeline(size);
    const entrants = Object.entries({ floor, stream, ...(size <= MOST_FOR_PEERS && PEERS) });
    const contenders = Object.fromEntries(
      entrants.map(([name, enter]) => [name, { ...enter(workload, repeatsFor(size)), warmUp: enter(WARM_UP).run }]),
    );
    const results = await race(contenders, ROUNDS);
    const ratioOf = (name) => results[name].ms / results.floor.ms;
    rows.push([
      sizeText(size),
      microsecondsText(results.floor),
      ...["stream", ...Object.keys(PEERS)].map((name) => (results[name] ? ratioText(ratioOf(name)) : "not run")),
    ]);
  }
  const header = ["Work", "Floor, an event", "`emulate()`", ...Object.keys(PEERS)];
  printTable("`pipeline` against the floor", header, rows);
}
