import { lastValueFrom, of } from "rxjs";
import { describe, expect, it } from "vitest";
import { metrics } from "../../operators";
import { fork } from "../../src";
import { check, summariseRun } from "../../src/analysis";
import { bytesOf, eventsOf, factoryOf, reasonsOf, stepsOf, storyOf } from "../support/build";

const HOUR = 3_600_000;
const desks = [{ name: "desks", capacity: 1 }];
const factory = factoryOf(
  ["job"],
  { do: { inputs: ["job:new"], outputs: ["job:complete"], resources: desks } },
  { workers: [{ name: "crew", model: "big", timeout: "9h" }], resources: desks },
);
const prices = { big: { input: 3, output: 15 } };
const scenarioOf = (names, rest, outcome = {}) => ({
  initialSubmissions: [...names].map((name) => ({ name, workType: "job" })),
  rules: [{ outcomes: [{ durationMs: 10, tokens: { input: 100_000, output: 20_000 }, ...outcome }] }],
  ...rest,
});
const play = (scenario) => stepsOf({ factory, scenario });
const startsOf = (scenario) =>
  eventsOf(play(scenario)).flatMap(({ type, context }) =>
    type === "DISPATCH_REQUEST" ? context.eventTime.slice(0, 16) : [],
  );
const summaryOf = async (scenario) => (await summariseRun({ factory, scenario })).summary;

function expectEveryCheckpointToResume(scenario) {
  const steps = play(scenario);
  for (const [at, step] of steps.slice(0, -1).entries()) {
    const from = JSON.parse(JSON.stringify(step.checkpoint()));
    expect(bytesOf(stepsOf({ factory, scenario, from }))).toBe(bytesOf(steps.slice(at + 1)));
  }
}

describe("prices", () => {
  const responseOf = (scenario) => eventsOf(play(scenario)).find(({ type }) => type === "DISPATCH_RESPONSE").payload;

  it("give the cost of tokens, unless the outcome has its own", () => {
    expect(responseOf(scenarioOf("a", { prices }))).toMatchObject({ metrics: { cost: 0.6 }, usage: { costUsd: 0.6 } });
    expect(responseOf(scenarioOf("a", { prices }, { cost: 0 })).metrics.cost).toBe(0);
  });

  it("count a running dispatch's share", async () => {
    expect(await summaryOf(scenarioOf("ab", { prices, until: 15 }))).toMatchObject({
      cost: 0.9,
      tokens: { input: 150_000, output: 30_000 },
    });
  });

  it("leave a model without one unpriced, and the summary says so", async () => {
    const scenario = scenarioOf("a", { prices: { Big: prices.big } });
    expect(responseOf(scenario).usage).toEqual({ inputTokens: 100_000, outputTokens: 20_000, totalTokens: 120_000 });
    expect((await summaryOf(scenario)).assumptions).toMatchObject([{ code: "unpriced", workstations: ["do"] }]);
    expect((await summaryOf(scenarioOf("a", { prices }))).assumptions).toEqual([]);
  });

  it("never let unpriced tokens pass for a cost of 0", async () => {
    expect(await summaryOf(scenarioOf("a", { expect: { cost: { max: 1 } } }))).toMatchObject({
      cost: null,
      expect: [{ actual: "unpriced", met: false }],
    });
    const partly = scenarioOf("ab");
    partly.rules.unshift({ selector: { input: { name: "a" } }, outcomes: [{ durationMs: 10, cost: 2 }] });
    expect((await summaryOf(partly)).cost).toBeNull();
    expect(await lastValueFrom(of(eventsOf(play(partly))).pipe(metrics()))).toMatchObject({
      cost: 2,
      unpricedDispatches: 1,
    });
    const quotas = [{ worker: "crew", per: "1h", tokens: 1, cost: 1 }];
    await expect(summaryOf(scenarioOf("a", { quotas }))).rejects.toThrow(/quotas\[0\]\.cost: .*"do" have no price/);
    expect((await summaryOf(scenarioOf("a", { quotas }, { cost: 2 }))).cost).toBe(2);
  });

  it.each([
    [{ big: { input: 30, output: 150 } }, [0.6, 6]],
    [{}, [0.6, undefined]],
  ])("stay as they were for a dispatch that runs at a fork to %j", (later, costs) => {
    const [scenario, to] = [scenarioOf("ab", { prices, until: 5 }), { scenario: scenarioOf("ab", { prices: later }) }];
    const from = fork(play(scenario).at(-1).checkpoint(), { factory, scenario, to });
    const responses = eventsOf(stepsOf({ factory, ...to, from })).filter(({ type }) => type === "DISPATCH_RESPONSE");
    expect(responses.map(({ payload }) => payload.metrics?.cost)).toEqual(costs);
  });
});

