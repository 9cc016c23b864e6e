// Factories that strand Work in ways which a shortcut of the search could hide. Each has a twin that is sound.
import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { factoryOf, place } from "../support/build";
import { expectReproduced, logical, QUICK } from "./support";

const step = (from, to, rest = {}) => ({ inputs: [from], outputs: [to].flat(), ...rest });
const tied = (id, type = "SAME_NAME") => place(id, { type, matchInput: "job" });
const shop = (stations, rest?) => factoryOf(["job", "part", "label"], stations, rest);
const desk = { resources: [{ name: "desk", capacity: 1 }] };
const jobs = (...names) => names.map((name) => ({ name, workType: "job" }));
const batch = (...works) => ({ type: "FACTORY_REQUEST_BATCH", works });
const item = (name, workTypeName, rest = {}) => ({ name, workTypeName, ...rest });
const on = (workstation, ...outcomes) => ({ selector: { workstation }, outcomes });
const emits = (type, rest = {}) => ({ spawn: { works: [item(`${type}-{n}`, type, rest)] } });
const plan = step("job:new", "job:complete");
const once = { onFailure: ["job:late"], limits: { maxRetries: 1, maxGeneratedWorkItems: 2 } };
/** The twin has a way out of the place in which the trap leaves Work. */
const exit = (isSound, from) => isSound && { exit: logical([from], [`${from.split(":")[0]}:complete`]) };
const shared = (...outcomes) => ({
  initialSubmissions: jobs("a", "b"),
  rules: [{ ...on("plan", ...outcomes), cursor: { scope: "rule" } }],
});
const alone = (...rules) => ({ initialSubmissions: jobs("a"), rules });
const approval = { type: "HUMAN_APPROVAL" };
/** An approval that routes alike whatever is decided. */
const sure = (from, to) => step(from, to, { ...approval, onRejection: [to].flat() });
const stopping = { workers: [{ name: "crew", stopToken: "DONE" }] };
const matching = (inputKey) => ({ guards: [{ type: "MATCHES_FIELDS", matchConfig: { inputKey } }] });
const hourly = { behavior: "CRON", cron: { every: "1h" } };
const fit = logical(["job:new", tied("part:new")], ["job:complete"]);
/** Sound as long as `rush` and `note` start in one pass. */
const race = {
  split: logical(["job:new"], ["job:mid", "part:mid", "label:mid"]),
  file: logical(["label:mid"], ["label:complete"]),
  note: logical(["part:mid"], ["part:late"]),
  rush: logical(["job:mid"], ["job:late"]),
  fit: logical(["job:late", tied("part:late")], ["job:complete"]),
  tidy: logical(["part:late"], ["part:complete"]),
};

