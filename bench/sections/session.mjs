// The session against the stream, and the cost of one step as the board grows.
import { emulate } from "factory-emulator";
import { skip, take } from "rxjs";
import { createSession, session, stream } from "../contenders/ours.mjs";
import { against, median, microsecondsText, printTable, race, repeatsFor, startStopwatch } from "../measure.mjs";
import { pipeline } from "../workloads.mjs";

const BOARDS = [1_000, 100_000];
const TIMED_STEPS = 6_000;
/** With 1k Work the pool's queue lasts for about 375 steps. */
const STEPS_IN_A_RUN = 300;
const ROUNDS = 3;

const STEPS_TO_SKIP = 10;

/** `pipeline` with all Work waiting for the pool from the start, so that a step holds 8 or 16 events at any size. */
function queueOf(size) {
  const workload = pipeline(size);
  for (const { works } of workload.scenario.initialSubmissions) for (const work of works) work.state = "cut";
  return workload;
}

const stepsFor = (size) => (size > 1_000 ? TIMED_STEPS : STEPS_IN_A_RUN);

async function advancing(size) {
  const running = createSession(queueOf(size), (event) => JSON.stringify(event));
  await running.start();
  for (let step = 0; step < STEPS_TO_SKIP; step++) await running.advanceToNext();
  const elapsedMs = startStopwatch({ collects: size > 1_000 });
  for (let step = 0; step < stepsFor(size); step++) await running.advanceToNext();
  return elapsedMs();
}

async function readingCounts(size) {
  const { factory, scenario } = queueOf(size);
  let elapsedMs;
  let waiting = 0;
  await emulate({ factory, scenario })
    .pipe(skip(STEPS_TO_SKIP), take(stepsFor(size) + 1))
    .forEach(({ events, snapshot }) => {
      for (const event of events) JSON.stringify(event);
      waiting = snapshot.counts["coat:cut"];
      elapsedMs ??= startStopwatch({ collects: size > 1_000 });
    });
  if (!(waiting > size / 10)) throw new Error("The queue ran out before the timed steps did.");
  return elapsedMs();
}

/** `timeSteps` times one run's steps and not its start. Short runs repeat. */
async function stepRow(name, timeSteps) {
  const samples = BOARDS.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, size] of BOARDS.entries()) {
      let ms = 0;
      for (let steps = 0; steps < TIMED_STEPS; steps += stepsFor(size)) ms += await timeSteps(size);
      if (round > 0) samples[index].push((1_000 * ms) / TIMED_STEPS);
    }
  }
  const [small, large] = samples.map(median);
  return [name, `${small.toFixed(0)} µs`, `${large.toFixed(0)} µs`, against(large / small, 2)];
}

export default async function sessionSection() {
  const workload = pipeline(10_000);
  const repeats = repeatsFor(10_000);
  const results = await race({ stream: stream(workload, repeats), session: session(workload, repeats) }, ROUNDS);
  printTable(
    "The session, with an async sink, on `pipeline` at 10k",
    ["`emulate()`, an event", "Session, an event", "Ratio"],
    [[...Object.values(results).map(microsecondsText), against(results.session.ms / results.stream.ms, 2)]],
  );
  printTable(
    "One step, by the Work on the board",
    ["Step", "1k", "100k", "Ratio"],
    [
      await stepRow("`advanceToNext()`, state unread", advancing),
      await stepRow("A Step, with `snapshot.counts` read", readingCounts),
    ],
  );
}
