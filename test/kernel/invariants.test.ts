// Checks that read only events, snapshots and the authored Factory, and share no code with the kernel.
import fc from "fast-check";
import { from } from "rxjs";
import { expect, it } from "vitest";
import { eventsOf, stepsOf } from "../support/build";
import { randomRun, seeded, stepsOfDrawn } from "../support/random-run";

const stepsOfRun = ({ factory, scenario, commands }) => stepsOf({ factory, scenario, commands$: from(commands) });
const isFinished = ({ stateType }) => stateType === "TERMINAL" || stateType === "FAILED";

it("no Work is lost or doubled: the events alone rebuild every snapshot", () => {
  const property = fc.property(randomRun, (run) => {
    const board = new Map();
    const seen = new Set();
    const arrive = ({ workId, workTypeName, state }, isContinued) => {
      expect(seen.has(workId) && !isContinued, `${workId} is doubled`).toBe(false);
      seen.add(workId);
      if (workTypeName !== "__system_time") board.set(workId, { state: state.name });
    };
    for (const { events, snapshot } of stepsOfDrawn(run)) {
      for (const { type, context, payload } of events) {
        const inputs = context.workIds?.filter((id) => !id.startsWith("time-"));
        if (type === "WORK_REQUEST") for (const work of payload.works) arrive(work, false);
        if (type === "WORK_STATE_CHANGE") {
          expect(board.get(payload.workId)).toEqual({ state: payload.fromState });
          board.set(payload.workId, { state: payload.toState });
        }
        if (type !== "DISPATCH_REQUEST" && type !== "DISPATCH_RESPONSE") continue;
        for (const id of inputs)
          expect(board.get(id).dispatchId).toBe(type === "DISPATCH_REQUEST" ? undefined : context.dispatchId);
        if (type === "DISPATCH_REQUEST") for (const id of inputs) board.get(id).dispatchId = context.dispatchId;
        else for (const id of inputs) board.delete(id);
        for (const work of payload.outputWork ?? [])
          arrive(work, inputs.includes(work.workId) && !board.has(work.workId));
        if (type === "DISPATCH_RESPONSE" && payload.outcome !== "ACCEPTED" && !payload.outputWork) {
          expect(snapshot.unroutable().map(({ workId }) => workId)).toEqual(expect.arrayContaining(inputs));
        }
      }
      expect(new Map(snapshot.works().map(({ workId, state, dispatchId }) => [workId, { state, dispatchId }]))).toEqual(
        board,
      );
      const waiting = snapshot.works().filter(({ dispatchId }) => !dispatchId);
      for (const [id, count] of Object.entries(snapshot.counts)) {
        expect(count).toBe(waiting.filter(({ workType, state }) => `${workType}:${state}` === id).length);
      }
    }
  });
  fc.assert(property, seeded(120));
});

it("no pool is over capacity", () => {
  const property = fc.property(randomRun, (run) => {
    const { workstations, workers, resources } = run.factory;
    const unitsOf = (stationName, pool) => {
      const station = workstations.find(({ name }) => name === stationName);
      const worker = run.scenario.workerResources && workers.find(({ name }) => name === station.worker);
      return Math.max(
        ...[station, worker].map((owner) => owner?.resources?.find(({ name }) => name === pool)?.capacity ?? 0),
      );
    };
    const running = new Map();
    for (const { events, snapshot } of stepsOfDrawn(run)) {
      const moves = [];
      for (const { type, context, payload } of events) {
        if (type === "DISPATCH_REQUEST") running.set(context.dispatchId, payload.transitionId);
        if (type === "DISPATCH_RESPONSE" && !running.delete(context.dispatchId)) moves.push(payload.transitionId);
      }
      for (const { name, capacity } of resources) {
        const sum = (stations) => stations.reduce((total, station) => total + unitsOf(station, name), 0);
        expect(snapshot.pools[name]).toEqual({ capacity, used: sum([...running.values()]) });
        expect(sum([...running.values(), ...moves])).toBeLessThanOrEqual(capacity);
      }
    }
  });
  fc.assert(property, seeded(150));
});

