import fc from "fast-check";
import { asyncScheduler, from, lastValueFrom, queueScheduler, Subject, toArray } from "rxjs";
import { TestScheduler } from "rxjs/testing";
import { describe, expect, it, vi } from "vitest";
import { PlaybackScheduler } from "../../schedulers";
import { createFactoryEmulatorSession, emulate, FACTORY_EMULATOR_LIMIT_HARD_CAPS } from "../../src";
import { bytesOf, stepsOf } from "../support/build";
import { randomRun, seeded, stepsOfDrawn } from "../support/random-run";

const optionsOf = ({ factory, scenario, commands }) => ({ factory, scenario, commands$: from(commands) });
const collect = (options) => lastValueFrom(emulate(options).pipe(toArray()));

async function underFakeTimers(options) {
  vi.useFakeTimers();
  try {
    const steps = collect(options);
    await vi.runAllTimersAsync();
    return await steps;
  } finally {
    vi.useRealTimers();
  }
}

function shuffleKeys(value, seed) {
  if (Array.isArray(value)) return value.map((item) => shuffleKeys(item, seed));
  if (typeof value !== "object" || value === null) return value;
  const rank = (key) => Math.sin(seed + key.length * 7 + key.charCodeAt(key.length >> 1));
  const entries = Object.entries(value).sort(([a], [b]) => rank(a) - rank(b));
  return Object.fromEntries(entries.map(([key, item]) => [key, shuffleKeys(item, seed)]));
}

/** Plays a stream's run on a session, cutting time into `slices`; 0 stands for one step. A failed command is repeated. */
async function playOnSession(session, { commands }, steps, slices) {
  const persist = async (call) => {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (error.code === "invalid_command" || error.code === "invalid_submission") return;
        if (error.message !== "sink fault") throw error;
      }
    }
  };
  let nowMs = 0;
  let written = 0;
  const batchTimes = steps.filter(({ events }) => events.length > 0).map(({ virtualElapsedMs }) => virtualElapsedMs);
  const watching = session.batches$.subscribe(() => written++);
  const advanceTo = async (targetMs) => {
    for (const sliceMs of slices) {
      const durationMs = Math.min(sliceMs, targetMs - nowMs);
      const isStep = sliceMs === 0 && batchTimes[written] < targetMs;
      nowMs = (await persist(() => (isStep ? session.advanceToNext() : session.advanceBy(durationMs))))
        .virtualElapsedMs;
    }
    const restMs = targetMs - nowMs;
    nowMs = (await persist(() => session.advanceBy(restMs))).virtualElapsedMs;
  };
  await persist(() => session.start());
  for (const { atMs, type, submission, ...request } of commands) {
    await advanceTo(atMs);
    await persist(() => session[type](submission ?? request));
  }
  await advanceTo(steps.at(-1).virtualElapsedMs);
  watching.unsubscribe();
  return () => persist(() => session.close());
}

function sessionOf({ factory, scenario }, faults = []) {
  const batches = [];
  let writes = 0;
  const write = async (events) => {
    if (faults.includes(writes++)) throw new Error("sink fault");
    batches.push({ events });
  };
  return {
    batches,
    session: createFactoryEmulatorSession({
      factory,
      scenario,
      sink: { write },
      limits: FACTORY_EMULATOR_LIMIT_HARD_CAPS,
    }),
  };
}

const slicings = fc.array(fc.oneof(fc.constant(0), fc.nat(40_000)), { maxLength: 12 });
const faultLists = fc.array(fc.nat(30), { maxLength: 10 });

