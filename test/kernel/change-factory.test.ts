import fc from "fast-check";
import { from, lastValueFrom, of } from "rxjs";
import { describe, expect, it } from "vitest";
import { metrics } from "../../operators";
import { createFactoryEmulatorSession, fork } from "../../src";
import { applyPatches, LedgerSnapshot, patchBetween, sealed } from "../../src/kernel";
import { parseFactory } from "../../src/model";
import { factoryHash } from "../../src/model/input-hash";
import { boardOf, bytesOf, eventsOf, factoryOf, place, stepsOf, storyOf } from "../support/build";
import { randomRun, seeded, stepsOfDrawn } from "../support/random-run";

const saws = (capacity) => [{ name: "saws", capacity }];
const SAW = { inputs: ["job:new"], outputs: ["job:complete"], resources: saws(1) };
const shop = (stations = { saw: SAW }, capacity = 1, types = ["job"]) =>
  factoryOf(types, stations, { resources: saws(capacity) });
const jobs = (...names) => names.map((name) => ({ name, workType: "job" }));
const factory = shop();
const scenario = { rules: [{ outcomes: [{ durationMs: 10, cost: 1 }] }], initialSubmissions: jobs("a", "b", "c") };
const run = (...commands) => stepsOf({ factory, scenario, commands$: from(commands) });
const answerIn = (steps) => steps.find(({ command }) => command);
const json = (value) => JSON.parse(JSON.stringify(value));
const refusalOf = (act) => {
  try {
    act();
  } catch (error) {
    return error.diagnostics.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
  }
};

const IDLE = { name: "idle", type: "LOGICAL_MOVE", inputs: [place("spare:new")], outputs: [] };
const hasTimers = ({ cron }) => cron?.every?.includes("$");
/** The same net, with its places, pools and stations at other indexes. */
const renumbered = (given) => ({
  ...given,
  workTypes: given.workTypes.toReversed(),
  resources: given.resources?.toReversed(),
  // The luck of a timer's Work depends on the index of its station.
  workstations: given.workstations.toSpliced(given.workstations.findLastIndex(hasTimers) + 1, 0, IDLE),
});
const withSpare = (given) => ({ ...given, workTypes: [...given.workTypes, ...factoryOf(["spare"], {}).workTypes] });
const dispatchesIn = (steps) =>
  eventsOf(steps)
    .filter(({ type }) => !/^(FACTORY_CHANGE|SESSION_COMPLETED)/.test(type))
    .map(({ type, payload, context }) => [type, context.eventTime, context.workIds, context.dispatchId, payload]);

describe("carrying a board over", () => {
  it("changes nothing that follows, where only the indexes differ", () =>
    fc.assert(
      fc.property(randomRun, fc.nat(17), (drawn, tens) => {
        const commands$ = from([
          ...drawn.commands,
          { type: "replace", factory: renumbered(withSpare(drawn.factory)), atMs: tens * 10_000 + 1 },
        ]);
        const steps = stepsOf({ ...drawn, commands$ });
        const at = steps.findIndex(({ events }) => events[0]?.type === "FACTORY_CHANGE");
        expect(at).toBeGreaterThan(0);
        expect(dispatchesIn(steps)).toEqual(dispatchesIn(stepsOfDrawn(drawn)));
        // The server stores what differs between two commits.
        const [before, after] = [steps[at - 1], steps.at(-1)];
        const patch = patchBetween(...[before, after].map(({ snapshot }) => LedgerSnapshot.commitOf(snapshot)));
        const sorted = (state) =>
          Object.entries(json(state))
            .map(([name, part]) => [
              name,
              Array.isArray(part) ? part.map((row) => JSON.stringify(sealed({ row }).row)).sort() : part,
            ])
            .sort();
        expect(sorted(applyPatches(before.checkpoint().state, [json(patch)]))).toEqual(
          sorted(after.checkpoint().state),
        );
      }),
      seeded(30),
    ));

  it("does the same in a fork", () =>
    fc.assert(
      fc.property(randomRun, fc.nat(), ({ factory, scenario }, pick) => {
        const limits = { maxEvents: 5_000 };
        const steps = stepsOf({ factory, scenario, limits });
        const at = pick % (steps.length - 1);
        const to = { factory: renumbered(withSpare(factory)) };
        const forked = fork(json(steps[at].checkpoint()), { factory, scenario, to });
        expect(bytesOf(stepsOf({ ...to, scenario, limits, from: json(forked) }))).toBe(bytesOf(steps.slice(at + 1)));
      }),
      seeded(20),
    ));
});

