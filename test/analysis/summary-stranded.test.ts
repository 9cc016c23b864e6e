import fc from "fast-check";
import { expect, test } from "vitest";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import type { FactoryDefinition } from "../../src/model/factory/definition";
import type { ScenarioRule, ScenarioV2 } from "../../src/model/scenario/scenario";
import { queueFactory, routes, shop, station, works } from "./summary-factories";

const packingFails: ScenarioRule = {
  selector: { workstation: "pack", input: { name: "a" } },
  outcomes: [{ result: "failed" }],
};
/** Keeps the run going until its horizon. */
const briefs = { every: "10m", work: { workType: "brief" } };

function dependsOn(sourceWorkName: string, targetWorkName: string, requiredState = "complete") {
  return { type: "DEPENDS_ON" as const, sourceWorkName, targetWorkName, requiredState };
}

function readingSubmits(name: string): ScenarioRule {
  return { selector: { workstation: "read" }, outcomes: [{ submit: { works: [{ name, workTypeName: "order" }] } }] };
}

async function strandedNames(scenario: ScenarioV2, factory: FactoryDefinition = shop): Promise<string[]> {
  const { summary, snapshot, stranded } = await summariseRun({
    factory,
    scenario: { until: "35m", arrivals: [briefs], ...scenario },
  });
  expect(summary).toMatchObject({ status: "horizon", work: { stranded: stranded.size } });
  return [...stranded].map((workId) => String(snapshot.work(workId)?.name));
}

test("Work in a place that no station takes is stranded", async () => {
  expect(await strandedNames({ initialSubmissions: [{ name: "a", workType: "order", state: "lost" }] })).toEqual(["a"]);
});

test("a partner that failed strands its Work and all that depends on it; one that is slow does not", async () => {
  const initialSubmissions = {
    works: works("order", "a", "slow", "b", "c", "after-slow"),
    relations: [dependsOn("b", "a"), dependsOn("c", "b"), dependsOn("after-slow", "slow")],
  };
  const rules = [packingFails, { selector: { workstation: "pack" }, outcomes: [{ duration: "9h" }] }];
  expect(await strandedNames({ initialSubmissions, rules })).toEqual(["a", "b", "c"]);
});

test("Work that a cascade may yet fail is not stranded", async () => {
  const initialSubmissions = {
    works: [{ name: "a", workType: "order", state: "lost" }, ...works("parcel", "slow")],
    relations: [dependsOn("a", "slow")],
  };
  const rules = [{ selector: { workstation: "pack" }, outcomes: [{ duration: "9h" }] }];
  expect(await strandedNames({ initialSubmissions, rules })).toEqual([]);
});

test("a dependency on a state that the target has passed for good can no longer be met", async () => {
  const initialSubmissions = {
    works: [{ name: "done", workType: "order", state: "complete" }, ...works("order", "a")],
    relations: [dependsOn("a", "done", "waiting")],
  };
  expect(await strandedNames({ initialSubmissions })).toEqual(["a"]);
});

test.each([
  ["a later arrival", { arrivals: [briefs, { at: "9h", submit: works("parcel", "a") }], rules: [packingFails] }],
  [
    "a worker that submits it",
    { rules: [packingFails, { ...readingSubmits("a"), outcomes: [{}, ...(readingSubmits("a").outcomes ?? [])] }] },
  ],
])("a partner may still come from %s", async (_, scenario) => {
  expect(await strandedNames({ initialSubmissions: works("order", "a"), ...scenario })).toEqual([]);
});

test("a numbered name is never given again", async () => {
  const rules = [
    readingSubmits("order-{n}"),
    { selector: { workstation: "pack" }, outcomes: [{ result: "failed" as const }] },
  ];
  expect(await strandedNames({ rules })).toHaveLength(4);
});

test("a claim above a pool's capacity strands Work, and a queue does not", async () => {
  const scenario = { until: "90s", arrivals: [{ every: "20s", work: { workType: "job" } }] };
  expect(await strandedNames(scenario, queueFactory(1, 2))).toHaveLength(5);
  expect(await strandedNames(scenario, queueFactory(1))).toEqual([]);
});

test("Work whose only rule has run out is stranded", async () => {
  const rules: ScenarioRule[] = [
    { selector: { workstation: "pack" }, outcomes: [{ result: "rejected" }], exhaustion: "fail" },
  ];
  expect(await strandedNames({ initialSubmissions: works("parcel", "a"), rules })).toEqual(["a"]);
});

const place = fc.constantFrom(
  ...["brief:init", "brief:complete", "order:init", "order:waiting", "order:lost", "order:failed"],
  ...["parcel:init", "parcel:packed", "parcel:failed"],
);
const anyType = fc.constantFrom("brief", "order", "parcel");
const anyName = fc.constantFrom("a", "b", "x-1", "x-2", "x-9", "a-x");

const anyRun = fc.record({
  seed: fc.nat(),
  extraStations: fc.array(fc.tuple(place, place), { maxLength: 2 }),
  starts: fc.uniqueArray(fc.tuple(anyName, place), { minLength: 1, selector: ([name]) => name }),
  requiredStates: fc.array(fc.option(fc.constantFrom("init", "complete"), { nil: undefined })),
  emitter: fc.constantFrom("read", "accept", "pack"),
  emitted: fc.record({ name: fc.constantFrom("{lead}", "{lead}-x", "x-{n}", "a"), workTypeName: anyType }),
  stream: fc.record({ name: fc.constantFrom("x", "y"), workType: anyType }),
  late: fc.record({ name: anyName, workType: anyType }),
});

test("what is called stranded at a horizon stays put when the run goes on", async () => {
  let alarms = 0;
  const property = fc.asyncProperty(anyRun, async (run) => {
    const extra = run.extraStations.map(([from, to], index) => station(`extra-${index}`, [from], [to]));
    const factory = { ...shop, workstations: [...(shop.workstations ?? []), ...extra] };
    const duration = { uniform: { min: "1m", max: "20m" } };
    const choices = [{ duration }, { duration, result: "failed" as const }, { duration, result: "rejected" as const }];
    const scenario: ScenarioV2 = {
      seed: run.seed,
      rules: [
        {
          selector: { workstation: run.emitter },
          choices: [...choices, { duration, submit: { works: [run.emitted] } }],
        },
        { choices },
      ],
      initialSubmissions: {
        works: run.starts.flatMap(([name, start]) => routes(start).map((route) => ({ name, ...route }))),
        relations: run.starts.flatMap(([name], index) => {
          const [target, state] = [run.starts[index - 1], run.requiredStates[index]];
          return target && state ? [dependsOn(name, target[0], state)] : [];
        }),
      },
      arrivals: [
        { every: "15m", work: run.stream },
        { at: "2h", submit: [run.late] },
      ],
    };
    const early = await summariseRun({ factory, scenario: { ...scenario, until: "40m" } });
    const later = await summariseRun({ factory, scenario: { ...scenario, until: "6h" } });
    for (const workId of early.stranded) {
      alarms++;
      const before = early.snapshot.work(workId);
      // Ids may depend on `until`, but what was there by the first horizon is the same Work.
      const { name, workType, state, queuedElapsedMs } = before ?? {};
      const stayed = expect.objectContaining({ name, workType, state, queuedElapsedMs });
      expect(later.snapshot.works().filter(({ dispatchId }) => dispatchId === undefined)).toContainEqual(stayed);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(alarms).toBeGreaterThan(50);
});
