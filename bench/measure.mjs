/** `--brief` shows that a section works, in seconds. Its figures mean little. */
export const IS_BRIEF = process.env.BENCH_BRIEF === "true";

/** The consumer of every contender: it turns each event into JSON text, and keeps only counts. */
export function createConsumer() {
  const totals = { events: 0, dispatches: 0, characters: 0 };
  const take = (event) => {
    totals.events += 1;
    if (event.type === "DISPATCH_REQUEST") totals.dispatches += 1;
    totals.characters += JSON.stringify(event).length;
  };
  return { totals, take };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Gives a function that reads the CPU time since. It is the whole process's, so the collector's threads count. */
export function startStopwatch({ collects = true } = {}) {
  if (collects) globalThis.gc();
  const before = process.cpuUsage();
  return () => {
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1_000;
  };
}

/** Small runs repeat, so that every round does the work of 100k and no size is timed more coarsely than another. */
export const repeatsFor = (size) => Math.ceil(100_000 / size);

/**
 * Runs the contenders in turn, `rounds` times over, and gives each one's median CPU time for one run. A contender is
 * `{run(take), dispatches, repeats?, warmUp?}`; short ones repeat within a round, to be measurable. Each turn starts
 * with a full collection, which also makes V8 drop the compiled code of whoever has been idle: `warmUp` then runs,
 * untimed. If no contender has one, a first round goes untimed.
 */
export async function race(contenders, rounds) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, { timesMs: [] }]));
  const firstRound = Object.values(contenders).some(({ warmUp }) => warmUp) ? 1 : 0;
  for (let round = firstRound; round <= rounds; round++) {
    for (const [name, { run, dispatches, repeats = 1, warmUp }] of Object.entries(contenders)) {
      const { totals, take } = createConsumer();
      globalThis.gc();
      await warmUp?.(createConsumer().take);
      const elapsedMs = startStopwatch({ collects: false });
      for (let repeat = 0; repeat < repeats; repeat++) await run(take);
      const ms = elapsedMs();
      if (totals.dispatches !== dispatches * repeats) {
        throw new Error(`${name} started ${totals.dispatches / repeats} dispatches, not ${dispatches}.`);
      }
      if (round > 0) results[name].timesMs.push(ms / repeats);
      Object.assign(results[name], { events: totals.events / repeats, characters: totals.characters / repeats });
    }
  }
  for (const result of Object.values(results)) {
    result.ms = median(result.timesMs);
    result.microsecondsPerEvent = (1_000 * result.ms) / result.events;
  }
  return results;
}

export const sizeText = (size) => (size >= 1e6 ? `${size / 1e6}M` : `${size / 1e3}k`);

export const microsecondsText = ({ microsecondsPerEvent }) => `${microsecondsPerEvent.toFixed(1)} µs`;

export const ratioText = (ratio) => `${ratio.toFixed(2)}×`;

/** A figure beside its target, with a mark if it misses. */
export function against(value, most, text = ratioText) {
  return `${text(value)}${value <= most ? "" : ` (misses ${text(most)})`}`;
}

export function atLeast(ratio, least) {
  return `${ratioText(ratio)}${ratio >= least ? "" : ` (misses ${ratioText(least)})`}`;
}

export function printTable(title, header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}
