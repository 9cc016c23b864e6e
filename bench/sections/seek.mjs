// A player's seek in 100,000 events, against a replay of them from the start.
import { emulate, replayRecording } from "factory-emulator";
import { board, metrics, throughput } from "factory-emulator/operators";
import { createPlayer } from "factory-emulator/state";
import { lastValueFrom } from "rxjs";
import { against, IS_BRIEF, median, printTable, startStopwatch } from "../measure.mjs";
import { pipeline } from "../workloads.mjs";

/** Each Work of `pipeline` makes six events. */
const WORK = IS_BRIEF ? 2_000 : 16_700;
const SEEKS = 40;
const ROUNDS = IS_BRIEF ? 1 : 3;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

async function replayMs(events) {
  const elapsedMs = startStopwatch();
  (await lastValueFrom(replayRecording({ events }).pipe(board()))).dispatches();
  return elapsedMs();
}

/** The first pass to the end, and then the mean of seeks to times all over the run, none of them visited before. */
function seekMs(options, endMs) {
  const player = createPlayer(options);
  const states = [
    player.dispatches$,
    player.count$("coat:cut"),
    player.project(metrics()),
    player.project(throughput()),
  ];
  for (const state$ of states) state$.subscribe();
  const passMs = startStopwatch();
  player.seek(endMs);
  const firstMs = passMs();
  const elapsedMs = startStopwatch();
  for (let seek = 1; seek <= SEEKS; seek++) {
    const atMs = Math.floor(endMs * ((seek * GOLDEN_RATIO) % 1));
    player.seek(atMs);
    if (player.clock$.getValue() !== atMs || player.dispatches$.getValue().length === 0)
      throw new Error("The seek went wrong.");
  }
  const meanMs = elapsedMs() / SEEKS;
  player.dispose();
  return { firstMs, meanMs };
}

export default async function seekSection() {
  const { factory, scenario } = pipeline(WORK);
  const events = [];
  let endMs = 0;
  await emulate({ factory, scenario }).forEach((step) => {
    for (const event of step.events) events.push(event);
    endMs = step.virtualElapsedMs;
  });
  const sources = { "A recording": { recording: { events } }, "An emulation": { factory, scenario } };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({ replay: await replayMs(events), seeks: Object.values(sources).map((one) => seekMs(one, endMs)) });
  }
  const replay = median(rounds.map((round) => round.replay));
  printTable(
    `A seek in ${events.length.toLocaleString("en")} events, with two projections`,
    ["Source", "A replay into `board()`", "The first pass", "A seek", "Against the replay"],
    Object.keys(sources).map((name, index) => {
      const [firstMs, meanMs] = ["firstMs", "meanMs"].map((key) =>
        median(rounds.map(({ seeks }) => seeks[index][key])),
      );
      const share = against(meanMs / replay, 1 / 20, (ratio) => `1/${Math.round(1 / ratio)}`);
      return [name, `${replay.toFixed(0)} ms`, `${firstMs.toFixed(0)} ms`, `${meanMs.toFixed(1)} ms`, share];
    }),
  );
}
