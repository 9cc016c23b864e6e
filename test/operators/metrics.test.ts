import { from, lastValueFrom, map, toArray } from "rxjs";
import { TestScheduler } from "rxjs/testing";
import { describe, expect, test } from "vitest";
import type { Metrics } from "../../operators/folds/metrics-fold";
import { metrics } from "../../operators/metrics";
import type { FactoryEvent } from "../../src/events/event";
import type { FactoryDefinition } from "../../src/model/factory/definition";
import type { ScenarioV2 } from "../../src/model/scenario/scenario";
import { emulate } from "../../src/run/emulate";
import { queueFactory, shop, station, works } from "../analysis/summary-factories";

function hostedEvent(type: string, atMs: number, payload: object, context: object = {}): FactoryEvent {
  return { type, payload, context: { eventTime: new Date(1e12 + atMs).toISOString(), ...context } } as FactoryEvent;
}

const job = { name: "a", workId: "w1", workTypeName: "job" };
const resources = [{ name: "servers", capacity: 2 }];
/** As older hosted releases write them: no Work has a `state`. */
const hosted = {
  o: hostedEvent("RUN_REQUEST", 0, { factory: queueFactory(2) }),
  w: hostedEvent("WORK_REQUEST", 0, { works: [job] }),
  s: hostedEvent("DISPATCH_REQUEST", 100, { transitionId: "serve", inputs: [job], resources }, { dispatchId: "d1" }),
  u: hostedEvent("INFERENCE_REQUEST", 200, { attempt: 1 }, { dispatchId: "d1" }),
  e: hostedEvent(
    "DISPATCH_RESPONSE",
    400,
    { transitionId: "serve", outcome: "ACCEPTED", outputWork: [job] },
    { dispatchId: "d1" },
  ),
};

function finalMetrics(factory: FactoryDefinition, scenario: ScenarioV2): Promise<Metrics> {
  return lastValueFrom(emulate({ factory, scenario }).pipe(metrics()));
}

describe("as an operator", () => {
  const marbles = () => new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  const busyMs = map(({ workstations }: Metrics) => workstations[0]?.busyMs);

  test("it emits for each event, and counts afresh for each subscriber", () => {
    marbles().run(({ cold, expectObservable }) => {
      const busy$ = cold("ows-u-e|", hosted).pipe(metrics(), busyMs);
      expectObservable(busy$).toBe("aaa-b-c|", { a: 0, b: 100, c: 300 });
      expectObservable(busy$, "--^").toBe("--aaa-b-c|", { a: 0, b: 100, c: 300 });
    });
  });

  test("it passes on errors and unsubscription", () => {
    marbles().run(({ cold, expectObservable, expectSubscriptions }) => {
      expectObservable(cold("o#", hosted).pipe(metrics(), busyMs)).toBe("a#", { a: 0 });
      const source = cold("o-w-s", hosted);
      expectObservable(source.pipe(metrics(), busyMs), "^--!").toBe("a-a", { a: 0 });
      expectSubscriptions(source.subscriptions).toBe("^--!");
    });
  });

  test("what did not change keeps its identity", async () => {
    const { o, w, s, u } = hosted;
    const [, before, after] = await lastValueFrom(from([[o, w], [s], [u]]).pipe(metrics(), toArray()));
    expect(after?.places).toBe(before?.places);
    expect(after?.work).toBe(before?.work);
    expect(after?.workstations[0]?.outcomes).toBe(before?.workstations[0]?.outcomes);
    expect(after?.workstations).not.toBe(before?.workstations);
  });
});

describe("on hosted events", () => {
  test("Work without a state is placed by its Factory", async () => {
    expect(await lastValueFrom(from(Object.values(hosted)).pipe(metrics()))).toMatchObject({
      virtualElapsedMs: 400,
      events: 5,
      work: { terminal: 1, unfinished: 0 },
      workTypes: [{ leadTimeMs: { mean: 400 } }],
      workstations: [{ waitMs: { mean: 100 }, busyMs: 300 }],
      resources: [{ peak: 1, utilization: 0.375 }],
    });
  });

  test("without a Factory, what the events name is still counted", async () => {
    expect(await lastValueFrom(from([hosted.w, hosted.s, hosted.e]).pipe(metrics()))).toMatchObject({
      work: { unfinished: 1 },
      workstations: [{ name: "serve", dispatches: 1 }],
      resources: [{ name: "servers", capacity: 2, peak: 1 }],
    });
  });
});

describe("on the emulator's events", () => {
  test("places and pools agree with the kernel's snapshot at every step", async () => {
    const duration = { exponential: { mean: "5m" } };
    const scenario: ScenarioV2 = {
      rules: [
        {
          choices: [
            { duration, weight: 4 },
            { duration, result: "rejected" },
            { duration, result: "failed" },
          ],
        },
      ],
      arrivals: [{ every: "2m", count: 60, work: { workType: "order" } }],
    };
    const steps = await lastValueFrom(emulate({ factory: shop, scenario }).pipe(toArray()));
    const folded = await lastValueFrom(from(steps).pipe(metrics(), toArray()));
    expect(folded.map(({ places }) => Object.fromEntries(places.map(({ place, count }) => [place, count])))).toEqual(
      steps.map(({ snapshot }) => snapshot.counts),
    );
    expect(folded.at(-1)?.resources[0]?.peak).toBe(
      Math.max(...steps.map(({ snapshot }) => Number(snapshot.pools.hands?.used))),
    );
  });

  test("a claim counts its units, against the scenario's capacity", async () => {
    const scenario = { initialSubmissions: works("job", "a"), capacities: { servers: 8 } };
    expect((await finalMetrics(queueFactory(3, 2), scenario)).resources).toEqual([
      { name: "servers", capacity: 8, peak: 2, utilization: 0.25 },
    ]);
  });

  test.each([
    [false, 0],
    [true, 2],
  ])("with workerResources %s, a worker's claim of 2 counts as %i", async (workerResources, peak) => {
    const factory = {
      ...queueFactory(4),
      workers: [{ name: "agent", resources: [{ name: "servers", capacity: 2 }] }],
      workstations: [station("serve", ["job:init"], ["job:complete"])],
    };
    const scenario = { initialSubmissions: works("job", "a"), workerResources };
    expect((await finalMetrics(factory, scenario)).resources[0]?.peak).toBe(peak);
  });

  test("Work that is revived finishes once, and time Work is not Work", async () => {
    const base = queueFactory(1);
    const revive = station("revive", ["job:failed"], ["job:init"], { behavior: "CRON", cron: { every: "10m" } });
    const { workTypes, work } = await finalMetrics(
      { ...base, workstations: [...(base.workstations ?? []), revive] },
      {
        until: "1h",
        initialSubmissions: works("job", "a"),
        rules: [{ selector: { workstation: "serve" }, outcomes: [{ result: "failed" }, {}] }],
      },
    );
    const leadTimeMs = { mean: 720_000, p50: 720_000, p95: 720_000 };
    expect(workTypes).toEqual([{ name: "job", finished: 1, unfinished: 0, leadTimeMs }]);
    expect(work).toEqual({ terminal: 1, failed: 0, unfinished: 0 });
  });
});
