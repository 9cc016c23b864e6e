import fc from "fast-check";
import { firstValueFrom, map, NEVER, scan } from "rxjs";
import { describe, expect, onTestFinished, test } from "vitest";
import { metrics, queueDepth, throughput } from "../../operators";
import { serve } from "../../src/server";
import { createPlayer } from "../../src/state";
import { factoryOf, stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { factory, scenario, setUp, slowSink, until, watch } from "./support";

const plank = { name: "more", workType: "job" };
const recordingOf = (inputs) => ({ events: stepsOf(inputs).flatMap(({ events }) => events) });
const setUpRecording = (recording = recordingOf({ factory, scenario }), options = {}) =>
  setUp({ factory: undefined, recording, ...options });

const boardOf = (board) => ({
  counts: board.counts,
  pools: board.pools,
  works: board.works(),
  dispatches: board.dispatches(),
});

/** The board without what only the scenario knows of a dispatch, unless a response among `events` tells it. */
function toldOf(snapshot, events) {
  const ended = new Set(
    events.flatMap(({ type, context }) => (type === "DISPATCH_RESPONSE" ? context.dispatchId : [])),
  );
  const dispatches = snapshot
    .dispatches()
    .map(({ activityLabel, dueElapsedMs, cost, ...told }) =>
      ended.has(told.dispatchId) ? { ...told, cost, ...(!told.approvalId && { dueElapsedMs }) } : told,
    );
  return { ...boardOf(snapshot), dispatches };
}

test("the three sources show the same board at any time, after any order of seeks", async () => {
  const shares = fc.array(fc.integer({ min: 0, max: 24 }), { minLength: 6, maxLength: 12 });
  const property = fc.asyncProperty(randomRun, shares, async (run, shares) => {
    // As a server has it.
    const inputs = { ...run, scenario: { ...run.scenario, attempts: true } };
    const steps = stepsOf({ ...inputs, commands$: NEVER });
    const endMs = steps.at(-1).virtualElapsedMs;
    const server = await serve({ ...inputs, port: 0, speed: 0 });
    const headers = { "Content-Type": "application/json" };
    await fetch(`${server.url}/emulator/advance`, { method: "POST", headers, body: `{"durationMs":${endMs}}` });
    const recording = { events: steps.flatMap(({ events }) => events) };
    const players = [inputs, { recording }, { url: server.url }].map((options) => createPlayer(options));
    try {
      const early = players.map((player) => player.project(metrics()));
      for (const share of shares) {
        // Half of the times are those of Steps.
        const atMs =
          share % 2
            ? Math.floor((endMs * share) / 24)
            : steps[Math.floor(((steps.length - 1) * share) / 24)].virtualElapsedMs;
        const { snapshot } = steps.findLast(({ virtualElapsedMs }) => virtualElapsedMs <= atMs);
        const boards = [boardOf(snapshot), toldOf(snapshot, recording.events), toldOf(snapshot, [])];
        for (const [index, player] of players.entries()) {
          await player.seek(atMs);
          expect(player.clock$.getValue()).toBe(atMs);
          expect(boardOf(player.snapshot$.getValue())).toEqual(boards[index]);
          expect(player.project(queueDepth()).getValue().counts).toEqual(snapshot.counts);
          expect(early[index].getValue()).toEqual(players[0].project(metrics()).getValue());
        }
      }
    } finally {
      for (const player of players) player.dispose();
      await server.close();
    }
  });
  await fc.assert(property, seeded(12));
}, 60_000);

test("a recording counts the visits of a schedule's retries, and knows what a running dispatch will cost", () => {
  const tick = { behavior: "CRON", cron: { schedule: "@every 1h" }, outputs: ["job:new"] };
  const outcomes = [{ result: "failed", failure: "retryable" }, { cost: 2 }].map((one) => ({ duration: "1m", ...one }));
  const inputs = {
    factory: factoryOf(["job"], { tick }),
    scenario: { until: "90m", rules: [{ cursor: { scope: "rule" }, outcomes }] },
  };
  const { player } = setUpRecording(recordingOf(inputs));
  player.seek(61 * 60_000);
  expect(player.dispatches$.getValue()).toMatchObject([{ dueElapsedMs: 62 * 60_000, cost: 2 }]);
  player.seek(Infinity);
  expect(player.snapshot$.getValue().works()).toMatchObject([{ visits: { tick: 2 } }]);
});

test("a server's Work keeps its past when the player forgets old events", async () => {
  const arrivals = [{ every: "700ms", count: 12, work: { workType: "job" } }];
  const inputs = { factory, scenario: { ...scenario, arrivals, attempts: true } };
  const last = stepsOf({ ...inputs, commands$: NEVER }).at(-1);
  const server = await serve({ ...inputs, port: 0, speed: 0 });
  const player = createPlayer({ url: server.url, keepEvents: 60 });
  onTestFinished(() => Promise.resolve(player.dispose()).then(() => server.close()));
  await player.seek(0);
  const headers = { "Content-Type": "application/json" };
  for (let atMs = 0; atMs < last.virtualElapsedMs; atMs += 5000) {
    await fetch(`${server.url}/emulator/advance`, { method: "POST", headers, body: '{"durationMs":5000}' });
  }
  await until(player.history$, ({ startMs }) => startMs > 0);
  await player.seek(Infinity);
  const snapshot = await until(player.snapshot$, ({ counts }) => counts["job:complete"] === 13);
  expect(snapshot.works()).toEqual(last.snapshot.works());
});

describe.each([
  ["an emulation", setUp],
  ["a recording", (options) => setUpRecording(undefined, options)],
])("%s", (_, open) => {
  test("steps and plays on from where it was sought back to, and gives each Step once", () => {
    const { player, pass } = open({});
    const steps = watch(player.steps$);
    player.seek(2000);
    player.seek(300);
    expect([player.dispatches$.getValue()[0].workstation, player.source$.getValue().isAtEnd]).toEqual(["cut", false]);
    player.step();
    expect(player.dispatches$.getValue()).toMatchObject([{ workstation: "sand", dueElapsedMs: 2000 }]);
    const times = watch(player.clock$);
    player.setSpeed(5);
    player.play();
    pass(200);
    expect(times).toEqual([1000, 1500, 2000]);
    expect([player.count$("job:complete").getValue(), player.source$.getValue().isAtEnd]).toEqual([1, true]);
    expect(steps.map(({ tick }) => tick)).toEqual(steps.map((_, index) => index));
  });

  test("gives any operator its value at the position, even one that mutates", () => {
    const { player } = open({});
    const types$ = player.project(scan((list, { events }) => [...list, ...events.map(({ type }) => type)], []));
    const tally$ = player.project((steps$) => {
      const tally = { dispatches: 0 };
      const count = ({ events }) => events.filter(({ type }) => type === "DISPATCH_REQUEST").length;
      return steps$.pipe(
        scan((sum, step) => sum + count(step), 0),
        map((sum) => Object.assign(tally, { dispatches: sum })),
      );
    });
    player.seek(2000);
    player.seek(999);
    expect([types$.getValue().at(-1), tally$.getValue().dispatches]).toEqual(["DISPATCH_REQUEST", 1]);
  });

  test("keeps the whole history, wherever it is", () => {
    const { player } = open({});
    player.seek(2000);
    player.seek(0);
    const history = player.history$.getValue();
    expect(history.spans).toMatchObject([
      { workstation: "cut", startMs: 0, endMs: 1000, outcome: "ACCEPTED" },
      { workstation: "sand", startMs: 1000, endMs: 2000 },
    ]);
    const [moves] = history.works.values();
    expect(moves.map(({ atMs, after, span }) => `${atMs} ${after.state} ${span?.workstation}`)).toEqual([
      "0 new undefined",
      "0 new cut",
      "1000 mid cut",
      "1000 mid sand",
      "2000 complete sand",
    ]);
    expect(history.pools.get("saws").peaks([0, 1000])).toEqual([1, 0]);
    expect([history.finished.terminal.at(1999), history.finished.terminal.at(2000)]).toEqual([0, 1]);
    expect([history.previousMs(1000), history.nextMs(1000), history.totals().dispatches]).toEqual([0, 2000, 2]);
    expect(player.factory$.getValue().name).toBe(factory.name);
  });

  test("refuses a time that is none", () => expect(open({}).player.seek(Number.NaN)).rejects.toThrow(RangeError));
});

describe("an emulation", () => {
  test("has gauges follow the clock both ways, while other operators see only Steps", () => {
    const { player, pass } = setUp({ speed: 10 });
    const bare = watch(player.project(throughput({ windowMs: 3000 })));
    const piped = watch(
      player.project((steps$) =>
        steps$.pipe(
          throughput({ windowMs: 3000 }),
          map(({ terminal }) => terminal),
        ),
      ),
    );
    const counted = watch(player.project(scan((count) => count + 1, 0)));
    const steps = watch(player.steps$);
    player.play();
    pass(600);
    player.pause();
    expect(piped).toEqual([undefined, 0, 1, 0]);
    expect([bare.at(-1), counted.at(-1)]).toEqual([
      { virtualElapsedMs: 6000, terminal: 0, failed: 0, perHour: 0 },
      steps.length,
    ]);
    for (const [atMs, terminal] of [
      [4999, 1],
      [1999, 0],
      [2000, 1],
      [5000, 0],
    ]) {
      player.seek(atMs);
      expect([bare.at(-1).terminal, piped.at(-1)]).toEqual([terminal, terminal]);
    }
  });

  test("seeks through a slow sink, and writes nothing twice", async () => {
    const written = [];
    const player = createPlayer({ factory, scenario, sink: async (events) => void written.push(...events) });
    onTestFinished(player.dispose);
    await player.seek(5000);
    expect([player.clock$.getValue(), player.count$("job:complete").getValue()]).toEqual([5000, 1]);
    await player.seek(0);
    await expect(player.submit(plank)).rejects.toThrow("Seek to the end first");
    await player.seek(6000);
    expect(written.map(({ context }) => context.sequence)).toEqual(written.map((_, index) => index));
  });

  test("a pause outlasts a seek that waits", async () => {
    const player = createPlayer({ factory, scenario, sink: async () => {} });
    onTestFinished(player.dispose);
    player.play();
    const sought = player.seek(1500);
    player.pause();
    await sought;
    expect([player.clock$.getValue(), player.status$.getValue().isPlaying]).toEqual([1500, false]);
  });

  test("a seek that waits for a sink ends when the player does", async () => {
    const { player } = setUp({ sink: slowSink().sink });
    const sought = player.seek(5000);
    player.dispose();
    await expect(sought).resolves.toBeUndefined();
  });

  test("branches at a command in the past, but not at one that is refused", async () => {
    const { player } = setUp({ sink: undefined });
    const metrics$ = player.project(metrics());
    player.seek(9000);
    player.seek(500);
    await expect(player.submit({ name: "x", workType: "jab" })).rejects.toThrow("jab");
    expect(player.history$.getValue().endMs).toBe(9000);
    expect((await player.submit(plank)).atMs).toBe(500);
    expect([player.history$.getValue().endMs, player.clock$.getValue(), player.count$("job:new").getValue()]).toEqual([
      500, 500, 1,
    ]);
    player.seek(9000);
    expect([metrics$.getValue().work.terminal, player.history$.getValue().spans.length]).toEqual([2, 4]);
    player.reset();
    player.seek(9000);
    expect(metrics$.getValue().work.terminal).toBe(1);
  });

  test("goes on under another Factory, and branches under the one that was in force", async () => {
    const { player } = setUp({ sink: undefined });
    const renamed = { ...factory, name: "mill" };
    const nameAt = (atMs) => player.seek(atMs).then(() => player.factory$.getValue().name);
    player.seek(9000);
    player.seek(500);
    await expect(player.replaceFactory({ factory: { ...renamed, workstations: [] } })).rejects.toThrow('"plank"');
    await player.replaceFactory({ factory: renamed });
    expect([await nameAt(9000), await nameAt(100), await nameAt(1500)]).toEqual(["mill", "shop", "mill"]);
    await player.submit(plank);
    expect([await nameAt(9000), player.count$("job:complete").getValue()]).toEqual(["mill", 2]);
    player.seek(100);
    await player.submit(plank);
    expect([await nameAt(9000), player.count$("job:complete").getValue()]).toEqual(["shop", 2]);
  });

  test("forgets its oldest events, says so, and still has the right board", () => {
    const arrivals = [{ every: "700ms", count: 40, work: { workType: "job" } }];
    const { player } = setUp({ scenario: { ...scenario, arrivals }, keepEvents: 60 });
    const early$ = player.project(metrics());
    player.seek(20_000);
    const { startMs, eventCount, pools } = player.history$.getValue();
    expect([startMs > 10_000, eventCount <= 65, pools.get("saws").at(20_000)]).toEqual([true, true, 1]);
    expect(player.source$.getValue().notices).toHaveLength(1);
    expect(early$.getValue().workstations[0].dispatches).toBe(21);
    player.seek(0);
    expect(player.clock$.getValue()).toBe(startMs);
    expect(player.project(queueDepth()).getValue().counts).toEqual(player.snapshot$.getValue().counts);
    expect(early$.getValue().work.terminal).toBe(player.count$("job:complete").getValue());
  });
});

describe("a recording", () => {
  const crowded = { ...scenario, initialSubmissions: [plank, { ...plank, name: "last" }] };

  test("is read without a subscriber, stops at its end, and plays again from there", () => {
    const { player, pass, clock } = setUpRecording();
    expect(player.dispatches$.getValue()).toHaveLength(1);
    player.play();
    pass(5000);
    expect([player.clock$.getValue(), clock.actions]).toEqual([2000, []]);
    expect(player.status$.getValue()).toMatchObject({ phase: "finished", isPlaying: false });
    player.play();
    expect([player.clock$.getValue(), player.status$.getValue().isPlaying]).toEqual([0, true]);
  });

  test("rejects what it cannot obey, with the reason that it lists", async () => {
    const { player } = setUpRecording();
    expect(Object.keys(player.source$.getValue().cannot)).toEqual([
      "submit",
      "move",
      "decide",
      "replaceFactory",
      "replace",
    ]);
    await expect(player.submit(plank)).rejects.toThrow("A recording cannot be changed");
    await expect(player.replace({})).rejects.toThrow("no inputs");
    expect(() => createPlayer({ recording: { events: [7] } })).toThrow(/recording/i);
    expect(() => createPlayer({ factory, recording: { events: [] } })).toThrow("one source");
  });

  test("says why Work waits only where running it again gives its events", () => {
    const { events } = recordingOf({ factory, scenario: crowded });
    const reasonsOf = (emulator) => setUpRecording({ events, factory, emulator }).player.reasons$.getValue();
    const told = reasonsOf({ scenario: crowded, blocked: [] });
    expect([[...told.byWorkId.values()].map(({ reason }) => reason), told.caveat]).toEqual([["capacity"], undefined]);
    expect(reasonsOf({ scenario, blocked: [] }).caveat).toMatch("only at the end");
    expect(reasonsOf(undefined).caveat).toMatch("does not say");
  });

  test("that is long is folded a slice at a time, and only for a subscriber", async () => {
    const arrivals = [{ every: "3s", count: 1500, work: { workType: "job" } }];
    const player = createPlayer({ recording: recordingOf({ factory, scenario: { ...scenario, arrivals } }) });
    const first = player.history$.getValue();
    expect([first.progress < 1, player.history$.getValue()]).toEqual([true, await firstValueFrom(player.history$)]);
    expect((await until(player.history$, ({ progress }) => progress === 1)).spans).toHaveLength(3002);
  });

  test("has Steps that a worker can post", () => {
    const { player } = setUpRecording();
    expect(structuredClone(player.project((steps$) => steps$).getValue()).snapshot.pools.saws.used).toBe(1);
  });
});

test("an emulation's Step survives structuredClone with its events, counts and pools", () => {
  for (const step of stepsOf({ factory, scenario })) {
    const { tick, virtualElapsedMs, status, events, snapshot, checkpoint } = step;
    const { counts, pools } = snapshot;
    expect(structuredClone(step)).toEqual({
      tick,
      virtualElapsedMs,
      status,
      events,
      snapshot: { virtualElapsedMs, counts, pools },
    });
    expect(checkpoint()).toEqual(step.checkpoint());
  }
});
