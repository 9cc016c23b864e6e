import { describe, expect, test } from "vitest";
import { sweep } from "../../src/analysis";
import { factoryOf } from "../support/build";
import { exponential, jobs, queueFactory, tailor, tailorScenario } from "./support";

const MINUTE_MS = 60_000;
const claims = (name, capacity = 1) => [{ name, capacity }];
const lasting = (durations) =>
  Object.entries(durations).map(([workstation, duration]) => ({ selector: { workstation }, outcomes: [{ duration }] }));
const every = (gap, workType = "job", fields = {}) => ({ every: gap, work: { workType }, ...fields });

/** A joint roasts while three sides boil beside it. */
const dinner = (boil = {}) =>
  factoryOf(
    ["job", "side"],
    {
      begin: { type: "LOGICAL_MOVE", inputs: ["job:new"], outputs: ["job:mid", "side:new", "side:new", "side:new"] },
      roast: { inputs: ["job:mid"], outputs: ["job:complete"] },
      boil: { inputs: ["side:new"], outputs: ["side:complete"], ...boil },
    },
    { resources: claims("pots") },
  );

describe("a bottleneck that is neither a pool nor a workstation", () => {
  const factory = factoryOf(
    ["job"],
    {
      draft: { inputs: ["job:new"], outputs: ["job:mid"], resources: claims("desks") },
      edit: { inputs: ["job:mid"], outputs: ["job:complete"] },
    },
    { resources: claims("desks") },
  );
  const base = { startAt: "2030-01-07T00:00:00Z", initialSubmissions: jobs(6), rules: lasting({ draft: "10m" }) };
  const desks = { resource: "desks", workstation: "draft" };
  const at = (workstation, what) => ({ resource: null, workstation, ...what });
  const nine = { from: "09:00" };

  test.each([
    ["a quota", { quotas: [{ worker: "crew", per: "5h", dispatches: 4 }] }, { resource: null, quota: "crew" }],
    ["working hours", { calendars: [{ workstation: "edit", ...nine }] }, at("edit", { calendar: "edit" })],
    [
      "the hours that matter, of two",
      { calendars: [{ workstation: "edit" }, { pool: "desks", ...nine }] },
      at("draft", { calendar: "desks" }),
    ],
    [
      "hours that hide each other",
      { calendars: ["draft", "edit"].map((workstation) => ({ workstation, ...nine })) },
      at("draft", { calendar: "draft and edit" }),
    ],
    ["the pool, if a quota is ample", { quotas: [{ worker: "crew", per: "5h", dispatches: 40 }] }, desks],
    ["the pool, if it saves more than the hours", { calendars: [{ pool: "desks", from: "00:10" }] }, desks],
  ])("it names %s, with and without sensitivity", async (_, fields, expected) => {
    for (const sensitivity of [false, true]) {
      const { points } = await sweep({ factory, scenario: { ...base, ...fields }, sensitivity });
      expect(points[0].bottleneck).toEqual({ workstation: expect.any(String), ...expected });
    }
  });

  test("it names a schedule that takes Work more slowly than that comes", async () => {
    const hourly = { behavior: "CRON", cron: { schedule: "0 * * * *" } };
    const slow = { ...factory, workstations: [factory.workstations[0], { ...factory.workstations[1], ...hourly }] };
    const options = { factory: slow, scenario: { ...base, endWhen: "backlog-done" } };
    expect((await sweep(options)).points[0].bottleneck).toEqual(at("edit", { schedule: "edit" }));
    const [first] = (await sweep({ ...options, sensitivity: true })).sensitivity;
    expect(first).toMatchObject({ kind: "schedule", savedShare: { mean: expect.closeTo(180 / 361, 9) } });
  });

  test("sensitivity gives what the wait costs", async () => {
    const scenario = { ...base, calendars: [{ pool: "desks", ...nine }] };
    const [first] = (await sweep({ factory, scenario, sensitivity: true })).sensitivity;
    expect(first).toMatchObject({
      kind: "calendar",
      name: "desks",
      savedShare: { mean: expect.closeTo(540 / 601, 9) },
    });
  });

  test("more capacity is not advised for Work that a quota leaves unserved", async () => {
    const quotas = [{ worker: "crew", per: "1d", dispatches: 8 }];
    const scenario = { ...base, initialSubmissions: jobs(40), quotas, until: "20h" };
    const { advice } = await sweep({ factory, scenario, vary: { desks: [4, 5] } });
    expect(advice[0].enough).toBe(4);
  });
});

