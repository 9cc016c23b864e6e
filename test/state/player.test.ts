import { firstValueFrom, NEVER, startWith, take } from "rxjs";
import { describe, expect, test } from "vitest";
import { metrics } from "../../operators";
import {
  FactoryEmulatorCommandError,
  FactoryEmulatorConfigurationError,
  FactoryEmulatorSubmissionError,
} from "../../src";
import { createPlayer } from "../../src/state";
import { bytesOf, factoryOf, stepsOf } from "../support/build";
import { factory, scenario, setUp, slowSink, watch } from "./support";

const plank = { name: "more", workType: "job" };
const statusOf = (player) => player.status$.getValue();

describe("states", () => {
  test("have values before the run starts, without a subscriber and without a write", () => {
    const { player, pass, written } = setUp({ scenario: { ...scenario, capacities: { saws: 3 } } });
    pass(1000);
    expect(player.pool$("saws").getValue()).toEqual({ capacity: 3, used: 0 });
    expect(player.snapshot$.getValue().counts["job:new"]).toBe(0);
    expect(statusOf(player)).toEqual({ generation: 0, phase: "starting", isPlaying: false, speed: 1 });
    expect(written).toEqual([]);
  });

  test("emit only on change", () => {
    const { player, pass } = setUp();
    const done = watch(player.count$("job:complete"));
    const saws = watch(player.pool$("saws"));
    const names = watch(player.select((snapshot) => snapshot.works().map(({ name }) => name)));
    const statuses = watch(player.status$);
    player.play();
    player.play();
    pass(5000);
    expect(done).toEqual([0, 1]);
    expect(saws.map(({ used }) => used)).toEqual([0, 1, 0]);
    expect(names).toEqual([[], ["plank"]]);
    expect(statuses.map(({ phase, isPlaying }) => `${phase} ${isPlaying}`)).toEqual([
      "starting false",
      "starting true",
      "running true",
      "idle true",
    ]);
  });

  test("running dispatches carry their start, due time and label", () => {
    const { player } = setUp();
    player.step();
    expect(player.dispatches$.getValue()).toMatchObject([
      { workstation: "sand", startedElapsedMs: 1000, dueElapsedMs: 2000, activityLabel: "Busy" },
    ]);
  });

  test("a key gives the same state while it is in use, and any name is only a key", () => {
    const { player } = setUp();
    const count$ = player.count$("job:new");
    const subscription = count$.subscribe();
    expect(player.count$("job:new")).toBe(count$);
    subscription.unsubscribe();
    const again = count$.subscribe();
    expect(player.count$("job:new")).toBe(count$);
    again.unsubscribe();
    expect(player.count$("job:new")).not.toBe(count$);
    expect([player.count$("constructor").getValue(), player.pool$("__proto__").getValue()]).toEqual([0, undefined]);
  });

  test("a projection follows each generation from its start", () => {
    const { player } = setUp();
    const metrics$ = player.project(metrics());
    player.step();
    expect(metrics$.getValue().dispatches).toBe(2);
    player.reset();
    expect(metrics$.getValue()).toBeUndefined();
    player.step();
    expect(metrics$.getValue().dispatches).toBe(2);
  });
});

describe("the clock", () => {
  test("ticks between steps at the speed, and not while paused", () => {
    const { player, pass, clock } = setUp({ speed: 2 });
    const times = watch(player.clock$);
    player.play();
    pass(250);
    player.pause();
    pass(9000);
    expect(clock.actions).toEqual([]);
    player.setSpeed(10);
    player.play();
    pass(100);
    expect(times).toEqual([0, 200, 400, 500, 1000, 1500]);
  });

  test("stops where the run ends, and so does playing", () => {
    const { player, pass, clock } = setUp({ scenario: { ...scenario, until: "3s" } });
    watch(player.clock$);
    player.play();
    pass(9000);
    player.play();
    expect(player.clock$.getValue()).toBe(3000);
    expect(statusOf(player)).toMatchObject({ phase: "finished", isPlaying: false });
    expect(clock.actions).toEqual([]);
  });

  test("a step takes one instant, and nothing once the run is idle", () => {
    const { player, pass } = setUp();
    const times = watch(player.clock$);
    player.play();
    for (let steps = 0; steps < 4; steps++) player.step();
    player.submit(plank);
    pass();
    expect(times).toEqual([0, 1000, 2000]);
    expect(statusOf(player).isPlaying).toBe(false);
  });

  test("a step waits for a write in flight, and may be asked for by a subscriber", async () => {
    const { sink, waiting, accept } = slowSink();
    const { player, pass } = setUp({ sink });
    player.step();
    for (; waiting.length > 0; pass()) await accept();
    expect(player.dispatches$.getValue()).toMatchObject([{ workstation: "sand" }]);

    const other = setUp();
    other.player.steps$.pipe(take(1)).subscribe(other.player.step);
    other.pass();
    expect(other.player.clock$.getValue()).toBe(1000);
  });

  test("by default it is the real one", async () => {
    const player = createPlayer({ factory, scenario: { ...scenario, until: "1h" }, maxGapMs: 1 });
    player.play();
    await new Promise((resolve) => player.status$.subscribe(({ phase }) => phase === "finished" && resolve()));
    expect(await firstValueFrom(player.count$("job:complete"))).toBe(1);
  });

  test("a bad pace is refused", () => {
    expect(() => createPlayer({ factory, tickMs: 0 })).toThrow("tickMs");
    expect(() => setUp().player.setSpeed(-1)).toThrow("The speed");
  });
});

