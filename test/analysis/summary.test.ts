import { describe, expect, test } from "vitest";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { hasProblem, type Summary } from "../../src/analysis/summary/summary";
import type { FactoryDefinition } from "../../src/model/factory/definition";
import type { ScenarioV2 } from "../../src/model/scenario/scenario";
import { queueFactory, routes, station, works, workType } from "./summary-factories";

async function summaryOf(factory: FactoryDefinition, scenario: ScenarioV2): Promise<Summary> {
  return (await summariseRun({ factory, scenario })).summary;
}

const shelved = [...works("job", "a"), { name: "b", workType: "job", state: "shelved" }];

test("a finished run has exactly the documented fields", async () => {
  const rules = [{ outcomes: [{ duration: "10s", cost: 0.1 }] }];
  expect(await summaryOf(queueFactory(2), { rules, initialSubmissions: works("job", "a", "b", "c") })).toStrictEqual({
    status: "finished",
    virtualElapsedMs: 20_000,
    events: 11,
    dispatches: 3,
    cost: 0.3,
    assumptions: [],
    work: { terminal: 3, failed: 0, parked: 0, unfinished: 0, stranded: 0 },
    places: [
      { place: "job:init", count: 0 },
      { place: "job:shelved", count: 0 },
      { place: "job:complete", count: 3 },
      { place: "job:failed", count: 0 },
    ],
    blocked: [],
    unroutable: [],
    refused: [],
    workTypes: [
      { name: "job", finished: 3, unfinished: 0, leadTimeMs: { mean: 40_000 / 3, p50: 10_000, p95: 20_000 } },
    ],
    workstations: [
      {
        name: "serve",
        dispatches: 3,
        outcomes: { ACCEPTED: 3, CONTINUE: 0, REJECTED: 0, FAILED: 0 },
        waitMs: { mean: 10_000 / 3, p50: 0, p95: 10_000 },
        busyMs: 30_000,
      },
    ],
    resources: [{ name: "servers", capacity: 2, peak: 2, utilization: 0.75 }],
  });
});

test("a scenario's capacity shows even if nothing claimed the pool", async () => {
  expect((await summaryOf(queueFactory(2), { capacities: { servers: 7 } })).resources[0]?.capacity).toBe(7);
});

test("a limit is an ending, with the run so far", async () => {
  const { summary, limit } = await summariseRun({
    factory: queueFactory(1),
    scenario: { initialSubmissions: works("job", "a", "b", "c") },
    limits: { maxCompletedDispatches: 1 },
  });
  expect(summary).toMatchObject({ status: "limit", work: { terminal: 1, unfinished: 2, stranded: 0 } });
  expect(limit?.diagnostic.limit).toBe("completedDispatches");
  expect(hasProblem(summary)).toBe(true);
});

test("bad input and a failing sink reject", async () => {
  await expect(summaryOf(queueFactory(1), { parked: ["job:nowhere"] })).rejects.toThrow(/job:nowhere/);
  const sink = () => Promise.reject(new Error("no room"));
  await expect(summariseRun({ factory: queueFactory(1), sink })).rejects.toThrow("no room");
});

describe("parked Work", () => {
  test("is stranded unless the scenario says that it rests there", async () => {
    const stuck = await summaryOf(queueFactory(1), { initialSubmissions: shelved });
    expect(stuck).toMatchObject({ status: "stuck", work: { parked: 0, unfinished: 1, stranded: 1 } });
    expect(stuck.blocked).toMatchObject([{ name: "b", reason: "no-consumer" }]);

    const resting = await summaryOf(queueFactory(1), { initialSubmissions: shelved, parked: ["job:shelved"] });
    expect(resting).toMatchObject({ status: "finished", work: { parked: 1, unfinished: 0, stranded: 0 }, blocked: [] });
    expect(resting.workTypes[0]).toMatchObject({ finished: 1, unfinished: 0 });
    expect([hasProblem(stuck), hasProblem(resting)]).toEqual([true, false]);
  });
});

describe("expect", () => {
  test("sets each expectation beside what happened", async () => {
    const summary = await summaryOf(queueFactory(1), {
      initialSubmissions: shelved,
      expect: { status: "finished", stranded: { max: 1 }, places: { "job:complete": 1, "job:failed": { min: 1 } } },
    });
    expect(summary.expect).toEqual([
      { subject: "status", expected: "finished", actual: "stuck", met: false },
      { subject: "stranded", expected: { max: 1 }, actual: 1, met: true },
      { subject: "job:complete", expected: 1, actual: 1, met: true },
      { subject: "job:failed", expected: { min: 1 }, actual: 0, met: false },
    ]);
    expect(hasProblem(summary)).toBe(true);
  });

  test("makes a stuck run no problem when it is met", async () => {
    expect(hasProblem(await summaryOf(queueFactory(1), { initialSubmissions: shelved, expect: { stranded: 1 } }))).toBe(
      false,
    );
  });
});

describe("assumptions", () => {
  const factory: FactoryDefinition = {
    name: "books",
    workTypes: [workType("book", "split"), workType("page"), workType("dust")],
    workers: [{ name: "agent" }],
    workstations: [
      station("split", ["book:init"], ["book:split"]),
      station("write", ["page:init"], ["page:complete"]),
      station("bind", [], ["book:complete"], {
        inputs: [
          ...routes("book:split"),
          {
            workType: "page",
            state: "complete",
            guards: [{ type: "ALL_CHILDREN_COMPLETE", parentInput: "book", spawnedBy: "split" }],
          },
        ],
      }),
      station("sweep", [], ["dust:complete"], { behavior: "CRON", cron: { schedule: "0 * * * *" } }),
    ],
  };
  const initialSubmissions = works("book", "atlas");

  test("name the stations that a default shaped, each with its mend", async () => {
    const { assumptions } = await summaryOf(factory, { initialSubmissions });
    expect(assumptions.map(({ code, workstations }) => [code, workstations])).toEqual([
      ["default-outcome", ["split", "bind"]],
      ["schedule-off", ["sweep"]],
      ["nothing-emitted", ["split"]],
      ["never-fired", ["write"]],
    ]);
    expect(assumptions.map(({ mend }) => mend)).toEqual(
      [/init/, /--until/, /spawn/, /type page/].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("own up when the default duration is what made a station time out", async () => {
    const serve = station("serve", ["job:init"], ["job:complete"], { limits: { maxExecutionTime: "30s" } });
    const summary = await summaryOf(
      { ...queueFactory(1), workstations: [serve] },
      { initialSubmissions: works("job", "a") },
    );
    expect(summary.work.failed).toBe(1);
    expect(summary.assumptions).toMatchObject([{ message: expect.stringContaining("serve timed out") }]);
  });

  test("go away once they are mended", async () => {
    const spawn = { works: [{ name: "page", workTypeName: "page", count: 2 }] };
    const rules = [{ selector: { workstation: "split" }, outcomes: [{ spawn }] }, { outcomes: [{ duration: "1s" }] }];
    expect((await summaryOf(factory, { initialSubmissions, rules, until: "2h" })).assumptions).toEqual([]);
  });
});