const TRAPS = {
  "a move waits for a pool, and loses its partner to another": (isSound) => ({
    factory: shop(
      {
        split: step("job:new", ["job:mid", "part:new"]),
        book: logical(["job:mid"], ["job:late"], desk),
        note: logical(["part:new"], ["part:mid"]),
        fit: logical(["job:late", tied("part:mid")], ["job:complete"]),
        tidy: logical(["part:mid"], ["part:complete"]),
        ...(isSound && { refit: logical(["job:late", tied("part:complete")], ["job:complete"]) }),
      },
      desk,
    ),
  }),
  "a full pool keeps Work until a join can take it": (isSound) => ({
    factory: shop(
      {
        split: step("job:new", ["job:mid", "part:new"]),
        note: logical(["part:new"], ["part:mid"]),
        sign: step("job:mid", "job:complete", { type: "HUMAN_APPROVAL", ...desk }),
        shortcut: logical(["job:mid", tied("part:mid")], ["job:late"]),
        pack: logical(["job:complete", tied("part:mid")], ["job:complete"]),
        drop: logical(["job:failed", tied("part:mid")], ["job:failed"]),
        ...exit(isSound, "job:late"),
      },
      desk,
    ),
  }),
  "a firing that has waited beats a move which comes first by name": (isSound) => ({
    factory: shop({
      write: step("job:new", "job:mid"),
      advance: logical(["job:mid"], ["job:complete"]),
      sweep: logical(["job:mid"], ["job:late"], { behavior: "CRON", cron: { every: "1h" } }),
      ...exit(isSound, "job:late"),
    }),
  }),
  "an unknown label gets past maxRetries": (isSound) => ({
    factory: shop({
      sort: {
        type: "CLASSIFIER_WORKSTATION",
        worker: "crew",
        inputs: ["job:new"],
        classificationRoutes: [{ label: "unknown", outputs: [place("job:complete")] }],
        ...once,
      },
      ...exit(isSound, "job:late"),
    }),
  }),
  "a batch above its limit gets past maxRetries": (isSound) => ({
    factory: shop({
      plan: { ...plan, ...once },
      ...exit(true, "part:new"),
      ...(isSound && { triage: step("job:late", "job:complete") }),
    }),
    scenario: { rules: [on("plan", emits("part", { count: { min: 1, max: 3 } }))] },
  }),
  "only the second use of a rule emits it": (isSound) => ({
    factory: shop({ plan, ...exit(isSound, "part:new") }),
    scenario: shared({}, emits("part")),
  }),
  "the second use of a rule ends before the first": (isSound) => ({
    factory: shop({
      plan,
      fit: logical(["part:new", "label:new"], ["part:complete"]),
      shelve: logical(["part:new"], ["part:late"]),
      ...exit(isSound, "part:late"),
    }),
    scenario: { ...shared(emits("label"), emits("part")), parked: ["label:new"] },
  }),
  "a rule reads the payload that a rejection left": (isSound) => {
    const input = { payloadHash: `sha256:${createHash("sha256").update("redo").digest("hex")}` };
    return {
      factory: shop({
        plan: { ...plan, onRejection: ["job:mid"] },
        redo: step("job:mid", "job:complete"),
        ...exit(isSound, "part:new"),
      }),
      scenario: {
        initialSubmissions: jobs("a"),
        rules: [
          on("plan", { result: "rejected", output: "redo" }),
          { selector: { workstation: "redo", input }, outcomes: [emits("part")] },
        ],
      },
    };
  },
  "one of more children than the bound is left over": (isSound) => ({
    factory: shop({ plan, pair: logical(["part:new", "part:new"], ["part:complete", "part:complete"]) }),
    scenario: { initialSubmissions: jobs("a"), rules: [on("plan", emits("part", { count: isSound ? 4 : 3 }))] },
  }),
  "emitted Work depends, by its lead's name, on Work that has finished": (isSound) => {
    const relation = { type: "DEPENDS_ON", sourceWorkName: "{lead}-label", targetWorkName: "{lead}-part" };
    const relations = [{ ...relation, requiredState: isSound ? "complete" : "late" }];
    return {
      factory: shop({
        plan: step("job:new", "job:mid"),
        file: logical(["part:new"], ["part:complete"]),
        ship: step("job:mid", "job:complete"),
        print: step("label:new", "label:complete"),
      }),
      scenario: {
        initialSubmissions: jobs("a"),
        rules: [
          on("plan", { spawn: { works: [item("{lead}-part", "part")] } }),
          on("ship", { spawn: { works: [item("{lead}-label", "label")], relations } }),
        ],
      },
    };
  },
  "the second given Work's partner comes late": (isSound) => {
    const [last, ...first] = [item("b", "part"), item("a", "job"), item("a", "part"), item("b", "job")].map((one) =>
      batch(one),
    );
    return {
      factory: shop({ fit: logical(["job:new", tied("part:new")], ["job:complete"]), plan }),
      scenario: isSound
        ? { initialSubmissions: [...first, last] }
        : { initialSubmissions: first, arrivals: [{ at: "5m", submit: last }] },
    };
  },
  "the second given Work's partner has another tag": (isSound) => {
    const guards = [".Name", '.Tags["k"]'].map((inputKey) => ({ type: "MATCHES_FIELDS", matchConfig: { inputKey } }));
    const pair = (name, k) => [
      batch(item(name, "job", { tags: { k: name } })),
      batch(item(name, "part", { tags: { k } })),
    ];
    return {
      factory: shop({ fit: logical(["job:new", "part:new"], ["job:complete"], { guards }) }),
      scenario: { initialSubmissions: [...pair("a", "a"), ...pair("b", isSound ? "b" : "z")] },
    };
  },
  "the third given batch has two partners in its trace": (isSound) => {
    const order = (n, ...parts) => batch(item(`job${n}`, "job"), ...parts.map((name) => item(name + n, "part")));
    const part = tied("part:new", "SAME_TRACE_ID");
    return {
      factory: shop({
        sign: step("job:new", "job:complete", { type: "HUMAN_APPROVAL" }),
        fit: logical(["job:complete", part], ["job:complete"]),
        drop: logical(["job:failed", part], isSound ? ["job:failed"] : ["label:complete"]),
      }),
      scenario: { initialSubmissions: [order(1, "x"), order(2, "x"), order(3, "x", "y")] },
    };
  },
  "a rejection gets past maxRetries by way of the failed state": (isSound) => ({
    factory: shop(
      {
        plan: { ...plan, limits: { maxRetries: 1 } },
        revive: step("job:failed", "job:late", { ...approval, onRejection: ["job:complete"] }),
        ...exit(isSound, "job:late"),
      },
      stopping,
    ),
  }),
  "a continuation takes the rejection's route without its tag": (isSound) => ({
    factory: shop(
      {
        plan: { ...plan, onRejection: ["job:mid"] },
        redo: logical(["job:mid"], ["job:complete"], matching('.Tags["_rejection_feedback"]')),
        ...exit(isSound, "job:mid"),
      },
      stopping,
    ),
    scenario: alone(),
  }),
  "a dispatch that times out still submits": (isSound) => {
    const duration = isSound ? "2h" : { exponential: { mean: "1m" } };
    return {
      factory: shop({ plan, fit: logical(["job:complete", tied("part:new")], ["job:complete"]) }),
      scenario: alone(on("plan", { duration, submit: { works: [item("{lead}", "part")] } })),
    };
  },
  "a timeout uses up an outcome of a sequence": (isSound) => ({
    factory: shop({ plan }),
    scenario: alone(on("plan", { duration: { uniform: { min: 1, max: isSound ? "2h" : "121m" } } }, emits("part"))),
  }),
  "a stranger has used the id of the partner's request": (isSound) => ({
    factory: shop({ fit, ...exit(true, "label:new") }),
    scenario: {
      initialSubmissions: [{ ...batch(item("x", "label")), requestId: "r" }, batch(item("a", "job"))],
      arrivals: [{ at: "1m", submit: { ...batch(item("a", "part")), requestId: isSound ? "s" : "r" } }],
    },
  }),
  "emitted Work is numbered like given Work": (isSound) => ({
    factory: shop({
      plan,
      fit: logical(["job:mid", tied("part:new")], ["job:late"]),
      ship: step("job:mid", "job:complete", hourly),
      ...exit(true, "part:new"),
    }),
    scenario: {
      initialSubmissions: [...jobs("a"), { name: isSound ? "b" : "part-1", workType: "job", state: "mid" }],
      // In its own run the schedule comes first.
      rules: [on("plan", { ...emits("part"), duration: "90m" })],
    },
  }),
};

