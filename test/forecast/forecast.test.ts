import fc from "fast-check";
import { from } from "rxjs";
import { describe, expect, it } from "vitest";
import { forecast, runSweepTask } from "../../src/entries/analysis";
import { optionsOf } from "../checkpoint/support";
import { hostedOf, recordingOf } from "../fit/recordings";
import { factoryOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { jobs, shop, shopScenario } from "../verify/shop";

const MINUTE = 60_000;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const msOf = ({ events }, event) => Date.parse(event.context.eventTime) - Date.parse(events[0].context.eventTime);
const codesOf = ({ assumptions }) => assumptions.map(({ code }) => code);
const timeOf = ({ point }) => point.tails.virtualElapsedMs;

/** What a user has while the run goes on: the events so far, and no scenario. */
function cut({ emulator: _, ...recording }, atMs) {
  return { ...recording, events: recording.events.filter((event) => msOf(recording, event) <= atMs) };
}

const steady = (count, extra = {}) => ({
  initialSubmissions: jobs(count),
  rules: [{ outcomes: [{ duration: "10m", cost: 1 }] }],
  ...extra,
});

it("prices the tokens of given rules as the recorded run did", async () => {
  const factory = factoryOf(["job"], { cut: { inputs: ["job:new"], outputs: ["job:complete"] } });
  for (const worker of factory.workers) worker.model = "m";
  const rulesOf = (input) => [{ outcomes: [{ duration: "10m", tokens: { input, output: 0 } }] }];
  const arrivals = [{ at: "20m", submit: { name: "late", workType: "job" } }];
  const scenario = steady(1, { rules: rulesOf(1e6), prices: { m: { input: 2, output: 0 } } });
  const given = { rules: rulesOf(3e6), arrivals };
  const { spent, point } = await forecast(recordingOf({ factory, scenario }), { scenario: given, runs: 2 });
  expect([spent, point.cost.mean]).toEqual([2, 8]);
});

it("knows no cost if tokens without a price were spent, whatever those to come cost", async () => {
  const scenario = steady(3, { rules: [{ outcomes: [{ duration: "10m", tokens: { input: 5, output: 0 } }] }] });
  const recording = recordingOf({ factory: shop(1), scenario });
  const { spent, point } = await forecast(recording, { scenario: steady(0), atMs: 25 * MINUTE, runs: 2 });
  expect([spent, point.cost]).toEqual([null, null]);
});

it("is calibrated, over 40 runs with rework and a scarce pool that are cut half way", async () => {
  const trials = [];
  for (let seed = 1; seed <= 40; seed++) {
    const whole = recordingOf({ factory: shop(3), scenario: shopScenario(seed, 60) });
    const endMs = msOf(whole, whole.events.at(-1));
    const cost = whole.events.reduce((sum, { payload }) => sum + (payload.metrics?.cost ?? 0), 0);
    const { tails } = (await forecast(cut(whole, endMs / 2), { runs: 30 })).point;
    trials.push({
      error: tails.virtualElapsedMs.p50 / endMs - 1,
      inTime: endMs <= tails.virtualElapsedMs.p90,
      inCost: cost <= tails.cost.p90,
    });
  }
  const share = (key) => mean(trials.map((trial) => Number(trial[key])));
  expect(mean(trials.map(({ error }) => Math.abs(error)))).toBeLessThan(0.1);
  expect(Math.abs(share("error"))).toBeLessThan(0.03);
  for (const key of ["inTime", "inCost"]) expect(Math.abs(share(key) - 0.9)).toBeLessThan(0.08);
}, 60_000);

describe("a run in which nothing varies", () => {
  const recording = hostedOf(cut(recordingOf({ factory: shop(2), scenario: steady(10) }), 45 * MINUTE));

  it("is forecast exactly, from its start and with what it has spent", async () => {
    const result = await forecast(recording, { atMs: 45 * MINUTE, deadline: "99m", budget: 20 });
    expect(result).toMatchObject({ atMs: 45 * MINUTE, spent: 8 });
    expect(result.point).toMatchObject({
      runs: 1,
      tails: { virtualElapsedMs: { p50: 100 * MINUTE }, cost: { p95: 20 } },
      finished: { mean: 10 },
      leadTimeMs: { mean: 60 * MINUTE },
      resources: [{ utilization: { mean: 1 } }],
      withinDeadline: { mean: 0 },
      withinBudget: { mean: 1 },
    });
    expect(result.work.map(({ name, finishMs }) => [name, finishMs.p50 / MINUTE])).toEqual(
      [5, 6, 7, 8, 9, 10].map((number) => [`job-${number}`, Math.ceil(number / 2) * 20]),
    );
  });

  it("takes a scenario's rules and capacities over the fit, and does not send its first Work again", async () => {
    const scenario = {
      initialSubmissions: jobs(10),
      rules: [{ selector: { workstation: "review" }, outcomes: [{ result: "failed", duration: "20m" }] }],
    };
    const slower = await forecast(recording, { scenario });
    expect(timeOf(slower).p50).toBe(130 * MINUTE);
    expect(slower.point.failedShare.mean).toBe(0.6);
    expect(slower.work.map(({ failedShare }) => failedShare.mean)).toEqual(Array(6).fill(1));
    const larger = await forecast(recording, { scenario: { capacities: { crew: 6 } } });
    expect([timeOf(larger).p50, larger.point.resources[0].utilization.mean]).toEqual([60 * MINUTE, 1]);
  });

  it("takes more Work at the cut", async () => {
    const result = await forecast(recording, { work: [{ name: "extra", workType: "job" }] });
    expect([timeOf(result).p50, codesOf(result).includes("no-more-work")]).toEqual([120 * MINUTE, false]);
  });

  it("keeps a capacity that the host changed", async () => {
    const commands$ = from([{ type: "resize", pool: "crew", capacity: 4, atMs: 20 * MINUTE }]);
    const resized = recordingOf({ factory: shop(2), scenario: steady(10), commands$ });
    const { point } = await forecast(resized, { atMs: 30 * MINUTE });
    expect([point.virtualElapsedMs.mean, point.resources[0].utilization.mean]).toEqual([60 * MINUTE, 1]);
  });

  it("ends with its backlog, although a schedule goes on", async () => {
    const factory = factoryOf(["job", "chore"], {
      saw: { inputs: ["job:new"], outputs: ["job:complete"], onContinue: ["job:new"] },
      sweep: { inputs: [], outputs: ["chore:complete"], behavior: "CRON", cron: { every: "15m" } },
    });
    const rules = [{ selector: { workstation: "saw" }, outcomes: [{ duration: "100m" }] }];
    const scheduled = recordingOf({ factory, scenario: { until: "1d", initialSubmissions: jobs(1), rules } });
    expect(timeOf(await forecast(cut(scheduled, 50 * MINUTE), { scenario: { rules }, runs: 3 })).p95).toBe(
      100 * MINUTE,
    );
  });
});

it("counts a given stream of arrivals on from those that were recorded", async () => {
  const arrivals = [{ every: { exponential: { mean: "10m" } }, count: 20, work: { workType: "job" } }];
  const recording = recordingOf({ factory: shop(3), scenario: { seed: "real", arrivals } });
  const { point } = await forecast(recording, { scenario: { arrivals }, atMs: 100 * MINUTE, runs: 10 });
  expect(point.finished).toEqual({ mean: 20, low: 20, high: 20 });
});

it("gives a running dispatch only the outcomes and durations that are still possible", async () => {
  const factory = factoryOf(["job"], { saw: { inputs: ["job:new"], outputs: ["job:complete"] } });
  const outcomes = [...Array(30).fill({ duration: "1m" }), ...Array(30).fill({ result: "failed", duration: "1h" })];
  const scenario = {
    initialSubmissions: jobs(60),
    arrivals: [{ at: "2h", submit: { name: "last", workType: "job" } }],
    rules: [{ cursor: { scope: "rule" }, outcomes }],
  };
  const recording = recordingOf({ factory, scenario });
  const [early] = (await forecast(recording, { atMs: 120 * MINUTE })).work;
  expect(Math.abs(early.failedShare.mean - 0.5)).toBeLessThan(0.15);
  const [late] = (await forecast(recording, { atMs: 130 * MINUTE })).work;
  expect(late).toMatchObject({ finishMs: { p50: 180 * MINUTE, p95: 180 * MINUTE }, failedShare: { mean: 1 } });
});

it("is wider where the samples are thin, for the same Work to do", async () => {
  const factory = factoryOf(
    ["job"],
    { saw: { inputs: ["job:new"], outputs: ["job:complete"], resources: [{ name: "saw", capacity: 1 }] } },
    { resources: [{ name: "saw", capacity: 1 }] },
  );
  async function widthAfter(samples) {
    const outcomes = Array.from({ length: samples }, (_, n) => ({ duration: n % 2 ? "5m" : "15m" }));
    const scenario = { initialSubmissions: jobs(samples + 50), rules: [{ cursor: { scope: "rule" }, outcomes }] };
    const { p50, p90 } = timeOf(await forecast(recordingOf({ factory, scenario }), { atMs: samples * 10 * MINUTE }));
    return p90 - p50;
  }
  expect(await widthAfter(4)).toBeGreaterThan(2 * (await widthAfter(200)));
});

it("says that thin samples widen it only where they do", async () => {
  const rules = [
    { selector: { workstation: "build" }, outcomes: [{ duration: { uniform: { min: "5m", max: "9m" } } }] },
  ];
  const scenario = steady(6, { rules: [...rules, ...steady(6).rules] });
  const { assumptions } = await forecast(recordingOf({ factory: shop(2), scenario }), { atMs: 30 * MINUTE, runs: 2 });
  expect(assumptions.filter(({ code }) => code === "thin-samples")).toMatchObject([
    { workstations: ["build"], message: expect.stringContaining("wider") },
    { workstations: ["review"], message: expect.stringContaining("take just that long") },
  ]);
});

it("refuses an until before the cut", async () => {
  const recording = recordingOf({ factory: shop(2), scenario: steady(6) });
  await expect(forecast(recording, { atMs: 25 * MINUTE, scenario: { until: "20m" } })).rejects.toMatchObject({
    diagnostics: [{ path: ["scenario", "until"], message: expect.stringContaining("the cut, which is at 25m") }],
  });
});

it("names what it has not seen", async () => {
  const recording = recordingOf({ factory: shop(2), scenario: steady(6) });
  const messagesAt = async (minutes, given = recording) =>
    (await forecast(given, { atMs: minutes * MINUTE, runs: 5 })).assumptions.map(({ message }) => message).join("\n");
  expect(await messagesAt(5)).toMatch(
    /No dispatch of build has ended.*Every dispatch of review was accepted after 1m/s,
  );
  expect(await messagesAt(25)).toMatch(/build \(2\) and review \(2\).*"rejected" at review/s);
  expect(await messagesAt(90, cut(recording, 25 * MINUTE))).toMatch(/build has run for longer than any/);
  const rejecting = {
    initialSubmissions: jobs(2),
    until: "1h",
    rules: [{ selector: { workstation: "review" }, outcomes: [{ result: "rejected" }] }],
  };
  const looping = await forecast(recordingOf({ factory: shop(2), scenario: rejecting }), {
    atMs: 5 * MINUTE,
    runs: 10,
  });
  expect([looping.point.endings.finished, codesOf(looping)]).toEqual([10, expect.arrayContaining(["never-seen"])]);
});

it("takes a pool to be as large as the recording shows it, unless the Factory is given", async () => {
  const recording = { ...cut(recordingOf({ factory: shop(2), scenario: steady(10) }), 45 * MINUTE), factory: shop(1) };
  const result = await forecast(recording);
  expect([timeOf(result).p50, codesOf(result).includes("over-capacity")]).toEqual([100 * MINUTE, true]);
  expect(timeOf(await forecast(recording, { factory: shop(1) })).p50).toBe(150 * MINUTE);
});

it("is the same for a runner that copies its tasks and has many jobs", async () => {
  const recording = recordingOf({ factory: shop(2), scenario: shopScenario("a", 10) });
  const runner = { jobs: 3, run: async (task) => structuredClone(await runSweepTask(structuredClone(task))) };
  const options = { atMs: 60 * MINUTE, runs: 40 };
  expect(await forecast(recording, { ...options, runner })).toEqual(await forecast(recording, options));
});

it("goes on from the middle of any run", async () => {
  const property = fc.asyncProperty(randomRun, async (run) => {
    const recording = recordingOf(optionsOf(run));
    const options = { atMs: 50_000, runs: 2, scenario: { until: "3m" }, limits: { maxEvents: 2_000 } };
    const { point, atMs, spent } = await forecast(recording, options);
    const costs = cut(recording, atMs).events.map(({ payload }) => payload.metrics?.cost ?? 0);
    expect(spent).toBe(costs.reduce((sum, cost) => sum + cost, 0));
    expect(point.cost?.mean ?? spent).toBeGreaterThanOrEqual(spent);
  });
  await fc.assert(property, seeded(15));
});