describe("a random Factory gives the same bytes", () => {
  it("under every scheduler", async () => {
    const property = fc.asyncProperty(randomRun, async (run) => {
      const options = optionsOf(run);
      const expected = bytesOf(stepsOfDrawn(run));
      const underTest = [];
      new TestScheduler(() => {}).run(() => {
        emulate({ ...options, scheduler: asyncScheduler }).subscribe((step) => underTest.push(step));
      });
      expect(bytesOf(underTest)).toBe(expected);
      expect(bytesOf(await collect(options))).toBe(expected);
      for (const scheduler of [
        () => asyncScheduler,
        () => queueScheduler,
        () => new PlaybackScheduler({ speed: 7.3, maxGapMs: 900 }),
      ]) {
        expect(bytesOf(await underFakeTimers({ ...options, scheduler: scheduler() }))).toBe(expected);
      }
    });
    await fc.assert(property, seeded(30));
  });

  it("with shuffled keys", () => {
    const property = fc.property(randomRun, fc.nat(), (run, seed) => {
      expect(bytesOf(stepsOf(optionsOf(shuffleKeys(run, seed))))).toBe(bytesOf(stepsOfDrawn(run)));
    });
    fc.assert(property, seeded(60));
  });

  it("through the session, under any slicing of time and random sink faults", async () => {
    const property = fc.asyncProperty(randomRun, slicings, faultLists, async (run, slices, faults) => {
      const steps = stepsOfDrawn(run);
      const { session, batches } = sessionOf(run, faults);
      const close = await playOnSession(session, run, steps, slices);
      await close();
      expect(bytesOf(batches)).toBe(bytesOf(steps));
    });
    await fc.assert(property, seeded(60));
  });

  it("after reset()", async () => {
    const property = fc.asyncProperty(randomRun, slicings, async (run, slices) => {
      const steps = stepsOfDrawn(run);
      const { session, batches } = sessionOf(run);
      await playOnSession(session, run, steps, []);
      const first = { bytes: bytesOf(batches.splice(0)), works: session.state().works };
      session.reset();
      await playOnSession(session, run, steps, slices);
      expect({ bytes: bytesOf(batches), works: session.state().works }).toEqual(first);
    });
    await fc.assert(property, seeded(40));
  });

  it("when the stream retries a faulty sink, each retry with the bytes that failed", async () => {
    const property = fc.asyncProperty(randomRun, faultLists, async (run, faults) => {
      const attempts = [];
      const sink = (events) => {
        const attempt = attempts.push({ events }) - 1;
        if (faults.includes(attempt) && attempt % 2 === 0) throw new Error("at once");
        return faults.includes(attempt) ? Promise.reject(new Error("later")) : Promise.resolve();
      };
      const steps = await collect({ ...optionsOf(run), sink, retry: { count: 10 } });
      const expected = bytesOf(stepsOfDrawn(run));
      expect(bytesOf(steps)).toBe(expected);
      expect(bytesOf(attempts.filter((_, attempt) => !faults.includes(attempt)))).toBe(expected);
      for (const attempt of faults.filter((fault) => fault < attempts.length)) {
        expect(bytesOf([attempts[attempt + 1]])).toBe(bytesOf([attempts[attempt]]));
      }
    });
    await fc.assert(property, seeded(60));
  });

  it("when resumed from a checkpoint of any step", () => {
    const property = fc.property(randomRun, fc.array(fc.nat(), { minLength: 4, maxLength: 4 }), (run, cuts) => {
      const steps = stepsOfDrawn(run);
      for (const cut of cuts.map((number) => number % steps.length)) {
        const applied = steps.slice(0, cut + 1).filter(({ command }) => command).length;
        const checkpoint = JSON.parse(JSON.stringify(steps[cut].checkpoint()));
        const rest = stepsOf({ ...optionsOf({ ...run, commands: run.commands.slice(applied) }), from: checkpoint });
        expect(bytesOf(rest)).toBe(bytesOf(steps.slice(cut + 1)));
        if (rest.length > 0) expect(rest.at(-1).checkpoint()).toEqual(steps.at(-1).checkpoint());
      }
    });
    fc.assert(property, seeded(60));
  });
});

it("a slow sink is never more than one batch behind", async () => {
  const property = fc.asyncProperty(randomRun, async (run) => {
    let writing: Subject<void> | undefined;
    let offered = 0;
    let emitted = 0;
    let isDone = false;
    const sink = () => {
      offered += 1;
      writing = new Subject();
      return writing;
    };
    emulate({ ...optionsOf(run), sink }).subscribe({
      next: ({ events }) => {
        emitted += Math.sign(events.length);
      },
      complete: () => {
        isDone = true;
      },
    });
    while (!isDone) {
      await new Promise(setImmediate);
      expect(offered - emitted).toBe(1);
      writing.complete();
      await new Promise(setImmediate);
    }
    expect(emitted).toBe(stepsOfDrawn(run).filter(({ events }) => events.length > 0).length);
  });
  await fc.assert(property, seeded(30));
});

it("snapshots first read after the run, in any order, equal those read live", () => {
  const read = ({ snapshot }) => ({
    ...snapshot,
    works: snapshot.works(),
    byId: snapshot.works().map(({ workId }) => snapshot.work(workId)),
    absent: snapshot.work("batch-by-hand-ash"),
    dispatches: snapshot.dispatches(),
    blocked: snapshot.blocked(),
  });
  const property = fc.property(randomRun, fc.nat(), (run, seed) => {
    const live = [];
    stepsOf(optionsOf(run), (step) => live.push(JSON.stringify(read(step))));
    const steps = stepsOf(optionsOf(run));
    for (const index of [...steps.keys()].sort((a, b) => Math.sin(seed + a) - Math.sin(seed + b))) {
      expect(JSON.stringify(read(steps[index]))).toBe(live[index]);
    }
  });
  fc.assert(property, seeded(30));
});