describe("replace", () => {
  const longer = shop(
    { sand: { inputs: ["job:mid"], outputs: ["job:complete"] }, saw: { ...SAW, outputs: ["job:mid"] } },
    2,
  );

  it("writes the new Factory, whose routes a running dispatch takes", () => {
    const steps = run({ type: "replace", factory: longer, atMs: 5 });
    const answer = answerIn(steps);
    expect(answer.events.map(({ type, payload }) => [type, payload.factory.workstations.length])).toEqual([
      ["FACTORY_CHANGE", 2],
    ]);
    expect(answer.snapshot.pools).toEqual({ saws: { capacity: 2, used: 1 } });
    expect(storyOf(steps).slice(0, 3)).toEqual(["10 saw ACCEPTED a", "15 saw ACCEPTED b", "20 saw ACCEPTED c"]);
    expect(storyOf(steps)).toContain("20 sand ACCEPTED a");
    const resumed = stepsOf({ factory: longer, scenario, from: answer.checkpoint() });
    expect(bytesOf(resumed)).toBe(bytesOf(steps.slice(steps.indexOf(answer) + 1)));
  });

  it.each([
    [shop({}, 1, ["other"]), { rules: [] }, 'no place "job:new", where Work is: "a", "b", "c".'],
    [shop({ cut: SAW }), undefined, 'has no workstation "saw", where Work is running: "a".'],
    [shop({ saw: { ...SAW, inputs: ["job:mid"] } }), undefined, "changes the inputs"],
    [shop({ saw: { ...SAW, worker: "nobody" } }), undefined, "nobody"],
    [factory, { startAt: "2001-01-01T00:00:00Z" }, "startAt must stay"],
    [undefined, undefined, "must be an object"],
  ])("is refused whole (%#)", (next, nextScenario, cause) => {
    const steps = run({ type: "replace", factory: next, scenario: nextScenario, atMs: 5 });
    expect(answerIn(steps).command.refused[0].message).toContain(cause);
    expect(bytesOf(steps)).toBe(bytesOf(run()));
  });

  it("is followed by the projections", async () => {
    const steps = run({ type: "replace", factory: longer, atMs: 5 });
    const { work, workstations, resources } = await lastValueFrom(from(steps).pipe(metrics()));
    expect(work).toEqual({ terminal: 3, failed: 0, unfinished: 0 });
    expect(workstations.map(({ name, dispatches }) => `${name} ${dispatches}`)).toEqual(["saw 3", "sand 3"]);
    expect(resources).toMatchObject([{ name: "saws", capacity: 2 }]);
  });

  it("keeps a controller's timer, and its Work's arguments, where the station has moved", () => {
    const every = ["$", "{every}"].join("");
    const timer = { behavior: "CRON", cron: { every }, inputs: ["job:new"], outputs: ["tick:new"] };
    const fail = { inputs: ["tick:new"], outputs: ["tick:failed"] };
    const [first, second] = [
      { timer, fail },
      { fail, timer },
    ].map((stations) => factoryOf(["job", "tick"], stations));
    for (const { workTypes } of [first, second]) workTypes[1].states.push({ name: "skipped", type: "TERMINAL" });
    const commands$ = of(
      { type: "submit", submission: jobs("a"), args: { every: "10m", maxConsecutiveFailures: 2 } },
      { type: "replace", factory: second, atMs: 630_000 },
    );
    const last = stepsOf({ factory: first, scenario: { until: "1h" }, commands$ }).at(-1);
    expect([last.virtualElapsedMs, boardOf(last)[0]]).toEqual([21 * 60_000, "a job:failed"]);
  });

  it("cannot make a secret public", () => {
    const signed = (sensitive) => ({ ...factory, invocationSignature: { parameters: [{ name: "key", sensitive }] } });
    const commands$ = of({ type: "replace", factory: signed(false) });
    const steps = stepsOf({ factory: signed(true), scenario: { args: { key: "hunter2" } }, commands$ });
    expect(answerIn(steps).command.refused[0].message).toContain("must stay sensitive");
  });

  it("keeps a session's history, and is undone by a reset", async () => {
    const session = createFactoryEmulatorSession({
      factory,
      scenario: { ...scenario, schemaVersion: "factory-emulator-scenario/v2" },
      sink: { write: async () => {} },
    });
    await session.start();
    await session.advanceBy(15);
    await expect(session.replace({ factory: shop({ cut: SAW }) })).rejects.toMatchObject({ code: "invalid_command" });
    await session.replace({ factory: longer });
    const { state } = await session.advanceBy(100);
    expect(state.works.filter((work) => work.state === "complete").map((work) => work.submissionId)).toEqual([
      "a/saw/0",
      "b/saw/0/sand/0",
      "c/saw/0/sand/0",
    ]);
    expect(state.works[1].dispatch.workstation).toBe("saw");
    expect(stepsOf({ factory: longer, scenario, from: session.checkpoint() }).at(-1).status).toBe("finished");
    session.reset();
    await session.start();
    expect((await session.advanceBy(100)).state.counters.completedDispatches).toBe(3);
  });
});