/** Each strands Work in the run of a scenario that the search leaves out, and so its proof must say. */
const ASSUMED = {
  "no dispatch of plan rejects": [shop({ plan: { ...plan, ...once } }), alone(on("plan", { result: "rejected" }))],
  "no dispatch of sign fails": [
    shop({ sign: { ...plan, ...approval, onRejection: ["job:failed"], onFailure: ["job:late"] } }),
    alone(on("sign", { result: "failed" })),
  ],
  "no output or feedback": [
    shop({
      split: logical(["job:new"], ["job:mid", "part:new"]),
      sign: step("job:mid", "job:late", { onFailure: ["job:failed"] }),
      fit: logical(["job:late", "part:new"], ["job:complete"], matching(".Payload")),
      drop: logical(["job:failed", "part:new"], ["job:failed"], matching(".Payload")),
    }),
    alone(on("sign", { output: "text" })),
  ],
  'It has a .Tags["k"]': [shop({ plan: { ...plan, ...matching('.Tags["k"]') } }), alone()],
  "Each job comes with one child": [
    shop({
      close: logical(
        ["job:new", place("part:complete", { type: "ALL_CHILDREN_COMPLETE", parentInput: "job" })],
        ["job:complete"],
      ),
      ...exit(true, "part:new"),
    }),
    alone(),
  ],
  "a rule that selects by name": [
    shop({ plan }),
    { initialSubmissions: jobs("a") },
    { rules: [{ selector: { input: { name: "a" } }, outcomes: [emits("part")] }] },
  ],
  "Pools are as": [
    shop(
      { plan: { ...plan, ...desk }, spill: sure("job:new", "job:late") },
      { resources: [{ name: "desk", capacity: 2 }] },
    ),
    { capacities: { desk: 1 } },
    { initialSubmissions: jobs("a", "b") },
  ],
  "Arguments are": [
    shop(
      {
        plan: step("job:new", "job:mid"),
        ship: step("job:mid", "job:complete"),
        stop: logical(["job:mid"], ["job:late"], {
          guards: [{ type: "VISIT_COUNT", workstation: "plan", maxVisits: 5, maxVisitsArgument: "n" }],
        }),
      },
      { invocationSignature: { parameters: [{ name: "n" }] } },
    ),
    { ...alone(), args: { n: 1 } },
  ],
  "No firing of tick": [
    shop({
      tick: { ...hourly, outputs: ["job:new"] },
      divert: logical(["job:new"], ["job:late"], {
        guards: [{ type: "VISIT_COUNT", workstation: "tick", maxVisits: 2 }],
      }),
      ...exit(true, "job:new"),
    }),
    { until: "90m", rules: [on("tick", { failure: "retryable" }, {})] },
  ],
};

