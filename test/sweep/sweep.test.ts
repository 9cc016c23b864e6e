import { describe, expect, test } from "vitest";
import { FactoryEmulatorDurationError } from "../../src";
import { runSweepTask, sweep } from "../../src/analysis";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { eventsOf, stepsOf } from "../support/build";
import { deadEnd, exponential, jobs, queueFactory, sometimesStuck, tailor, tailorScenario } from "./support";

const exactly = (mean) => ({ mean, low: mean, high: mean });
const codesOf = ({ notes }) => notes.map(({ code }) => code);
const tailored = { factory: tailor, scenario: tailorScenario };

/** Runs tasks here, and keeps each run's whole scenario. */
function recordingRunner() {
  const scenarios = [];
  function run(task) {
    scenarios.push(...task.runs.map((varied) => ({ ...task.scenario, ...varied })));
    return runSweepTask(task);
  }
  return { scenarios, runner: { jobs: 1, run } };
}

describe("the runs", () => {
  test("every combination is a point, and a scenario without draws runs once and exactly", async () => {
    const scenario = { initialSubmissions: jobs(2) };
    const result = await sweep({ factory: tailor, scenario, vary: { knives: [2, 1, 2], needles: [1, 2] } });
    expect(result.points.map(({ capacities, runs, virtualElapsedMs }) => [capacities, runs, virtualElapsedMs])).toEqual(
      [
        [{ knives: 1, needles: 1 }, 1, exactly(180_000)],
        [{ knives: 1, needles: 2 }, 1, exactly(180_000)],
        [{ knives: 2, needles: 1 }, 1, exactly(180_000)],
        [{ knives: 2, needles: 2 }, 1, exactly(120_000)],
      ],
    );
    expect(result.points[0].stuckShare).toEqual(exactly(0));
    expect(codesOf(result)).toEqual(["no-draws"]);
  });

  test("each Work's durations are equal at two capacities, and differ between seeds", async () => {
    const { scenarios, runner } = recordingRunner();
    await sweep({ ...tailored, vary: { needles: [1, 4] }, runs: 10, runner });
    const runs = scenarios.slice(0, 20).map((scenario) => {
      const steps = stepsOf({ factory: tailor, scenario });
      const durations = {};
      for (const { type, payload } of eventsOf(steps)) {
        if (type !== "DISPATCH_RESPONSE") continue;
        const { name } = payload.outputWork[0];
        durations[name] = [...(durations[name] ?? []), payload.durationMillis];
      }
      return { needles: scenario.capacities.needles, durations, endMs: steps.at(-1).virtualElapsedMs };
    });
    const [scarce, plenty] = [1, 4].map((capacity) => runs.filter(({ needles }) => needles === capacity));
    expect(Object.keys(scarce[0].durations)).toHaveLength(6);
    expect(scarce.map(({ durations }) => durations)).toEqual(plenty.map(({ durations }) => durations));
    expect(new Set(scarce.map(({ durations }) => JSON.stringify(durations))).size).toBe(10);
    expect(scarce.every(({ endMs }, index) => endMs > plenty[index].endMs)).toBe(true);
  });

  test("a point's means are those of single runs with the documented seeds", async () => {
    const scenario = { ...tailorScenario, seed: "monday", capacities: { knives: 3, needles: 9 } };
    const [point] = (await sweep({ factory: tailor, scenario, vary: { needles: [2] }, runs: 3 })).points;
    const capacities = { knives: 3, needles: 2 };
    const runs = await Promise.all(
      [1, 2, 3].map((number) =>
        summariseRun({ factory: tailor, scenario: { ...scenario, capacities, seed: `monday-${number}` } }),
      ),
    );
    const mean = (of) => expect.closeTo(runs.reduce((sum, { summary }) => sum + of(summary), 0) / 3, 6);
    expect(point).toMatchObject({
      virtualElapsedMs: { mean: mean(({ virtualElapsedMs }) => virtualElapsedMs) },
      cost: { mean: mean(({ cost }) => cost) },
      failedShare: { mean: mean(({ work }) => work.failed / 6) },
      workTypes: [
        {
          name: "job",
          finished: exactly(6),
          leadTimeMs: { mean: mean(({ workTypes }) => workTypes[0].leadTimeMs.mean) },
        },
      ],
      resources: [
        { name: "knives", capacity: 3 },
        { name: "needles", capacity: 2, utilization: { mean: mean(({ resources }) => resources[1].utilization) } },
      ],
    });
  });

  test("the result is the same bytes when tasks end in reverse order", async () => {
    const options = { ...tailored, vary: { needles: [1, 2, 3] }, runs: 40 };
    const waiting = [];
    const endAll = async () => {
      for (const end of waiting.splice(0).reverse()) await end();
    };
    const run = (task) =>
      new Promise((resolve) => {
        if (waiting.push(async () => resolve(await runSweepTask(structuredClone(task)))) === 1) setTimeout(endAll);
      });
    expect(JSON.stringify(await sweep({ ...options, runner: { jobs: 3, run } }))).toBe(
      JSON.stringify(await sweep(options)),
    );
  });

  test("only a few tasks are ever out, however many runs are asked for", async () => {
    const stop = new AbortController();
    let [given, mostOut] = [0, 0];
    const sample = runSweepTask({ kind: "runs", ...tailored, runs: [{ seed: "any", capacities: {} }] });
    async function run(task) {
      given += task.runs.length;
      const [first] = (await sample).samples;
      return { samples: task.runs.map(() => first) };
    }
    function onProgress({ doneRuns, totalRuns }) {
      mostOut = Math.max(mostOut, given - doneRuns);
      if (doneRuns === 20_000) stop.abort(new Error(`enough of ${totalRuns}`));
    }
    const swept = sweep({ ...tailored, runs: 10_000_000, runner: { jobs: 2, run }, onProgress, signal: stop.signal });
    await expect(swept).rejects.toThrow("enough of 10000000");
    expect(mostOut).toBeLessThan(1_000);
  });

  test("a signal ends a sweep whose task never does", async () => {
    const stop = new AbortController();
    const swept = sweep({ ...tailored, runner: { jobs: 1, run: () => new Promise(() => {}) }, signal: stop.signal });
    stop.abort(new Error("changed my mind"));
    await expect(swept).rejects.toThrow("changed my mind");
  });

  test("a pool may be called __proto__", async () => {
    const factory = JSON.parse(JSON.stringify(queueFactory(1)).replaceAll("servers", "__proto__"));
    const { points, advice } = await sweep({
      factory,
      scenario: { initialSubmissions: jobs(2) },
      vary: { ["__proto__"]: [1, 2] },
    });
    expect(points.map(({ virtualElapsedMs }) => virtualElapsedMs.mean)).toEqual([120_000, 60_000]);
    expect(advice).toMatchObject([{ resource: "__proto__", enough: 2 }]);
  });
});