describe("what would save time", () => {
  test("sensitivity ranks each doubling by the share that it saves", async () => {
    const scenario = { initialSubmissions: jobs(1), rules: lasting({ roast: "90m", boil: "60m" }) };
    const { sensitivity, points } = await sweep({ factory: dinner(), scenario, sensitivity: true });
    expect(sensitivity.map(({ kind, name, savedShare }) => [kind, name, savedShare.mean])).toEqual([
      ["workstation", "roast", expect.closeTo(1 / 3, 9)],
      ["workstation", "boil", 0],
      ["pool", "pots", 0],
    ]);
    expect(points[0].bottleneck).toEqual({ resource: null, workstation: "roast" });
  });

  test.each([
    ["the most working time", dinner(), "40m", { resource: null, workstation: "roast" }],
    ["a queue", dinner({ resources: claims("pots") }), "25m", { resource: null, workstation: "roast" }],
    [
      "a queue, unless it decides",
      dinner({ resources: claims("pots") }),
      "50m",
      { resource: "pots", workstation: "boil" },
    ],
  ])("the bottleneck is not where there is %s", async (_, factory, boil, bottleneck) => {
    const scenario = { initialSubmissions: jobs(1), rules: lasting({ roast: "90m", boil }) };
    expect((await sweep({ factory, scenario })).points[0].bottleneck).toEqual(bottleneck);
  });

  test("where runs go on until their horizon, it is lead time that is saved", async () => {
    const scenario = { arrivals: [every("1h")], until: "270m", rules: lasting({ serve: "10m" }) };
    const { sensitivity } = await sweep({ factory: queueFactory(1), scenario, sensitivity: true });
    expect(sensitivity[0]).toMatchObject({ name: "serve", savedShare: { mean: 0.5 } });
  });

  test.each(["spawn", "submit"])("Work's lead time there lasts through what it would %s", async (way) => {
    const stations = {
      plan: { inputs: ["job:new"], outputs: ["job:complete"] },
      build: { inputs: ["part:new"], outputs: ["part:complete"] },
    };
    const planned = { duration: "4m", [way]: { works: [{ name: "p{n}", workTypeName: "part" }] } };
    const rules = [{ selector: { workstation: "plan" }, outcomes: [planned] }, ...lasting({ build: "16m" })];
    const scenario = { arrivals: [every("1h")], until: "90m", rules };
    const { sensitivity } = await sweep({ factory: factoryOf(["job", "part"], stations), scenario, sensitivity: true });
    expect(sensitivity.map(({ name, savedShare }) => [name, savedShare.mean])).toEqual([
      ["build", 0.4],
      ["plan", 0.1],
    ]);
  });
});

describe("axes", () => {
  test("a speed divides a station's own durations, with the same luck", async () => {
    const rules = lasting({ cut: "4m", sew: exponential("10m") });
    const scenario = { initialSubmissions: jobs(1), rules };
    const { points } = await sweep({ factory: tailor, scenario, varySpeed: { sew: [2, 0.5, 1] }, runs: 5 });
    const sewing = points.map(({ virtualElapsedMs }) => virtualElapsedMs.mean / MINUTE_MS - 4);
    expect(points.map(({ speeds }) => speeds.sew)).toEqual([0.5, 1, 2]);
    expect(sewing).toEqual([2, 1, 0.5].map((factor) => expect.closeTo(factor * sewing[1], 4)));
  });

  test("a load quickens the arrivals, and each load gets its own advice", async () => {
    const scenario = { arrivals: [every("10m")], until: "10h", rules: lasting({ serve: "8m" }) };
    const options = { factory: queueFactory(1), scenario, varyLoad: [1, 2], vary: { servers: [1, 2, 4] } };
    const { points, advice } = await sweep(options);
    expect([points[2], points[5]].map(({ load, resources }) => [load, resources[0].utilization.mean])).toEqual([
      [1, expect.closeTo(0.2, 2)],
      [2, expect.closeTo(0.4, 2)],
    ]);
    expect(advice.map(({ load, enough }) => [load, enough])).toEqual([
      [1, 1],
      [2, 2],
    ]);
  });

  const timed = factoryOf(
    ["job"],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a Factory's placeholder
    { serve: { inputs: ["job:new"], outputs: ["job:complete"], limits: { maxExecutionTime: "${patience}" } } },
    {
      invocationSignature: {
        parameters: [
          { name: "patience", defaultValue: "1h" },
          { name: "key", sensitive: true },
        ],
      },
    },
  );
  const slow = { initialSubmissions: jobs(1), rules: lasting({ serve: "10m" }) };

  test("an argument takes each value in turn", async () => {
    const { points } = await sweep({ factory: timed, scenario: slow, varyArg: { patience: ["20m", "5m"] } });
    expect(points.map(({ args, failedShare }) => [args.patience, failedShare.mean])).toEqual([
      ["20m", 0],
      ["5m", 1],
    ]);
  });

  test.each([
    [{ varySpeed: { serv: [2] } }, 'Did you mean "serve"?'],
    [{ varySpeed: { serve: [0] } }, "varySpeed.serve: Must be a list of one or more numbers"],
    [{ varyLoad: [2] }, "`arrivals`, and it has none"],
    [{ varyArg: { key: ["hunter2"] } }, "is sensitive"],
    [{ varyArg: { patiense: ["1m"] } }, "varyArg.patiense"],
    [{ varyArg: { patience: ["soon"] } }, "varyArg"],
    [{ deadline: "Friday" }, "deadline: Must be a span"],
    [{ budget: -1 }, "budget: Must be a number"],
    [{ scenario: { ...slow, until: "1h" }, warmUp: "1h" }, "warmUp: Must be shorter than until"],
  ])("%j is refused", async (options, message) => {
    await expect(sweep({ factory: timed, scenario: slow, ...options })).rejects.toThrow(message);
  });
});

