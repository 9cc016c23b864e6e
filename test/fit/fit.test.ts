import fc from "fast-check";
import { from } from "rxjs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import bakery from "../../fixtures/bakery/factory.json";
import bakeryScenario from "../../fixtures/bakery/scenario.v2.json";
import { fit as fitTo } from "../../src/analysis";
import { fitDraw } from "../../src/analysis/fit/durations";
import { fittedScenario } from "../../src/cli/starter/fitted";
import { parseSpan } from "../../src/common/duration";
import { eventsOf, factoryOf, place, stepsOf, storyOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { jobs } from "../verify/shop";
import { hostedOf, recordingOf } from "./recordings";

const MINUTE = 60_000;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const meanOf = (draw) => (draw.samples ? sum(draw.samples.map(parseSpan)) / draw.samples.length : parseSpan(draw));
const choicesAt = ({ scenario }, name) => scenario.rules.find(({ selector }) => selector.workstation === name)?.choices;
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const warningOf = ({ warnings }, wanted) => warnings.find(({ code }) => code === wanted)?.message;

it("keeps a recorded endWhen, so that a backlog is not cut at the recording's length", () => {
  const send = { behavior: "CRON", cron: { schedule: "*/5 * * * *" }, inputs: ["job:new"], outputs: ["job:complete"] };
  const factory = factoryOf(["job"], { send });
  const scenario = { endWhen: "backlog-done", initialSubmissions: jobs(2) };
  const fitted = fitTo(recordingOf({ factory, scenario })).scenario;
  expect([fitted.until, stepsOf({ factory, scenario: fitted }).at(-1).status]).toEqual([undefined, "finished"]);
});

const shop = factoryOf(["job", "part"], {
  saw: { inputs: ["job:new"], outputs: ["job:complete"], onRejection: ["job:new"] },
  drill: { inputs: ["part:new"], outputs: ["part:complete"] },
});
const job = (name) => ({ name, workType: "job" });
const shopRun = (scenario) => recordingOf({ factory: shop, scenario: { initialSubmissions: job("a"), ...scenario } });

/** Each request from outside as `time names relations`, and which of its Work share a trace. */
function requestsIn(events) {
  const startMs = Date.parse(events[0].context.eventTime);
  const traces = [];
  const traceNumber = (id) => (traces.includes(id) ? traces.indexOf(id) : traces.push(id) - 1);
  return events
    .filter(({ type, payload }) => type === "WORK_REQUEST" && payload.source === "emulator")
    .filter(({ payload }) => !payload.works[0].tags?.["agent_factory.cron.workstation"])
    .map(({ context, payload: { works, relations = [] } }) => ({
      atMs: Date.parse(context.eventTime) - startMs,
      works: works.map((work) => [work.name, work.workTypeName, work.state.name, work.tags, traceNumber(work.traceId)]),
      relations: relations.map(({ targetWorkId: _, ...relation }) => relation),
    }));
}

describe("fitting a recording of our own", () => {
  it("recovers the shares, mean durations and costs that made it", () => {
    const factory = factoryOf(["job"], {
      sort: {
        type: "CLASSIFIER_WORKSTATION",
        worker: "crew",
        inputs: ["job:new"],
        classificationRoutes: ["easy", "hard"].map((label) => ({ label, outputs: [place("job:mid")] })),
      },
      saw: { inputs: ["job:mid"], outputs: ["job:complete"], onRejection: ["job:mid"], onContinue: ["job:mid"] },
    });
    // The last of each row is the draw's true mean, in minutes.
    const truth = {
      sort: [
        [{ weight: 0.8, result: "accepted", label: "easy", duration: "30s" }, 0.5],
        [{ weight: 0.2, result: "accepted", label: "hard", duration: { samples: ["1m", "3m"] } }, 2],
      ],
      saw: [
        [{ weight: 0.4, result: "accepted", duration: { lognormal: { median: "10m", p95: "20m" } }, cost: 1.2 }, 10.93],
        [{ weight: 0.25, result: "rejected", duration: { exponential: { mean: "4m" } }, cost: 0.3 }, 4],
        [{ weight: 0.15, result: "continued", duration: { uniform: { min: "2m", max: "12m" } } }, 7],
        [{ weight: 0.1, result: "failed", duration: "5s" }, 1 / 12],
        [{ weight: 0.1, result: "failed", failure: "retryable", duration: "1m" }, 1],
      ],
    };
    const rules = Object.entries(truth).map(([workstation, rows]) => ({
      selector: { workstation },
      choices: rows.map(([choice]) => choice),
    }));
    const arrivals = [{ every: "1m", count: 3000, work: { workType: "job" } }];
    const result = fitTo(recordingOf({ factory, scenario: { rules, arrivals } }));

    expect(result.warnings).toEqual([]);
    expect(result.submittedWork).toBe(3000);
    for (const { name, dispatches } of result.workstations) {
      const choices = choicesAt(result, name);
      expect(choices).toHaveLength(truth[name].length);
      for (const [{ weight, duration: _, ...ending }, meanMinutes] of truth[name]) {
        const kind = ({ result, label, failure }) => `${[result, label, failure]}`;
        const fitted = choices.find((choice) => kind(choice) === kind(ending));
        expect(fitted.cost).toBe(ending.cost);
        expect(Math.abs(fitted.weight / dispatches - weight)).toBeLessThan(0.02);
        expect(Math.abs(meanOf(fitted.duration) / MINUTE / meanMinutes - 1)).toBeLessThan(0.06);
      }
    }
  });

  it("gives, for any Factory, exactly what was seen, in a scenario that runs and that YAML keeps", () => {
    const property = fc.property(randomRun, ({ factory, scenario, commands }) => {
      const recording = recordingOf({ factory, scenario, commands$: from(commands) });
      const result = fitTo(recording);
      for (const { name, dispatches } of result.workstations) {
        const seen = recording.events.filter(
          ({ type, payload }) => type === "DISPATCH_RESPONSE" && payload.transitionId === name,
        );
        const choices = choicesAt(result, name) ?? [];
        expect([dispatches, sum(choices.map(({ weight }) => weight))]).toEqual([seen.length, seen.length]);
        const fittedMs = sum(choices.map(({ weight, duration }) => weight * meanOf(duration)));
        expect(Math.abs(fittedMs - sum(seen.map(({ payload }) => payload.durationMillis)))).toBeLessThan(
          1 + dispatches,
        );
      }
      expect(codesOf(result)).not.toContain("over-capacity");
      expect(parse(fittedScenario(result))).toEqual(result.scenario);
      // Without its rules, so that no loop of emitted Work can outgrow the test.
      const again = stepsOf({ factory, scenario: { ...result.scenario, until: "3m", rules: [] } });
      expect(requestsIn(eventsOf(again))).toEqual(requestsIn(recording.events));
      expect(stepsOf({ factory, scenario: { ...result.scenario, until: "20s" } }).length).toBeGreaterThan(1);
    });
    fc.assert(property, seeded(40));
  });

  it("keeps the settings that events do not show, and turns on schedules that fired", () => {
    const { scenario } = fitTo(recordingOf({ factory: bakery, scenario: bakeryScenario }));
    const { args, capacities, workerResources, parked } = bakeryScenario;
    const timing = { startAt: "2024-03-10T06:30:00.000Z", until: "55m" };
    expect(scenario).toMatchObject({ args, capacities, workerResources, parked, ...timing });
    expect(JSON.stringify(scenario)).not.toMatch(/cron:stocktake|scheduled:remind/);
    expect(storyOf(stepsOf({ factory: bakery, scenario })).join()).toContain("stocktake ACCEPTED");
  });

  it("repeats what a planner emitted, for any lead", () => {
    const spawn = {
      works: [
        { name: "{lead}", workTypeName: "part" },
        { name: "bolt-{n}", workTypeName: "part", state: "late", count: 3 },
      ],
    };
    const rules = [{ selector: { workstation: "saw" }, outcomes: [{ spawn }] }];
    const [choice] = choicesAt(fitTo(shopRun({ rules, initialSubmissions: [job("a"), job("b")] })), "saw");
    expect(choice).toEqual({
      weight: 2,
      result: "accepted",
      duration: "1m",
      spawn: { works: [{ ...spawn.works[1], name: "part-{n}" }, spawn.works[0]] },
    });
  });

  it("repeats the relations within an emitted batch", () => {
    const works = ["first", "second"].map((name) => ({ name, workTypeName: "part" }));
    const relations = [{ type: "DEPENDS_ON", sourceWorkName: "second", targetWorkName: "first" }];
    const { scenario } = fitTo(
      shopRun({ rules: [{ selector: { workstation: "saw" }, outcomes: [{ spawn: { works, relations } }] }] }),
    );
    expect(storyOf(stepsOf({ factory: shop, scenario })).slice(1)).toEqual([
      "120000 drill ACCEPTED part-1-1",
      "180000 drill ACCEPTED part-2-2",
    ]);
  });
});

it("a cost that is missing counts as 0, as in the run's total", () => {
  const costs = [2, undefined, null, 4];
  const hosted = hostedOf(shopRun({ initialSubmissions: [..."abcd"].map(job) }), ({ type, payload }) => {
    if (type === "DISPATCH_RESPONSE") payload.metrics = { cost: costs.pop() };
  });
  expect(choicesAt(fitTo(hosted), "saw")).toMatchObject([{ weight: 4, cost: 1.5 }]);
});

it("a long list of durations is cut down with its mean and its tail", () => {
  const property = fc.property(fc.array(fc.nat(1e7), { minLength: 101, maxLength: 900, size: "max" }), (observedMs) => {
    const draw = fitDraw(observedMs);
    expect(draw.samples).toHaveLength(100);
    expect(Math.abs(meanOf(draw) - sum(observedMs) / observedMs.length)).toBeLessThan(1);
    expect(parseSpan(draw.samples[99])).toBeGreaterThanOrEqual(observedMs.toSorted((a, b) => b - a)[9]);
  });
  fc.assert(property, seeded(30));
});

describe("several recordings", () => {
  const later = (name) => ({
    type: "FACTORY_REQUEST_BATCH",
    works: [{ name, workTypeName: "job" }],
    relations: [{ type: "DEPENDS_ON", sourceWorkName: name, targetWorkName: "a" }],
  });
  const day = (seed, duration) =>
    shopRun({ seed, arrivals: [{ at: "10s", submit: later("b") }], rules: [{ outcomes: [{ duration }] }] });

  it("pool their samples, and follow one another, each with its own dependencies", () => {
    const result = fitTo([day("mon", "1m"), day("tue", "2m")]);
    expect(choicesAt(result, "saw")).toEqual([
      { weight: 4, result: "accepted", duration: { samples: ["1m", "1m", "2m", "2m"] } },
    ]);
    expect(storyOf(stepsOf({ factory: shop, scenario: { ...result.scenario, rules: [] } }))).toEqual([
      "60000 saw ACCEPTED a",
      "120000 saw ACCEPTED b",
      "180000 saw ACCEPTED a",
      "240000 saw ACCEPTED b",
    ]);
  });

  it("count once if they are of one run", () => {
    const twice = fitTo([day("mon", "1m"), day("mon", "1m")]);
    expect(twice.scenario).toEqual(fitTo(day("mon", "1m")).scenario);
    expect(codesOf(twice)).toContain("repeated-run");
  });

  it("may be of two versions of a Factory, and what the first lacks is left out", () => {
    const grown = factoryOf(["job", "coat"], {
      saw: { inputs: ["job:new"], outputs: ["job:complete"] },
      paint: { inputs: ["coat:new"], outputs: ["coat:complete"] },
    });
    const arrivals = [{ at: "5s", submit: { name: "red", workType: "coat" } }];
    const result = fitTo([shopRun({}), recordingOf({ factory: grown, scenario: { arrivals } })]);
    expect(warningOf(result, "unknown-workstation")).toContain('"paint"');
    expect(warningOf(result, "left-out-submission")).toMatch(/"red" at 1m5s was left out. The work type "coat"/);
    expect(storyOf(stepsOf({ factory: shop, scenario: result.scenario }))).toEqual(["60000 saw ACCEPTED a"]);
  });

  it("are refused if they are of different Factories, or there are none", () => {
    const other = recordingOf({ factory: bakery, scenario: bakeryScenario });
    expect(() => fitTo([shopRun({}), other])).toThrow(/recordings\[1\]: This is a recording of another Factory/);
    expect(() => fitTo([])).toThrow("at least one recording");
    expect(() => fitTo(shop)).toThrow("not a recording");
  });
});

describe("a warning", () => {
  const jobs = (count) => ({ arrivals: [{ every: "1s", count, work: { workType: "job" } }], initialSubmissions: [] });

  it("tells of thin samples and of none", () => {
    expect(fitTo(shopRun(jobs(29))).warnings).toEqual([
      { code: "thin-samples", message: expect.stringContaining('"saw" is thin: 29 dispatches') },
      { code: "no-samples", message: expect.stringContaining('"drill"') },
    ]);
    expect(codesOf(fitTo(shopRun(jobs(30))))).toEqual(["no-samples"]);
  });

  it("tells of dispatches that were cut off or canceled", () => {
    let responses = 0;
    const result = fitTo(
      hostedOf(shopRun({ ...jobs(5), until: "63s" }), ({ type, payload }) => {
        if (type === "DISPATCH_RESPONSE" && responses++ === 0) payload.outcome = "CANCELED";
      }),
    );
    expect(result.workstations[0]).toEqual({ name: "saw", dispatches: 3, leftOut: 2, meanDurationMs: MINUTE });
    expect(warningOf(result, "left-out-dispatches")).toContain("2 of 5");
  });

  it("tells of a loop that no recorded outcome leaves, which the scenario then ends", () => {
    const result = fitTo(shopRun({ until: "150s", rules: [{ outcomes: [{ result: "rejected" }] }] }));
    expect(warningOf(result, "endless-loop")).toContain('"saw"');
    expect(stepsOf({ factory: shop, scenario: result.scenario }).at(-1)).toMatchObject({ virtualElapsedMs: 150_000 });
  });

  it("spares a loop that a breaker ends", () => {
    const guards = [{ type: "VISIT_COUNT", workstation: "saw", maxVisits: 2 }];
    const quit = {
      name: "quit",
      type: "LOGICAL_MOVE",
      guards,
      inputs: [place("job:new")],
      outputs: [place("job:failed")],
    };
    const factory = { ...shop, workstations: [...shop.workstations, quit] };
    const scenario = { initialSubmissions: job("a"), rules: [{ outcomes: [{ result: "rejected" }] }] };
    expect(fitTo(recordingOf({ factory, scenario })).scenario.until).toBeUndefined();
  });

  it("tells of a pool that was fuller than the recorded Factory allows", () => {
    const resources = [{ name: "saws", capacity: 1 }];
    const factory = factoryOf(
      ["job"],
      { saw: { inputs: ["job:new"], outputs: ["job:complete"], resources } },
      { resources },
    );
    const recording = recordingOf({ factory, scenario: { ...jobs(9), capacities: { saws: 3 } } });
    const understated = JSON.parse(JSON.stringify(recording).replaceAll('"capacity":3', '"capacity":1'));
    expect(warningOf(fitTo(hostedOf(understated)), "over-capacity")).toContain('"saws" had 3 in use at once');
    expect(codesOf(fitTo(recording))).toEqual(["thin-samples"]);
  });

  it("tells of a dependency on Work that the run made", () => {
    const spawn = { works: [{ name: "bolt", workTypeName: "part" }] };
    const relations = [{ type: "DEPENDS_ON", sourceWorkName: "nut", targetWorkName: "bolt" }];
    const submit = { type: "FACTORY_REQUEST_BATCH", works: [{ name: "nut", workTypeName: "part" }], relations };
    const rules = [{ selector: { workstation: "saw" }, outcomes: [{ spawn }] }];
    const result = fitTo(shopRun({ rules, arrivals: [{ at: "90s", submit }] }));
    expect(result.scenario.arrivals).toEqual([{ at: "1m30s", submit: { name: "nut", workType: "part" } }]);
    expect(codesOf(result)).toContain("left-out-relations");
  });

  it("tells of a recording that lost its opening, which is fitted all the same", () => {
    const result = fitTo(hostedOf(shopRun({}), ({ type }) => type.startsWith("DISPATCH")));
    expect(codesOf(result)).toEqual(["no-factory", "thin-samples", "no-submissions"]);
    expect(choicesAt(result, "saw")).toEqual([{ weight: 1, result: "accepted", duration: "1m" }]);
  });
});

describe("usage", () => {
  const rules = [{ cursor: { scope: "rule" }, outcomes: [{ cost: 3, tokens: { input: 900, output: 40 } }, {}] }];
  const made = (extra = {}) =>
    recordingOf({ factory: shop, scenario: { initialSubmissions: jobs(3), rules, ...extra } });
  const expected = [
    { weight: 3, cost: 1, tokens: { input: { samples: [0, 0, 900] }, output: { samples: [0, 0, 40] } } },
  ];

  it("is read from the newest hosted responses, which have no metrics", () => {
    const hosted = hostedOf(made(), ({ payload }) => delete payload.metrics);
    expect(choicesAt(fitTo(hosted), "saw")).toMatchObject(expected);
  });

  it("counts once, although a response gives it twice and attempts repeat it", () => {
    expect(choicesAt(fitTo(made({ attempts: true })), "saw")).toMatchObject(expected);
  });
});

describe("visits", () => {
  const fitted = (rule, count) =>
    fitTo(recordingOf({ factory: shop, scenario: { initialSubmissions: jobs(count), rules: [rule] } }));
  const learning = { outcomes: [{ result: "rejected" }, {}] };

  it("get choices of their own where they differ, which a run then follows", () => {
    const result = fitted(learning, 20);
    expect(choicesAt(result, "saw")).toMatchObject([
      { visit: 1, weight: 20, result: "rejected" },
      { weight: 20, result: "accepted" },
    ]);
    expect(parse(fittedScenario(result))).toEqual(result.scenario);
    const again = eventsOf(stepsOf({ factory: shop, scenario: result.scenario }));
    expect(again.flatMap(({ payload }) => payload.outcome ?? [])).toEqual([
      ...Array(20).fill("REJECTED"),
      ...Array(20).fill("ACCEPTED"),
    ]);
  });

  it.each([
    ["the samples are few", learning, 5],
    ["they are alike", { choices: [{ result: "rejected" }, {}] }, 300],
  ])("are pooled where %s", (_, rule, count) => {
    expect(choicesAt(fitted(rule, count), "saw").map(({ visit }) => visit)).toEqual([undefined, undefined]);
  });

  it("need a choice for all the others", () => {
    const scenario = { rules: [{ choices: [{ visit: 1 }] }] };
    expect(() => stepsOf({ factory: shop, scenario })).toThrow(/among the choices without a visit/);
  });
});