const night = { from: "22:00", to: "23:00" };
const dependency = { type: "DEPENDS_ON", sourceWorkName: "b", targetWorkName: "a", requiredState: "mid" };

const HELD = {
  "a move loses a race": [shop(race), { ...alone(), calendars: [{ workstation: "rush", ...night }] }],
  "a station never opens": [
    shop({ plan: { ...plan, ...desk } }, desk),
    {
      ...alone(),
      calendars: [
        { workstation: "plan", ...night },
        { pool: "desk", from: "09:00", to: "10:00" },
      ],
    },
  ],
  "Work misses the state that it depends on": [
    shop({
      plan: logical(["job:new"], ["job:mid"]),
      sign: step("part:new", "part:complete", approval),
      ...exit(true, "job:mid"),
    }),
    {
      initialSubmissions: { ...batch(item("a", "job"), item("b", "part")), relations: [dependency] },
      calendars: [{ workstation: "sign", ...night }],
    },
  ],
};

const proofOf = (options) => checkLoaded({ ...options, runs: 0 }, {}, QUICK).proof;

describe("a proof", () => {
  it.each(Object.entries(ASSUMED))("says that it assumes: %s", async (text, [factory, run, scenario]) => {
    const { stranded } = await summariseRun({ factory, scenario: { ...scenario, ...run } });
    expect(stranded.size).toBeGreaterThan(0);
    expect(proofOf({ factory, scenario })).toMatchObject({
      verdict: "proved",
      assumptions: expect.arrayContaining([expect.stringContaining(text)]),
    });
    expect(proofOf({ factory: shop({ plan }) }).assumptions.join()).not.toContain(text);
  });

  it.each(Object.entries(HELD))("does not hold under a calendar by which %s", (_, [factory, scenario]) => {
    expect(proofOf({ factory, scenario }).verdict).toBe("refuted");
    expect(proofOf({ factory, scenario: { ...scenario, calendars: [] } }).verdict).toBe("proved");
  });

  it.each([
    [2, { jitter: "50m" }],
    [3, { expiryWindow: "5h" }],
  ])("does not hold where %i firings that wait together under %o strand Work", async (count, cron) => {
    const make = (more) =>
      shop({
        split: sure("job:new", ["job:complete", ...Array(count).fill("part:new")]),
        sweep: logical(["part:new"], ["part:late"], { behavior: "CRON", cron: { every: "1h", ...more } }),
        use: sure("part:new", "part:complete"),
        bundle: logical(Array(count).fill("part:late"), ["label:late"]),
        ...exit(true, "part:late"),
      });
    const scenario = { ...alone(on("split", { duration: count === 2 ? "155m" : "210m" })), until: "9h" };
    expect((await summariseRun({ factory: make(cron), scenario })).stranded.size).toBe(1);
    expect(proofOf({ factory: make(cron), works: 1 }).verdict).not.toBe("proved");
    expect(proofOf({ factory: make({}), works: 1 }).verdict).toBe("proved");
  });

  it("does not hold against the scenario's own run, in which a dispatch takes no time", () => {
    const factory = shop({
      split: logical(["job:new"], ["job:mid", "part:mid", "label:new"]),
      sign: sure("job:mid", "job:late"),
      print: sure("label:new", "label:mid"),
      grab: logical(["job:late", tied("label:mid")], ["job:complete"]),
      mark: logical(["part:mid", place("label:mid", { type: "SAME_NAME", matchInput: "part" })], ["part:complete"]),
      pack: logical(["job:late", tied("part:complete")], ["job:complete"]),
    });
    const verdictAt = (durationMs) => proofOf({ factory, scenario: alone(on("sign", { durationMs })) }).verdict;
    expect([verdictAt(0), verdictAt(1)]).toEqual(["refuted", "proved"]);
  });

  it("does not hold where a rule that emits selects Work by a number that the search does not reach", () => {
    const arrivals = [{ every: "1m", count: 5, work: { workType: "job" } }];
    const verdictFor = (name, outcome) => {
      const rules = [{ selector: { input: { name } }, choices: [{ weight: 999 }, outcome] }];
      return proofOf({ factory: shop({ plan }), scenario: { arrivals, rules } }).verdict;
    };
    expect(verdictFor("job-4", emits("part"))).toBe("open");
    expect(verdictFor("job-2", emits("part"))).toBe("refuted");
    expect(verdictFor("job-4", { result: "failed" })).toBe("proved");
  });

  it("does not hold for so much Work that a full pass decides a race", async () => {
    const factory = shop(race);
    const initialSubmissions = jobs(...Array.from({ length: 20 }, (_, n) => `job${n}`));
    expect((await summariseRun({ factory, scenario: { initialSubmissions } })).stranded.size).toBeGreaterThan(0);
    expect(checkLoaded({ factory, works: 20, runs: 0 }, {}, { effortShare: 0.02 }).proof.verdict).not.toBe("proved");
    expect(proofOf({ factory }).verdict).toBe("proved");
  });
});