describe("a quota", () => {
  const limited = (amount, rest?) =>
    scenarioOf("abc", { prices, quotas: [{ model: "big", per: "1h", ...amount }], ...rest });

  it.each([{ dispatches: 2 }, { tokens: 240_000 }, { tokens: 120_001 }, { cost: 1.2 }])(
    "of %j throttles one dispatch, and holds the station until its window ends",
    (amount) => {
      const steps = play(limited(amount));
      expect(storyOf(steps)).toEqual([
        "10 do ACCEPTED a",
        "20 do ACCEPTED b",
        "20 do FAILED c",
        `${HOUR + 10} do ACCEPTED c`,
      ]);
      const throttled = steps.find(({ events }) => events[0].payload.providerFailure?.family === "throttle");
      expect(throttled.events[0].payload.usage).toBeUndefined();
      expect(reasonsOf(throttled)).toEqual(["c quota"]);
    },
  );

  it("lets a long queue through, and fails none of it", async () => {
    const summary = await summaryOf(
      scenarioOf("abcdefghijklmnop", { quotas: [{ worker: "crew", per: "1h", dispatches: 1 }] }),
    );
    expect([summary.work.terminal, summary.virtualElapsedMs]).toEqual([16, 15 * HOUR + 10]);
  });

  it("fails a Work once, however many are used up together", () => {
    const quotas = ["1h", "2h", "3h"].map((per) => ({ model: "big", per, dispatches: 1 }));
    expect(storyOf(play(scenarioOf("ab", { quotas })))).toEqual([
      "10 do ACCEPTED a",
      "10 do FAILED b",
      `${3 * HOUR + 10} do ACCEPTED b`,
    ]);
  });

  it("survives a checkpoint", () => expectEveryCheckpointToResume(limited({ dispatches: 1, cost: 5 })));

  it("stays used in a fork that raises it", () => {
    const [scenario, to] = [limited({ dispatches: 1 }), { scenario: limited({ dispatches: 2 }) }];
    const from = fork(play(scenario)[4].checkpoint(), { factory, scenario, to });
    expect(storyOf(stepsOf({ factory, ...to, from })).map((line) => line.split(" ", 3).join(" "))).toEqual([
      "20 do ACCEPTED",
      "20 do FAILED",
      `${HOUR + 10} do ACCEPTED`,
    ]);
  });
});

describe("a calendar", () => {
  const office = { pool: "desks", days: "mon-fri", from: "9:00", to: "17:00", zone: "Europe/Paris" };
  const working = (startAt, ...calendars) => scenarioOf("abc", { startAt, calendars }, { durationMs: 5 * HOUR });

  it("starts nothing outside its hours, over a weekend on which the clocks change", () => {
    const scenario = working("2026-03-27T11:00:00Z", office);
    expect(startsOf(scenario)).toEqual(["2026-03-27T11:00", "2026-03-30T07:00", "2026-03-30T12:00"]);
    expect(play(scenario)[2].snapshot.blocked()[0]).toMatchObject({
      reason: "calendar",
      detail: "do: is outside the working hours of desks until 2d20h",
    });
    expectEveryCheckpointToResume(scenario);
  });

  it("may go past midnight, and adds to another of the same station", () => {
    const shifts = [
      { days: ["Sunday"], from: "22:00", to: "02:00" },
      { days: "tue", from: "06:00", to: "07:00" },
    ];
    const scenario = working("2026-03-30T01:00:00Z", ...shifts.map((hours) => ({ workstation: "do", ...hours })));
    expect(startsOf(scenario)).toEqual(["2026-03-30T01:00", "2026-03-31T06:00", "2026-04-05T22:00"]);
  });

  it("cannot start at 24:00", async () => {
    const calendars = [{ workstation: "do", from: "24:00", to: "00:00" }];
    await expect(summaryOf(scenarioOf("a", { calendars }))).rejects.toThrow("calendars[0].from: A day starts at 00:00");
  });

  it("must meet that of the station's pool", async () => {
    const late = (from) => working("2026-01-05T00:00:00Z", office, { workstation: "do", from, to: "23:00" });
    expect(startsOf(late("15:00"))[0]).toBe("2026-01-05T15:00");
    const { status, blocked } = await summaryOf(late("20:00"));
    expect([status, blocked[0].detail]).toEqual(["stuck", "do: the working hours of do and desks never meet"]);
  });
});

describe("a wait for a quota or for working hours", () => {
  it.each([
    ["quota", { quotas: [{ worker: "crew", per: "7d", dispatches: 1 }] }],
    ["calendar", { calendars: [{ workstation: "do", days: "sat" }], startAt: "2026-01-05T00:00:00Z" }],
  ])("is no stranding: %s", async (reason, limits) => {
    const scenario = scenarioOf("abc", { until: "1d", ...limits });
    const { status, work, blocked } = await summaryOf(scenario);
    expect([status, work.stranded, blocked[0].reason]).toEqual(["horizon", 0, reason]);
    expect((await check({ factory, scenario })).findings).toEqual([]);
  });
});

it.each([
  [
    { quotas: [{ model: "bug", per: "1h", cost: 1 }] },
    'quotas[0].model: The Factory has no model "bug". Did you mean "big"?',
  ],
  [{ quotas: [{ per: "1h", cost: 1 }] }, "exactly one of worker and model"],
  [{ quotas: [{ worker: "crew", per: 0, cost: 1 }] }, "quotas[0].per"],
  [{ quotas: [{ worker: "crew", per: "1h" }] }, "Give tokens, cost or dispatches"],
  [{ calendars: [{ pool: "desk" }] }, 'no pool "desk"'],
  [{ calendars: [{ pool: "desks", days: "mo-fr" }] }, "calendars[0].days"],
  [{ calendars: [{ pool: "desks", from: "9am" }] }, '"9am" is not a time of day'],
  [{ calendars: [{ pool: "desks", zone: "Paris" }] }, "no IANA name"],
  [{ prices: { big: { input: 1 } } }, "output"],
])("refuses %j", (scenario, cause) => expect(() => play(scenario)).toThrow(cause));