describe("runs that do not get to their end", () => {
  test("stuck runs are counted and named, and leave the times unknown", async () => {
    const result = await sweep({ factory: deadEnd, scenario: sometimesStuck, runs: 40 });
    const [{ endings, averagedRuns, problemRuns, problemSeed, stuckShare, virtualElapsedMs, cost }] = result.points;
    expect(endings.stuck).toBeGreaterThan(10);
    expect([endings.finished, averagedRuns, problemRuns]).toEqual([
      40 - endings.stuck,
      40 - endings.stuck,
      endings.stuck,
    ]);
    expect(stuckShare.mean).toBe(endings.stuck / 40);
    expect([virtualElapsedMs, cost.mean]).toEqual([null, expect.closeTo((5 * endings.finished) / 40, 9)]);
    const why = `${endings.stuck} of 40 runs got stuck.`;
    expect(result.points[0]).toMatchObject({ leadTimeMs: null, whyNull: { virtualElapsedMs: why, leadTimeMs: why } });
    expect(result.notes).toEqual([{ code: "stuck", message: expect.stringContaining(`${endings.stuck} of 40 runs`) }]);
    const { summary } = await summariseRun({ factory: deadEnd, scenario: { ...sometimesStuck, seed: problemSeed } });
    expect(summary.status).toBe("stuck");
  });

  test("so are runs that a limit paused", async () => {
    const rules = [{ choices: [{ duration: "1h" }, { result: "continued", duration: "1s" }] }];
    const scenario = { initialSubmissions: jobs(1), rules };
    const result = await sweep({ factory: deadEnd, scenario, runs: 40, limits: { maxCompletedDispatches: 1 } });
    const [{ endings, averagedRuns, stuckShare, virtualElapsedMs }] = result.points;
    expect(endings.limit).toBeGreaterThan(10);
    expect([averagedRuns, stuckShare.mean, virtualElapsedMs]).toEqual([40 - endings.limit, 0, null]);
    expect(result.points[0]).toMatchObject({ cost: null, whyNull: { cost: expect.stringContaining("a limit") } });
    expect(codesOf(result)).toEqual(["limit"]);
  });

  test("a point whose runs get stuck is too little capacity", async () => {
    const scenario = { initialSubmissions: jobs(1) };
    const { points, advice } = await sweep({ factory: queueFactory(2, 2), scenario, vary: { servers: [0, 1, 2, 3] } });
    expect(points[1]).toMatchObject({ stuckShare: exactly(1), virtualElapsedMs: null, bottleneck: null });
    expect(advice[0].enough).toBe(2);
  });

  test("Work that is stranded at a horizon, and an expect that is not met, are noted", async () => {
    const arrivals = [{ every: "10m", work: { workType: "job" } }];
    const scenario = { ...sometimesStuck, arrivals, until: "3h", expect: { stranded: 0 } };
    const result = await sweep({ factory: deadEnd, scenario, vary: { servers: [9] }, runs: 5 });
    expect(codesOf(result)).toEqual(["horizon", "stranded-work", "expect-not-met"]);
    expect(result.points[0]).toMatchObject({ averagedRuns: 5, problemRuns: 5 });
  });
});