describe("resize", () => {
  const resize = (capacity, rest?) => ({ type: "resize", pool: "saws", capacity, atMs: 5, ...rest });

  it("lets waiting Work start, and holds after a checkpoint of the same inputs", () => {
    const steps = run(resize(3, { changeId: "more", expectedRevision: 0 }));
    const answer = answerIn(steps);
    expect(answer.events.map(({ payload }) => payload)).toMatchObject([
      { changeId: "more", expectedRevision: 0, targetId: "saws", requestedValue: 3 },
      {
        factory: { resources: saws(3) },
        newRevision: 1,
        resourceCapacity: { previousCapacity: 1, effectiveCapacity: 3, inUseCount: 1, availableCount: 2 },
      },
    ]);
    expect(storyOf(steps)).toEqual(["10 saw ACCEPTED a", "15 saw ACCEPTED b", "15 saw ACCEPTED c"]);
    const resumed = stepsOf({ factory, scenario, from: json(answer.checkpoint()) });
    expect(bytesOf(resumed)).toBe(bytesOf(steps.slice(steps.indexOf(answer) + 1)));
  });

  it.each([
    [resize(0), "capacity_in_use"],
    [resize(2, { expectedRevision: 1 }), "revision_conflict"],
    [resize(2, { pool: "saw" }), "unknown_pool"],
    [resize(1.5), "invalid_command"],
    [resize(1), undefined],
  ])("changes nothing for %j", (command, code) => {
    const steps = run(command);
    expect(answerIn(steps).command.refused?.[0].code).toBe(code);
    expect(bytesOf(steps)).toBe(bytesOf(run()));
  });
});