describe("honest figures", () => {
  const failedShare = async (stations, rules) => {
    const scenario = { initialSubmissions: jobs(2), rules };
    return (await sweep({ factory: factoryOf(["job", "slip"], stations), scenario })).points[0].failedShare.mean;
  };
  const failing = (workstation, name?) => [
    { selector: { workstation, ...(name && { input: { name } }) }, outcomes: [{ result: "failed" }] },
  ];
  const make = { inputs: ["job:new"], outputs: ["job:complete"] };
  const file = { inputs: ["slip:new"], outputs: ["slip:complete"] };
  const sending = (way) => [
    { selector: { workstation: "make" }, outcomes: [{ [way]: { works: [{ name: "s{n}", workTypeName: "slip" }] } }] },
    ...failing("file"),
  ];

  test.each([
    ["not a route's helpers", { make: { ...make, outputs: ["job:complete", "slip:new"] }, file }, failing("file"), 0],
    ["not spawned Work", { make, file }, sending("spawn"), 0],
    ["not what an agent submits", { make, file }, sending("submit"), 0],
    ["what it turned into", { make: { ...make, outputs: ["slip:new"] }, file }, failing("file", "job-0"), 0.5],
    [
      "though it is cleared away",
      { make, clear: { inputs: ["job:failed"], outputs: ["slip:complete"] } },
      failing("make"),
      1,
    ],
  ])("the failed share is of the Work sent in: %s", async (_, stations, rules, share) => {
    expect(await failedShare(stations, rules)).toBe(share);
  });

  const bakery = (shelves) =>
    factoryOf(
      ["roll", "cake"],
      {
        rolls: { inputs: ["roll:new"], outputs: ["roll:complete"], resources: claims("shelves") },
        cakes: { inputs: ["cake:new"], outputs: ["cake:complete"], resources: claims("shelves", shelves) },
      },
      { resources: claims("shelves", 2) },
    );
  const day = {
    until: "12h",
    arrivals: [every("2m", "roll"), every("1h", "cake", { from: "11h1m", count: 1 })],
    rules: lasting({ rolls: "3m", cakes: "2m" }),
  };

  test("a capacity that starves one Work in hundreds is not advised", async () => {
    const { points, advice } = await sweep({ factory: bakery(2), scenario: day, vary: { shelves: [2, 4, 8] } });
    expect(points[0].workTypes[1]).toMatchObject({ finished: { mean: 0 }, leadTimeMs: { mean: 59 * MINUTE_MS } });
    expect(advice[0]).toMatchObject({ enough: 4, gains: [{ starvedWorkTypes: ["cake"] }, { starvedWorkTypes: [] }] });
  });

  test("nor is any, if the largest starves it too", async () => {
    const { advice } = await sweep({ factory: bakery(4), scenario: day, vary: { shelves: [2, 3, 4] } });
    expect(advice[0].enough).toBeNull();
  });

  test("there is no advice if a run with the largest capacity got stuck", async () => {
    const factory = { ...tailor, workstations: tailor.workstations.map((one) => ({ ...one })) };
    factory.workstations[1].onRejection = [{ workType: "job", state: "late" }];
    const { points, advice } = await sweep({ factory, scenario: tailorScenario, vary: { needles: [1, 8] }, runs: 20 });
    expect([points[1].endings.finished > 0, advice]).toEqual([true, []]);
  });

  test("a warm-up leaves the start out of lead time, utilization and the failed share", async () => {
    const rules = [
      { selector: { input: { name: "job-0" } }, outcomes: [{ result: "failed", duration: "50m" }] },
      ...lasting({ serve: "6m" }),
    ];
    const arrivals = [{ every: "1h", from: "1h", work: { name: "later", workType: "job" } }];
    const scenario = { initialSubmissions: jobs(1), arrivals, until: "179m", rules };
    const [point] = (await sweep({ factory: queueFactory(1), scenario, warmUp: "59m" })).points;
    expect(point).toMatchObject({
      leadTimeMs: { mean: 6 * MINUTE_MS },
      failedShare: { mean: 0 },
      resources: [{ utilization: { mean: 0.1 } }],
    });
  });
});
