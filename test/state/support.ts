import { filter, firstValueFrom, VirtualTimeScheduler } from "rxjs";
import { onTestFinished } from "vitest";
import { createPlayer } from "../../src/state";
import { factoryOf } from "../support/build";

export const factory = factoryOf(
  ["job"],
  {
    cut: { inputs: ["job:new"], outputs: ["job:mid"], resources: [{ name: "saws", capacity: 1 }] },
    sand: { inputs: ["job:mid"], outputs: ["job:complete"], resources: [{ name: "blocks", capacity: 1 }] },
  },
  { resources: ["saws", "blocks"].map((name) => ({ name, capacity: 1 })) },
);

/** One Work: cut from 0 to 1000, and sanded until 2000. */
export const scenario = {
  rules: [{ outcomes: [{ durationMs: 1000, activityLabel: "Busy" }] }],
  initialSubmissions: { name: "plank", workType: "job" },
};

export function watch(source$) {
  const values = [];
  source$.subscribe((value) => values.push(value));
  return values;
}

/** A player whose real time is `pass`. `written` has each batch that its sink was given. */
export function setUp(options = {}) {
  const clock = new VirtualTimeScheduler();
  const written = [];
  const player = createPlayer({ factory, scenario, clock, sink: (events) => void written.push(events), ...options });
  onTestFinished(player.dispose);
  function pass(realMs = 0) {
    const targetMs = clock.frame + realMs;
    clock.maxFrames = targetMs;
    clock.flush();
    clock.frame = targetMs;
  }
  return { player, clock, pass, written };
}

/** A sink that accepts a batch when it is told to. */
export function slowSink() {
  const waiting = [];
  const sink = () => new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  async function settle(how, value?) {
    waiting.shift()[how](value);
    await new Promise(setImmediate);
  }
  return { sink, waiting, accept: () => settle("resolve"), refuse: (error) => settle("reject", error) };
}

/** The first value that passes. */
export const until = (source$, passes) => firstValueFrom(source$.pipe(filter(passes)));