describe("the search", () => {
  it.each(Object.entries(TRAPS))("refutes a Factory in which %s, and proves its twin", async (_, make) => {
    const trap = make(false);
    const { proof, findings } = checkLoaded({ ...trap, runs: 0 }, {}, QUICK);
    expect(proof.verdict).toBe("refuted");
    await expectReproduced(
      trap.factory,
      findings.find(({ scenario }) => scenario),
    );
    expect(checkLoaded({ ...make(true), runs: 0 }, {}, QUICK).proof.verdict).toBe("proved");
  });

  it("proves a loop from which only a firing that has waited takes Work", () => {
    const factory = shop({
      start: logical(["job:new"], ["job:mid"]),
      again: logical(["job:mid"], ["job:late"]),
      poll: step("job:late", "job:mid"),
      stop: logical(["job:mid"], ["job:complete"], { behavior: "CRON", cron: { every: "24h" } }),
    });
    expect(checkLoaded({ factory, runs: 0 }, {}, QUICK).proof.verdict).toBe("proved");
  });
});

describe("Work that never comes to rest", () => {
  const breaker = { guards: [{ type: "VISIT_COUNT", workstation: "plan", maxVisits: 2 }] };
  const REVIVED = {
    "the circuit breaker fails it again": { plan, revive: step("job:failed", "job:new") },
    "a visit limit fails it again": {
      plan: sure("job:new", "job:mid"),
      sign: step("job:mid", "job:complete", { ...approval, onRejection: ["job:new"] }),
      stop: logical(["job:new"], ["job:failed"], breaker),
      revive: sure("job:failed", "job:new"),
    },
    "a move takes it out of its terminal state": { plan, revive: logical(["job:complete"], ["job:new"]) },
  };

  it.each(Object.entries(REVIVED))("is stranded where %s", async (_, stations) => {
    const factory = shop(stations);
    const { proof, findings } = checkLoaded({ factory, works: 1, runs: 0 }, {}, QUICK);
    expect(proof.verdict).toBe("refuted");
    const finding = findings.find(({ code }) => code === "stranded-work");
    expect(finding.mend).toMatch(/^Take the job out of job:(failed|complete) only/);
    const { until, expect: __, ...scenario } = finding.scenario;
    expect((await summariseRun({ factory, scenario, limits: { maxEvents: 300 } })).summary.status).toBe("limit");
  });

  it("is not Work that leaves its failed state only once", () => {
    const factory = shop({ plan, salvage: step("job:failed", "job:complete", { onFailure: ["job:complete"] }) });
    expect(proofOf({ factory }).verdict).toBe("proved");
  });

  const beat = { ...logical([], ["part:new"]), ...hourly };
  const fitAny = { inputs: ["job:new", "part:new"], outputs: ["job:complete", "part:complete"] };
  const deferring = {
    admit: logical(["job:new"], ["job:late"]),
    defer: logical(["job:mid"], ["job:late"], hourly),
    plan: step("job:mid", "job:complete"),
  };
  const byBeat = {
    beat,
    drop: logical(["part:new"], ["part:complete"]),
    resume: logical(["job:late", "part:new"], ["job:mid", "part:complete"]),
  };
  const IN_STEP = {
    "Work that another brings back": { ...deferring, resume: logical(["job:late"], ["job:mid"], hourly) },
    "Work that another's Work brings back": { ...deferring, ...byBeat },
    "Work ahead of its breaker": {
      ...deferring,
      resume: logical(["job:late"], ["job:mid"], hourly),
      stop: logical(["job:mid"], ["job:complete"], {
        guards: [{ type: "VISIT_COUNT", workstation: "defer", maxVisits: 2 }],
      }),
    },
    "each partner that another makes": { beat, drop: logical(["part:new"], ["part:complete"], hourly), fitAny },
  };

  it.each(Object.entries(IN_STEP))("has no proof where a schedule takes %s", async (_, stations) => {
    const factory = shop(stations);
    const { snapshot } = await summariseRun({ factory, scenario: { ...alone(), until: "12h" } });
    expect(snapshot.counts["job:complete"] ?? 0).toBe(0);
    expect(proofOf({ factory, works: 1 })).toMatchObject({
      verdict: "open",
      reason: expect.stringContaining("may take all that another schedule brings"),
    });
  });

  it("is not Work that is back before its schedule fires again", () => {
    expect(proofOf({ factory: shop({ ...deferring, resume: step("job:late", "job:mid") }) }).verdict).toBe("proved");
  });

  it("is not Work whose breaker goes before the schedule's worker", () => {
    const stations = { ...IN_STEP["Work ahead of its breaker"], defer: step("job:mid", "job:late", hourly) };
    expect(proofOf({ factory: shop(stations), works: 1 }).verdict).toBe("proved");
  });

  it("may go round a join whose partners a schedule makes", () => {
    const again = step("job:mid", "job:complete", { onRejection: ["job:late"] });
    const factory = shop({ admit: deferring.admit, ...byBeat, again });
    const { findings } = checkLoaded({ factory, works: 1, runs: 0 }, {}, QUICK);
    expect(findings.map(({ code }) => code)).toEqual(["unbounded-loop"]);
  });
});