describe("fork", () => {
  const goOn = (step, to, given = { factory, scenario }) =>
    stepsOf({ ...given, ...to, from: json(fork(step.checkpoint(), { ...given, to })) });

  it("lets a running dispatch end as it was drawn, and later ones as the new scenario says", () => {
    const steps = goOn(run()[1], {
      scenario: { rules: [{ outcomes: [{ result: "failed", durationMs: 1, cost: 5 }] }] },
    });
    const responses = eventsOf(steps).filter(({ type }) => type === "DISPATCH_RESPONSE");
    expect(
      responses.map(({ payload }) => `${payload.outcome} ${payload.durationMillis} ${payload.metrics.cost}`),
    ).toEqual(["ACCEPTED 10 1", "FAILED 1 5", "FAILED 1 5"]);
  });

  it("opens an ended run again, and goes on with a stream of arrivals at its new count", () => {
    const arriving = (count, until) => ({ until, arrivals: [{ every: "1m", count, work: { workType: "job" } }] });
    const given = { factory, scenario: arriving(3, "90s") };
    const steps = goOn(stepsOf(given).at(-1), { scenario: arriving(4, "1h") }, given);
    expect(boardOf(steps.at(-1))).toEqual([1, 2, 3, 4].map((number) => `job-${number} job:complete`));
  });

  it("needs no scenario where the run had none", () => {
    const to = { factory: shop({ saw: { ...SAW, outputs: ["job:failed"] } }) };
    expect(boardOf(goOn(stepsOf({ factory })[1], to, { factory }).at(-1))[0]).toContain("job:failed");
  });

  it("gives a parent its children and its marker, where a guard is the first to ask", () => {
    const stations = {
      split: { inputs: ["job:new"], outputs: ["job:mid"] },
      make: { inputs: ["part:new"], outputs: ["part:complete"] },
    };
    const guard = { type: "ALL_CHILDREN_COMPLETE", parentInput: "job", spawnedBy: "split" };
    const gather = { inputs: ["job:mid", place("part:complete", guard)], outputs: ["job:complete"] };
    const spawn = { works: [{ name: "p{n}", workTypeName: "part", count: 2 }] };
    const given = {
      factory: factoryOf(["job", "part"], stations),
      scenario: {
        initialSubmissions: jobs("a"),
        rules: [{ selector: { workstation: "split" }, outcomes: [{ spawn }] }],
      },
    };
    const last = goOn(stepsOf(given)[3], { factory: factoryOf(["job", "part"], { ...stations, gather }) }, given).at(
      -1,
    );
    expect([last.virtualElapsedMs, boardOf(last)[0]]).toEqual([180_000, "a job:complete"]);
  });

  it("is the way on from a schedule that is no longer accepted", () => {
    const timed = (schedule) =>
      factoryOf(["job"], { tick: { behavior: "CRON", cron: { schedule }, outputs: ["job:complete"] } });
    const [old, mended, weeks] = [timed("0 0 * * 7"), timed("0 0 * * 0"), { until: "22d" }];
    const steps = stepsOf({ factory: mended, scenario: weeks });
    const canonical = json(parseFactory(mended));
    canonical.workstations[0].cron.schedule = "0 0 * * 7";
    const stored = sealed({
      ...steps[3].checkpoint(),
      factoryHash: factoryHash(canonical),
      idHash: steps[0].events[0].context.sessionId.slice(-16),
    });
    expect(refusalOf(() => stepsOf({ factory: old, scenario: weeks, from: stored }))).toContain("cannot be read");
    const forked = fork(stored, { factory: old, scenario: weeks, to: { factory: mended } });
    expect(bytesOf(stepsOf({ factory: mended, scenario: weeks, from: forked }))).toBe(bytesOf(steps.slice(4)));
  });

  it("names the input at fault", () => {
    const checkpoint = run()[1].checkpoint();
    const refusal = (options) => refusalOf(() => fork(checkpoint, { factory, scenario, ...options }));
    expect(refusal({ to: { factory: shop({ cut: SAW }) } })).toMatch(/^to\.factory: .* no workstation "saw"/);
    expect(refusal({ to: { scenario: { capacities: { axes: 1 } } } })).toMatch(/^to\.scenario\.capacities\.axes: /);
    expect(refusal({ factory: shop({ saw: SAW }, 2), to: {} })).toContain("another Factory");
    expect(refusal({})).toMatch(/^to: /);
  });
});

it("ends at once under a scenario whose `until` has passed", () => {
  const steps = run({ type: "replace", factory, scenario: { until: 5 }, atMs: 15 });
  expect(steps.at(-1)).toMatchObject({ status: "horizon", virtualElapsedMs: 15 });
});