describe("commands", () => {
  test("a submission lands at the playback position, with the bytes of the same command in a stream", async () => {
    const until = { ...scenario, until: "9s" };
    const { player, pass, written } = setUp({ scenario: until });
    player.play();
    pass(450);
    const submitted = player.submit(plank);
    pass(9000);
    const { atMs, workIds } = await submitted;
    expect(atMs).toBe(450);
    expect(player.work$(workIds[0]).getValue()).toMatchObject({ name: "more", state: "complete" });
    const commands$ = NEVER.pipe(startWith({ type: "submit", submission: plank, atMs }));
    expect(bytesOf([{ events: written.flat() }])).toBe(bytesOf(stepsOf({ factory, scenario: until, commands$ })));
  });

  test("a refusal rejects, and changes no state", async () => {
    const { player, pass } = setUp();
    const snapshots = watch(player.snapshot$);
    pass();
    const seen = snapshots.length;
    const refusals = [player.submit({ name: "x", workType: "jab" }), player.move({ workId: "nobody", state: "mid" })];
    pass();
    await expect(refusals[0]).rejects.toThrow(FactoryEmulatorSubmissionError);
    await expect(refusals[1]).rejects.toThrow(FactoryEmulatorCommandError);
    expect(snapshots).toHaveLength(seen);
  });

  test("an approval waits for its decision", async () => {
    const approve = { type: "HUMAN_APPROVAL", inputs: ["job:new"], outputs: ["job:mid"], onRejection: ["job:failed"] };
    const { player, pass } = setUp({
      factory: factoryOf(["job"], { approve }),
      scenario: { ...scenario, rules: [{ outcomes: [{ result: "pending" }] }] },
    });
    player.step();
    const [{ approvalId, workIds }] = player.dispatches$.getValue();
    const sent = [
      player.decide({ approvalId, result: "accepted" }),
      player.move({ workId: workIds[0], state: "late" }),
    ];
    pass();
    await Promise.all(sent);
    expect(player.count$("job:late").getValue()).toBe(1);
  });

  test("a sink's failure rejects what waits, and shows in the status until a reset", async () => {
    const { sink, refuse } = slowSink();
    const { player, pass } = setUp({ sink });
    const error = new Error("offline");
    const submitted = player.submit(plank).catch((cause) => cause);
    pass();
    await refuse(error);
    expect(await submitted).toBe(error);
    expect(statusOf(player)).toMatchObject({ phase: "error", error });
    await expect(player.submit(plank)).rejects.toThrow("The run has ended");
    player.reset();
    expect(statusOf(player)).toMatchObject({ phase: "starting", error: undefined });
  });

  test("a limit shows in the status, with its cause", () => {
    const { player } = setUp({ limits: { maxEvents: 5 } });
    const statuses = watch(player.status$);
    // A step that is asked for as the limit is told must find the run over, and not the clock in mid-move.
    player.status$.subscribe(({ phase }) => phase === "limit" && player.step());
    player.step();
    expect(statuses.filter(({ phase }) => phase === "limit")).toMatchObject([{ error: { code: "execution_paused" } }]);
  });
});

