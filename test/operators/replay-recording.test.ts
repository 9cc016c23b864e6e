import { asyncScheduler, lastValueFrom, map, queueScheduler, toArray } from "rxjs";
import { expect, test } from "vitest";
import { InstantScheduler, PlaybackScheduler } from "../../schedulers";
import { replayRecording } from "../../src";
import { marbles } from "../support/marbles";
import { eventAt } from "./hosted-events";

const events = [
  eventAt(0, "a", {}),
  eventAt(3, "b", {}),
  eventAt(2, "c", {}, { tick: 0 }),
  eventAt(9, "d", {}),
  eventAt(9, "e", {}, { tick: 10 }),
];
const replay = (scheduler) =>
  replayRecording({ events }, { scheduler }).pipe(map((step) => step.events.map(({ type }) => type).join("")));

test("each batch comes at its time, which never runs backwards, and each subscriber starts from the top", () => {
  marbles(({ expectObservable, scheduler }) => {
    expectObservable(replay(scheduler)).toBe("a--x-----(de|)", { a: "a", x: "bc", d: "d", e: "e" });
    expectObservable(replay(scheduler), "--^---!").toBe("--a--x", { a: "a", x: "bc" });
    expectObservable(replayRecording({ events: [] }, { scheduler })).toBe("|");
  });
});

test.each([
  ["no scheduler", () => undefined],
  ["instant", () => new InstantScheduler()],
  ["playback", () => new PlaybackScheduler({ speed: 10 })],
  ["async", () => asyncScheduler],
  ["queue", () => queueScheduler],
])("the batches are the same with %s", async (_, scheduler) => {
  expect(await lastValueFrom(replay(scheduler()).pipe(toArray()))).toEqual(["a", "bc", "d", "e"]);
});