it("nothing starts before its dependencies, and nothing waits on a failed one", () => {
  const property = fc.property(randomRun, (run) => {
    // Upstream's gate stands at every station.
    const steps = stepsOfRun({ ...run, scenario: { ...run.scenario, ruleSet: "upstream" } });
    steps.forEach(({ events, snapshot }, index) => {
      const before = steps[index - 1]?.snapshot;
      const starts = events.filter(
        ({ type, context }) => type === "DISPATCH_REQUEST" || (type === "DISPATCH_RESPONSE" && !context.dispatchId),
      );
      for (const { workId, requiredState } of starts.flatMap(({ context }) =>
        context.workIds.flatMap((id) => before.work(id)?.dependsOn ?? []),
      )) {
        expect([before.work(workId).state, before.work(workId).dispatchId]).toEqual([requiredState, undefined]);
      }
      for (const work of snapshot
        .works()
        .filter((work) => !work.dispatchId && !isFinished(work) && `${work.workType}:failed` in snapshot.counts)) {
        const targets = (work.dependsOn ?? []).map(({ workId }) => snapshot.work(workId));
        expect(targets.filter((target) => target?.stateType === "FAILED" && !target.dispatchId)).toEqual([]);
      }
    });
  });
  fc.assert(property, seeded(150));
});

it("once an instant is quiet, every unfinished Work is running or has a reason to wait", () => {
  const property = fc.property(randomRun, (run) => {
    const steps = stepsOfDrawn(run);
    steps.forEach(({ snapshot, virtualElapsedMs }, index) => {
      const next = steps[index + 1];
      const blocked = new Set(snapshot.blocked().map(({ workId }) => workId));
      if (next?.virtualElapsedMs === virtualElapsedMs) {
        const first = next.events.find(({ type }) => type === "DISPATCH_REQUEST" || type === "DISPATCH_RESPONSE");
        if (first?.type === "DISPATCH_REQUEST")
          expect(first.context.workIds.filter((id) => blocked.has(id))).toEqual([]);
      } else {
        expect(
          snapshot.works().filter((work) => !work.dispatchId && !isFinished(work) && !blocked.has(work.workId)),
        ).toEqual([]);
      }
    });
  });
  fc.assert(property, seeded(120));
});

it("steps and their events are deeply frozen", () => {
  const unfrozen = (value) =>
    typeof value === "object" && value !== null
      ? [...(Object.isFrozen(value) ? [] : [value]), ...Object.values(value).flatMap(unfrozen)]
      : [];
  const property = fc.property(randomRun, (run) => {
    const steps = stepsOfDrawn(run);
    const { snapshot } = steps[steps.length >> 1];
    const parts = [
      snapshot.counts,
      snapshot.pools,
      snapshot.works(),
      snapshot.dispatches(),
      snapshot.blocked(),
      snapshot.refusals(),
    ];
    expect([...steps, ...parts].flatMap(unfrozen)).toEqual([]);
  });
  fc.assert(property, seeded(40));
});

it("the random Factories reach every feature", () => {
  const reached = new Set();
  for (const run of fc.sample(randomRun, { ...seeded(0), numRuns: 300 })) {
    const steps = stepsOfDrawn(run);
    for (const { reason } of steps.at(-1).snapshot.blocked()) reached.add(reason);
    for (const { type, payload } of eventsOf(steps)) {
      const station = run.factory.workstations.find(({ name }) => name === payload.transitionId);
      const guards = station ? [station, ...station.inputs].flatMap(({ guards = [] }) => guards) : [];
      const features = [
        type,
        payload.source?.split(":")[0],
        payload.outcome,
        payload.providerFailure?.type,
        payload.selectedClassificationLabel,
        payload.works?.[0].name.split(":")[0],
      ];
      for (const feature of [...features, ...guards.map((guard) => guard.type)]) reached.add(feature);
    }
  }
  const wanted =
    `no-consumer dependency partner guard no-rule rule-exhausted capacity approval unroutable HUMAN_APPROVAL_REQUESTED
    worker-output api cascading-failure CONTINUE REJECTED FAILED timeout throttled unknown yes cron scheduled
    VISIT_COUNT MATCHES_FIELDS SAME_NAME SAME_TRACE_ID ALL_CHILDREN_COMPLETE ANY_CHILD_FAILED`.split(/\s+/);
  expect(wanted.filter((feature) => !reached.has(feature))).toEqual([]);
});
