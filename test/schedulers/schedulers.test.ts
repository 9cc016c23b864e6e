import { concatMap, lastValueFrom, map, NEVER, timer, toArray, VirtualTimeScheduler } from "rxjs";
import { describe, expect, it } from "vitest";
import { InstantScheduler, PlaybackScheduler } from "../../schedulers";
import { drive, LONGEST_DELAY_MS } from "../../schedulers/drive";
import { marbles } from "../support/marbles";

function agendaOf(timesMs) {
  let taken = 0;
  return {
    startMs: 0,
    nextMs: () => timesMs[taken] ?? Infinity,
    take: () => "abc"[taken++],
    isDone: () => taken === timesMs.length,
    watch: () => NEVER,
  };
}

describe("drive", () => {
  it("takes each turn at its time, but only once the last has come out", () =>
    marbles(({ scheduler, cold, expectObservable }) => {
      const slowly = concatMap((turn) => cold("----(x|)", { x: turn }));
      expectObservable(drive(agendaOf([0, 2, 12]), scheduler, slowly)).toBe("----a---b-------(c|)");
    }));

  it("never asks a scheduler for a delay that would overflow a real timer", () => {
    const scheduler = new VirtualTimeScheduler();
    const delaysMs = [];
    const spy = {
      now: () => scheduler.now(),
      schedule: (work, delayMs) => delaysMs.push(delayMs) && scheduler.schedule(work, delayMs),
    };
    const times = [];
    drive(
      agendaOf([LONGEST_DELAY_MS + 5]),
      spy,
      map(() => scheduler.now()),
    ).subscribe((time) => times.push(time));
    scheduler.flush();
    expect({ delaysMs, times }).toEqual({ delaysMs: [LONGEST_DELAY_MS, 5], times: [LONGEST_DELAY_MS + 5] });
  });
});

it("InstantScheduler flushes itself, also after an async gap", async () => {
  const scheduler = new InstantScheduler();
  const run = timer(3_600_000, scheduler).pipe(
    concatMap(() => new Promise(setImmediate)),
    concatMap(() => timer(5, scheduler)),
    map(() => scheduler.now()),
  );
  expect(await lastValueFrom(run.pipe(toArray()))).toEqual([3_600_005]);
});

describe("PlaybackScheduler", () => {
  const at = (playback, delayMs) => timer(delayMs, playback).pipe(map(() => playback.now()));

  it("runs at its speed, which may change on the way", () =>
    marbles(({ scheduler: clock, expectObservable }) => {
      const playback = new PlaybackScheduler({ speed: 10, clock });
      clock.schedule(() => Object.assign(playback, { speed: 20 }), 4);
      expectObservable(at(playback, 100)).toBe("7ms (a|)", { a: 100 });
    }));

  it("stops the clock while paused, but not actions that have no delay", () =>
    marbles(({ scheduler: clock, expectObservable }) => {
      const playback = new PlaybackScheduler({ clock });
      clock.schedule(() => playback.pause(), 3);
      clock.schedule(() => playback.resume(), 20);
      expectObservable(at(playback, 5)).toBe("22ms (a|)", { a: 5 });
      expectObservable(at(playback, 0), "10ms ^").toBe("10ms (a|)", { a: 3 });
    }));

  it("shortens long waits to maxGapMs", () =>
    marbles(({ scheduler: clock, expectObservable }) => {
      expectObservable(at(new PlaybackScheduler({ maxGapMs: 4, clock }), 86_400_000)).toBe("4ms (a|)", {
        a: 86_400_000,
      });
    }));

  it("steps and advances by hand, and leaves no timer behind a cancelled action", () => {
    const clock = new VirtualTimeScheduler();
    const playback = new PlaybackScheduler({ paused: true, clock });
    const ran = [];
    for (const delayMs of [10, 20, 30]) playback.schedule(() => ran.push(playback.now()), delayMs);
    expect([playback.step(), playback.advanceBy(25), playback.now(), playback.step()]).toEqual([
      true,
      undefined,
      35,
      false,
    ]);
    expect(ran).toEqual([10, 20, 30]);
    playback.resume();
    playback.schedule(() => {}, 50).unsubscribe();
    expect(clock.actions).toEqual([]);
  });

  it("refuses a speed or a duration that is no number of time", () => {
    expect(() => new PlaybackScheduler({ speed: -1 })).toThrow(/speed must be/);
    expect(() => new PlaybackScheduler().advanceBy(Number.NaN)).toThrow(/duration must be/);
  });
});
