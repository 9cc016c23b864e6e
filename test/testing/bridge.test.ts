import { tap } from "rxjs";
import { afterEach, expect, it } from "vitest";
import { PlaybackScheduler } from "../../schedulers";
import { emulate } from "../../src";
import { createPlayer } from "../../src/state";
import { installBridge } from "../../src/testing";
import { factoryOf } from "../support/build";

const factory = factoryOf(["job"], { saw: { inputs: ["job:new"], outputs: ["job:complete"] } });
const job = (name) => ({ name, workType: "job" });
const submit = (name) => ({ type: "submit", submission: job(name) });
const scenarios = {
  one: { description: "One job", scenario: { initialSubmissions: job("a") } },
  two: { scenario: { initialSubmissions: [job("a"), job("b")] } },
  short: { scenario: { initialSubmissions: job("a"), until: "30s" } },
  limited: { scenario: { initialSubmissions: job("a") }, limits: { maxEvents: 5 } },
  broken: { scenario: { rulez: [] } },
};
const run = (setup, commands$) => emulate({ factory, ...setup, commands$ });
/** Lets every promise that can settle do so. */
const isSettled = (promise) => Promise.race([promise.then(() => true), new Promise(setImmediate).then(() => false)]);

afterEach(() => globalThis.factoryEmulator?.dispose());

it("lists its scenarios, starts the first, and probes it as JSON", async () => {
  const bridge = installBridge({ scenarios, run });
  expect(globalThis.factoryEmulator).toBe(bridge);
  expect(bridge.manifest.slice(0, 2)).toStrictEqual([{ name: "one", description: "One job" }, { name: "two" }]);
  expect(bridge.probe()).toMatchObject({ status: "starting", isQuiet: false });
  expect(await bridge.whenQuiet()).toStrictEqual({
    scenario: "one",
    generation: 1,
    isQuiet: true,
    status: "idle",
    virtualElapsedMs: 60_000,
    events: 6,
    counts: { "job:new": 0, "job:mid": 0, "job:late": 0, "job:complete": 1, "job:failed": 0 },
    running: 0,
    pending: 0,
  });
});

it("is not quiet from the moment that a command is sent until its Work is done", async () => {
  const { send, probe, whenQuiet } = installBridge({ scenarios, run });
  await whenQuiet();
  const results = [send(submit("b")), send({ id: "typo", type: "move", workId: "z", state: "new" })];
  expect(probe()).toMatchObject({ status: "idle", isQuiet: false, pending: 2 });
  expect(await whenQuiet()).toMatchObject({ counts: { "job:complete": 2 }, pending: 0 });
  expect(await Promise.all(results)).toMatchObject([
    { workIds: [expect.any(String)] },
    { id: "typo", refused: [{ code: "unknown_work" }] },
  ]);
});

it("waits for the page's own work, and for what that work sends", async () => {
  const bridge = installBridge({ scenarios, run });
  let respond: () => void;
  bridge.track(new Promise<void>((resolve) => (respond = resolve)).then(() => void bridge.send(submit("b"))));
  const quiet = bridge.whenQuiet();
  expect(await isSettled(quiet)).toBe(false);
  respond();
  expect((await quiet).counts["job:complete"]).toBe(2);
  await expect(bridge.track(Promise.reject(new Error("no")))).rejects.toThrow("no");
  expect(bridge.probe().isQuiet).toBe(true);
});

it("lets nothing of the old run through after a reset, and a waiter follows the new one", async () => {
  const schedulers = [];
  const seen = [];
  const bridge = installBridge({
    scenarios,
    run(setup, commands$) {
      const generation = schedulers.push(new PlaybackScheduler({ paused: true }));
      return run({ ...setup, scheduler: schedulers.at(-1) }, commands$).pipe(tap(() => seen.push(generation)));
    },
  });
  const quiet = bridge.whenQuiet();
  const late = bridge.send({ ...submit("late"), atMs: 90_000 });
  bridge.track(new Promise(() => {}));
  expect(bridge.reset("two")).toMatchObject({ scenario: "two", generation: 2, pending: 0 });
  for (const scheduler of schedulers) scheduler.advanceBy(120_000);
  expect(await quiet).toMatchObject({ generation: 2, counts: { "job:complete": 2 } });
  expect((await late).refused[0].code).toBe("run_ended");
  expect(new Set(seen)).toEqual(new Set([2]));
  expect(bridge.reset()).toMatchObject({ scenario: "two", generation: 3, events: 0 });
});

it("is quiet once the run has ended, and refuses commands then", async () => {
  const bridge = installBridge({ scenarios, run, initial: "short" });
  expect(await bridge.whenQuiet()).toMatchObject({ status: "horizon", running: 1 });
  expect((await bridge.send(submit("b"))).refused[0].code).toBe("run_ended");
});

it("follows a player", async () => {
  const player = createPlayer({ factory, maxGapMs: 0 });
  const bridge = installBridge({
    scenarios,
    run({ scenario }) {
      player.replace({ scenario });
      player.play();
      return player.steps$;
    },
  });
  await bridge.whenQuiet();
  bridge.track(player.submit(job("b")));
  expect((await bridge.whenQuiet()).counts["job:complete"]).toBe(2);
  bridge.reset("short");
  expect(await bridge.whenQuiet()).toMatchObject({ status: "horizon", events: 6 });
  player.dispose();
});

it.each([
  ["limited", "limit", /events/i],
  ["broken", "error", /rulez/],
])("rejects the wait with the error of the %s run, and recovers by a reset", async (initial, status, message) => {
  const bridge = installBridge({ scenarios, run, initial });
  await expect(bridge.whenQuiet()).rejects.toThrow(message);
  expect(bridge.probe()).toMatchObject({ status, error: expect.stringMatching(message) });
  bridge.reset("one");
  expect((await bridge.whenQuiet()).status).toBe("idle");
});

it("refuses an unknown scenario, and leaves the run alone", () => {
  const bridge = installBridge({ scenarios, run });
  expect(() => bridge.reset("tw0")).toThrow('no scenario "tw0". Did you mean "two"?');
  expect(() => installBridge({ scenarios, run, initial: "constructor" })).toThrow("no scenario");
  expect(() => installBridge({ scenarios: {}, run })).toThrow("at least one");
  expect(globalThis.factoryEmulator.probe()).toMatchObject({ generation: 1, isQuiet: false });
});

it("gives way to a newer bridge, and leaves no trace once disposed of", async () => {
  const old = installBridge({ scenarios, run });
  const waiting = old.whenQuiet();
  const bridge = installBridge({ scenarios, run });
  await expect(waiting).rejects.toThrow("disposed");
  old.dispose();
  expect(globalThis.factoryEmulator).toBe(bridge);
  bridge.dispose();
  expect("factoryEmulator" in globalThis).toBe(false);
  expect(bridge.reset).toThrow("disposed");
});