describe("the advice", () => {
  const adviceFor = async (count, servers) =>
    (await sweep({ factory: queueFactory(1), scenario: { initialSubmissions: jobs(count) }, vary: { servers } }))
      .advice[0];

  test.each([
    ["once all Work runs at once", 4, [1, 2, 4, 8], 4],
    ["at the largest capacity, if nothing queues there", 8, [1, 2, 4, 8], 8],
    ["nowhere, while Work still queues", 40, [1, 2, 4], null],
    ["nowhere, if the capacities only lie too close to differ", 400, [40, 41], null],
  ])("capacity stops helping %s", async (_, count, servers, enough) => {
    expect(await adviceFor(count, servers)).toMatchObject({ resource: "servers", enough, isSettled: true });
  });

  test("a gain is a share of the smaller capacity's time", async () => {
    expect((await adviceFor(4, [1, 4])).gains).toMatchObject([
      { capacity: 1, elapsedTime: exactly(0.75), leadTime: exactly(0.6) },
    ]);
  });

  test("the bottleneck moves to the next pool, past which more of the first is no help", async () => {
    const rules = [
      { selector: { workstation: "cut" }, outcomes: [{ duration: exponential("4m") }] },
      { selector: { workstation: "sew" }, outcomes: [{ duration: "2m" }] },
    ];
    const scenario = { initialSubmissions: jobs(40), rules };
    const { points, advice } = await sweep({ factory: tailor, scenario, vary: { knives: [1, 4, 6] }, runs: 10 });
    expect([points[0].bottleneck, points[2].bottleneck]).toEqual([
      { resource: "knives", workstation: "cut" },
      { resource: "needles", workstation: "sew" },
    ]);
    expect(advice).toMatchObject([{ resource: "knives", enough: 4 }]);
  });

  test("one run settles nothing", async () => {
    const result = await sweep({ ...tailored, vary: { needles: [1, 8] }, runs: 1 });
    expect([result.advice[0].isSettled, codesOf(result)]).toEqual([false, ["one-run"]]);
  });

  test("a pool that no workstation claims is noted", async () => {
    const factory = { ...tailor, resources: [...tailor.resources, { name: "spare", capacity: 1 }] };
    const result = await sweep({ ...tailored, factory, vary: { spare: [1, 2] }, runs: 2 });
    expect(result.notes).toEqual([{ code: "unclaimed-pool", message: expect.stringContaining("spare") }]);
  });
});

describe("bad input", () => {
  const upTo = (length) => Array.from({ length }, (_, index) => index);

  test.each([
    [{ vary: { needels: [1] } }, 'vary.needels: The Factory has no pool "needels". Did you mean "needles"?'],
    [{ vary: { needles: [] } }, "vary.needles: Must be a list"],
    [{ vary: { needles: [1, 1.5] } }, "vary.needles: Must be a list"],
    [{ vary: [1, 2] }, "vary: Must map each pool"],
    [{ vary: { needles: upTo(40), knives: upTo(40) } }, "1600 combinations, and the limit is 1000"],
    [{ runs: 0 }, "runs: Must be a whole number"],
    [{ vary: { needles: [1, 2] }, runs: 6e6 }, "the limit is 10000000"],
    [{ runner: { jobs: 0, run() {} } }, "runner: Must have a run function"],
    [{ scenario: { rulez: [] } }, "rulez"],
  ])("is refused before any run (%#)", async (options, message) => {
    const { scenarios, runner } = recordingRunner();
    await expect(sweep({ ...tailored, runner, ...options })).rejects.toMatchObject({
      code: "invalid_configuration",
      message: expect.stringContaining(message),
    });
    expect(scenarios).toEqual([]);
  });

  test("a duration past the calendar is the error that a single run gives", async () => {
    const scenario = {
      startAt: "9999-12-31T23:00:00Z",
      initialSubmissions: jobs(1),
      rules: [{ outcomes: [{ duration: "2h" }] }],
    };
    const limits = { maxVirtualElapsedMs: Infinity };
    await expect(sweep({ factory: tailor, scenario, limits })).rejects.toBeInstanceOf(FactoryEmulatorDurationError);
  });
});
