import { from } from "rxjs";
import { expect, test } from "vitest";
import { board, dispatchSpans, metrics, poolUse } from "../../operators";
import { timeline } from "../../src/testing";
import { factoryOf, place } from "../support/build";
import { ended, eventAt, factory, job, opening, started, submitted, valuesOf } from "./hosted-events";

const last = (operator, inputs) => valuesOf(operator, from(inputs)).at(-1);
const placesAfter = (inputs) =>
  last(board(), inputs)
    .works()
    .map(({ workId, workType, state }) => `${workId} ${workType}:${state}`);
const running = [opening(), submitted(0, [job("a")]), started(1, "a")];

test.each([
  ["a failure", { outcome: "FAILED" }, ["a job:failed"]],
  ["a cancellation", { outcome: "CANCELED" }, ["a job:new"]],
  ["a throttled failure", { outcome: "FAILED", providerFailure: { family: "throttle" } }, ["a job:new"]],
  ["an outcome that we do not know", { outcome: "SHRUGGED" }, ["a job:undefined"]],
  ["a response that names its input and lists no output", { outputWork: undefined }, []],
])("Work without a state is routed by its Factory after %s", (_, payload, places) => {
  expect(placesAfter([...running, ended(2, "a", payload)])).toEqual(places);
});

test("a response that names no Work sends its inputs down its routes", () => {
  expect(placesAfter([...running, ended(2, "a", { outputWork: undefined }, { workIds: undefined })])).toEqual([
    "a job:complete",
  ]);
});

test("a live stream in older spellings gives what today's would", async () => {
  const work = { name: "first", work_id: "a", work_type_name: "job", state: null };
  const events = [
    opening(),
    submitted(0, [work]),
    started(1, "a", { inputs: [{ work_id: "a" }] }),
    ended(9, "a", { outputWork: [work], metrics: { durationNanos: 7e6 } }),
  ];
  expect(placesAfter(events)).toEqual(["a job:complete"]);
  expect(last(dispatchSpans(), events)).toMatchObject({ workIds: ["a"], durationMs: 7 });
  expect(await timeline(from(events))).toEqual(["9ms serve:ACCEPTED first"]);
});

test("outputs of one type take its routes in order", () => {
  const split = factoryOf(["job"], { serve: { inputs: ["job:new"], outputs: ["job:mid", "job:late"] } });
  const response = ended(2, "a", { outputWork: [job("a"), job("b")] });
  expect(placesAfter([opening(split), ...running.slice(1), response])).toEqual(["a job:mid", "b job:late"]);
});

test("dependents fail with their target, once, whether or not an event says so", () => {
  const dependsOn = (source, target) => ({ type: "DEPENDS_ON", sourceWorkName: source, targetWorkName: target });
  const failing = [
    opening(),
    submitted(0, [job("a"), job("b"), job("c"), job("free")], [dependsOn("b", "a"), dependsOn("c", "b")]),
    started(1, "a"),
    ended(2, "a", { outcome: "FAILED" }),
    submitted(3, [job("late")], [{ ...dependsOn("late", "a"), targetWorkId: "a" }]),
  ];
  expect(placesAfter(failing)).toEqual([
    "a job:failed",
    "b job:failed",
    "c job:failed",
    "free job:new",
    "late job:failed",
  ]);
  const said = eventAt(3, "WORK_STATE_CHANGE", { workId: "b", workTypeName: "job", toState: "failed" });
  expect(last(board(), [...failing, said]).changes).toEqual([]);
});

test("an echo of the compiled net reads as its Factory, and its housekeeping is no dispatch", () => {
  const arc = place("servers:available");
  const compiled = {
    resources: factory.resources,
    workTypes: [{ name: "__system_time", states: [{ name: "pending", type: "PROCESSING" }] }, ...factory.workTypes],
    workstations: [
      { name: "__system_time:expire", inputs: [place("__system_time:pending")] },
      { id: "serve", name: "Serve", inputs: [arc, place("job:new")], outputs: [arc], onFailure: place("job:late") },
    ],
  };
  const expiry = { transitionId: "__system_time:expire", outputWork: [] };
  const inputs = [opening(compiled), ...running.slice(1), started(1, "t", expiry), ended(1, "t", expiry)];
  expect(last(poolUse(), inputs).pools).toEqual({ servers: { capacity: 4, used: 1 } });
  expect(last(metrics(), inputs)).toMatchObject({
    workTypes: [{ name: "job" }],
    workstations: [{ name: "Serve", dispatches: 1 }],
  });
  expect(placesAfter([...inputs, ended(2, "a", { outcome: "FAILED" })])).toEqual(["a job:late"]);
});

test("a stream joined late takes its Factory from a carrier, and dates a lone response by its duration", () => {
  const inputs = [{ events: [], factory }, eventAt(0, "OTHER", {}), ended(500, "a", { durationMillis: 200 })];
  expect(placesAfter(inputs)).toEqual(["a job:complete"]);
  expect(last(dispatchSpans(), inputs)).toMatchObject({ workIds: ["a"], works: [], startedElapsedMs: 300 });
  expect(last(poolUse(), inputs).pools.servers.used).toBe(0);
});

test("a changed Factory routes from then on, and a dispatch gives back what it took", () => {
  const changed = factoryOf(["job"], { serve: { inputs: ["job:new"], outputs: ["job:late"] } });
  const inputs = [...running, eventAt(1, "FACTORY_CHANGE", { factory: changed }), ended(2, "a")];
  expect(placesAfter(inputs)).toEqual(["a job:late"]);
  expect(last(poolUse(), inputs).pools.servers.used).toBe(0);
});

test.each([null, "text", { workTypes: 3 }, { workstations: [{ name: "serve", inputs: [null] }] }])(
  "an echo of %j is no Factory, and the events still count",
  (echo) => {
    expect(placesAfter([opening(echo), ...running.slice(1)])).toEqual(["a job:undefined"]);
  },
);

test("a Factory that the emulator would refuse to run is still followed", () => {
  const [serve] = factory.workstations;
  const unrunnable = {
    ...factory,
    guards: [{ type: "NEW" }],
    workers: [{ name: "agent", timeout: 3 }],
    workstations: [
      { ...serve, worker: {}, cron: { schedule: "never" }, guards: 7, inputs: [{ ...place("job:new"), guards: [{}] }] },
    ],
  };
  const inputs = [opening(unrunnable), ...running.slice(1)];
  expect(last(poolUse(), inputs).pools).toEqual({ servers: { capacity: 4, used: 2 } });
  expect(placesAfter([...inputs, ended(2, "a")])).toEqual(["a job:complete"]);
});