describe("generations", () => {
  test("a reset goes back to the start, paused and at the same speed, and writes the same bytes", () => {
    const { player, pass, written } = setUp();
    player.setSpeed(4);
    player.play();
    pass(1000);
    const first = written.splice(0);
    player.reset();
    expect(statusOf(player)).toEqual({ generation: 1, phase: "starting", isPlaying: false, speed: 4 });
    expect(player.clock$.getValue()).toBe(0);
    player.play();
    pass(1000);
    expect(written).toEqual(first);
  });

  test("nothing of a replaced run arrives, not even a write that was in flight", async () => {
    const { sink, waiting, accept } = slowSink();
    const { player, pass } = setUp({ sink });
    const steps = watch(player.steps$);
    const names = watch(player.select((snapshot) => snapshot.works().map(({ name }) => name)));
    const submitted = player.submit(plank).catch((error) => error.diagnostics[0].code);
    player.play();
    pass();
    player.replace({ sink: undefined, scenario: { initialSubmissions: { name: "fresh", workType: "job" } } });
    await accept();
    pass(9000);
    expect(await submitted).toBe("run_ended");
    expect(waiting).toEqual([]);
    expect(names).toEqual([[], ["fresh"]]);
    expect(JSON.stringify(steps)).toContain("fresh");
    expect(JSON.stringify(steps)).not.toContain("plank");
  });

  test("a subscriber may replace the run, and the others end on the new one", () => {
    const { player, pass } = setUp();
    player.steps$.pipe(take(1)).subscribe(() => player.replace({ scenario: {} }));
    const steps = watch(player.steps$);
    pass();
    expect(JSON.stringify(steps)).not.toContain("plank");

    const other = setUp().player;
    other.count$("job:complete").subscribe((count) => count && other.reset());
    const counts = watch(other.count$("job:complete"));
    other.step();
    other.step();
    expect(counts).toEqual([0, 1, 0]);
  });

  test("bad inputs throw, and the run goes on", () => {
    const { player } = setUp();
    player.step();
    expect(() => player.replace({ scenario: { untill: "1h" } })).toThrow(FactoryEmulatorConfigurationError);
    player.step();
    expect([statusOf(player).generation, player.clock$.getValue()]).toEqual([0, 2000]);
  });

  test("disposing leaves no timer, keeps the last values, and ends the controls", async () => {
    const { player, pass, clock, written } = setUp();
    let isComplete = false;
    player.steps$.subscribe({ complete: () => (isComplete = true) });
    watch(player.clock$);
    player.play();
    pass(450);
    player.dispose();
    const batches = written.length;
    for (const control of [player.play, player.step, player.reset, player.dispose]) control();
    expect(clock.actions).toEqual([]);
    await expect(player.submit(plank)).rejects.toThrow("disposed");
    expect(watch(player.status$)).toMatchObject([{ generation: 0, phase: "disposed", isPlaying: false }]);
    expect([isComplete, written.length, player.clock$.getValue()]).toEqual([true, batches, 450]);
  });
});

describe("from a checkpoint", () => {
  function playedThrough(options = {}) {
    const { player, pass } = setUp(options);
    const steps = watch(player.steps$);
    player.play();
    pass(10_000);
    return steps;
  }

  test("shows its board, time and phase at once, and goes on with the same bytes, whichever Step it is of", () => {
    const options = { scenario: { ...scenario, until: "5s" } };
    const steps = playedThrough(options);
    expect(new Set(steps.map(({ status }) => status))).toEqual(new Set(["running", "idle", "finished"]));
    steps.forEach((step, index) => {
      const { player, pass, written } = setUp({ ...options, from: step.checkpoint() });
      expect(player.snapshot$.getValue().works()).toEqual(step.snapshot.works());
      expect(player.dispatches$.getValue()).toEqual(step.snapshot.dispatches());
      expect([player.clock$.getValue(), statusOf(player).phase]).toEqual([step.virtualElapsedMs, step.status]);
      player.play();
      pass(10_000);
      expect(written).toEqual(steps.slice(index + 1).map(({ events }) => events));
      expect([player.clock$.getValue(), statusOf(player).phase]).toEqual([5000, "finished"]);
    });
  });

  test("steps and stamps commands from its time; a reset comes back to it, and another scenario drops it", async () => {
    const from = playedThrough()
      .findLast(({ virtualElapsedMs }) => virtualElapsedMs === 1000)
      .checkpoint();
    const { player, pass } = setUp({ from });
    const submitted = player.submit(plank);
    pass();
    expect((await submitted).atMs).toBe(1000);
    player.step();
    expect([player.clock$.getValue(), player.count$("job:complete").getValue()]).toEqual([2000, 1]);
    player.reset();
    expect([player.clock$.getValue(), player.snapshot$.getValue().works().length]).toEqual([1000, 1]);
    expect(() => player.replace({ scenario: {}, from })).toThrow(/another scenario/);
    player.replace({ scenario: {} });
    expect([player.clock$.getValue(), statusOf(player).phase]).toEqual([0, "starting"]);
  });
});

test("a player aborts a sink only once it is done with it, and never one that it closed", () => {
  const aborted = [];
  const sinkNamed = (name) => ({ write() {}, abort: () => aborted.push(name) });
  const { player, pass } = setUp({ sink: sinkNamed("first") });
  player.play();
  pass(10);
  player.reset();
  expect(() => player.replace({ scenario: { until: "soon" } })).toThrow(FactoryEmulatorConfigurationError);
  expect(aborted).toEqual([]);
  player.replace({ sink: sinkNamed("closed"), scenario: { until: "1s" } });
  player.play();
  pass(2000);
  player.replace({ sink: sinkNamed("last") });
  player.dispose();
  player.dispose();
  expect(aborted).toEqual(["first", "last"]);
});
