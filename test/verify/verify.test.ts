import fc from "fast-check";
import { from } from "rxjs";
import { describe, expect, it } from "vitest";
import bakery from "../../fixtures/bakery/factory.json";
import bakeryScenario from "../../fixtures/bakery/scenario.v2.json";
import { verify } from "../../src/entries/analysis";
import { shuffledTies } from "../../src/entries/schedulers";
import { optionsOf } from "../checkpoint/support";
import { hostedOf, recordingOf } from "../fit/recordings";
import { randomRun, seeded } from "../support/random-run";
import { shop, shopScenario, withLatency } from "./shop";

const recording = recordingOf({ factory: shop(2), scenario: shopScenario("a", 12) });
const edited = (edit) => {
  const factory = shop(2);
  edit(factory);
  return { factory };
};

function expectMatch(given, options?) {
  const result = verify(given, options);
  expect(result.differences).toEqual([]);
  expect(result.matched).toBe(result.dispatches);
  expect(result.emulatedMs).toBe(result.recordedMs);
  return result;
}

describe("verify, on the emulator's own recordings", () => {
  it("takes the Factory from the events if the header has none", () => {
    expect(expectMatch({ ...recording, factory: undefined }).dispatches).toBeGreaterThan(0);
  });

  it("knows which Work had no rule, also where the Factory was replaced", () => {
    const scenario = shopScenario("a", 3);
    const unruled = { ...scenario, rules: scenario.rules.slice(0, 1), unmatched: { behavior: "error" } };
    const commands$ = from([{ type: "replace", factory: shop(3), atMs: 1_000 }]);
    expect(expectMatch(recordingOf({ factory: shop(2), scenario: unruled, commands$ })).dispatches).toBe(3);
  });

  it("tells of each dispatch that it reaches", () => {
    const told = [];
    const { dispatches } = verify(recording, { onProgress: (progress) => told.push(progress) });
    expect(told).toEqual(Array.from({ length: dispatches }, (_, index) => ({ reached: index + 1, dispatches })));
  });

  it("matches every dispatch of the sample run", () => {
    const own = recordingOf({ factory: bakery, scenario: bakeryScenario });
    expect(expectMatch(own).dispatches).toBe(own.events.filter(({ type }) => type === "DISPATCH_REQUEST").length);
  });

  it("matches the sample run by its events alone, which lack its timer's interval", () => {
    const { events } = recordingOf({ factory: bakery, scenario: bakeryScenario });
    expectMatch(events);
  });

  it("matches the Work of a controller's second timer, which is not named after it", () => {
    const timer = bakery.workstations.find(({ cron }) => cron?.every);
    const factory = { ...bakery, workstations: [...bakery.workstations, { ...timer, name: "twin" }] };
    const own = recordingOf({ factory, scenario: bakeryScenario });
    expect(JSON.stringify(own.events)).toContain('"agent_factory.cron.workstation":"twin"');
    expectMatch(own);
  });

  it("matches every dispatch of random runs", () => {
    fc.assert(
      fc.property(randomRun, (run) => void expectMatch(recordingOf(optionsOf(run)))),
      seeded(40),
    );
  });

  it.each(["oldest-first", "shuffled-ties"])("matches under the policy %s", (policy) => {
    expectMatch(recordingOf({ factory: shop(2), scenario: { ...shopScenario("a", 12), policy } }));
  });

  it("follows the host's pauses and changes of the Factory, and takes attempts for no dispatches", () => {
    const reversed = { ...shop(3), workstations: shop(3).workstations.toReversed() };
    const commands$ = from([
      { type: "resize", pool: "crew", capacity: 4, atMs: 600_000 },
      { type: "control", operation: "pause", atMs: 1_200_000 },
      { type: "control", operation: "resume", atMs: 2_400_000 },
      { type: "replace", factory: reversed, atMs: 3_000_000 },
    ]);
    const own = recordingOf({ factory: shop(2), scenario: { ...shopScenario("a", 20), attempts: true }, commands$ });
    expect(own.events.filter(({ type }) => type === "FACTORY_CHANGE")).toHaveLength(2);
    expect(expectMatch(own).dispatches).toBe(own.events.filter(({ type }) => type === "DISPATCH_REQUEST").length);
  });

  it("matches under quotas and calendars", () => {
    const limits = {
      quotas: [{ worker: "hand", per: "2h", cost: 5 }],
      calendars: [{ pool: "crew", from: "01:00", to: "04:00" }],
    };
    const own = recordingOf({ factory: shop(2), scenario: { ...shopScenario("a", 12), ...limits } });
    expect(own.events.some(({ payload }) => payload.providerFailure)).toBe(true);
    expectMatch(own);
  });

  it("matches without the emulator field, wherever it is cut", () => {
    for (const length of [5, 6, 20, 21, recording.events.length]) {
      expectMatch({ ...recording, emulator: undefined, events: recording.events.slice(0, length) });
    }
  });

  it.each([
    [1, 1],
    [4, -1],
  ])("finds a capacity of %i in place of 2", (capacity, sign) => {
    const { differences, matched, dispatches, emulatedMs, recordedMs } = verify(recording, { factory: shop(capacity) });
    expect(differences[0]).toMatchObject({ atMs: 0, workstation: "build" });
    expect(differences[0].cause).toBe(
      `The pool "crew" has a capacity of ${capacity} in the Factory, but had 2 in the recording.`,
    );
    expect(matched).toBeLessThan(dispatches);
    expect(Math.sign(emulatedMs - recordedMs)).toBe(sign);
  });

  it.each([
    [
      "route",
      (f) => Object.assign(f.workstations[1].outputs[0], { state: "failed" }),
      /routes the result "accepted" of "review"/,
    ],
    ["deadline", (f) => Object.assign(f.workstations[0], { limits: { maxExecutionTime: "1m" } }), /a deadline of 1m/],
    ["workstation", (f) => f.workstations.pop(), /has no workstation "review"/],
  ])("finds a changed %s", (_, edit, cause) => {
    expect(verify(recording, edited(edit)).differences.map((one) => one.cause)).toContainEqual(
      expect.stringMatching(cause),
    );
  });
});

describe("verify, on hosted's recordings", () => {
  it("allows for latency, however much of it adds up", () => {
    const late = withLatency(hostedOf(recording), 900);
    expect(expectMatch(late).recordedMs).toBeGreaterThan(verify(recording).recordedMs + 10_000);
    expect(verify(late, { factory: shop(3) }).differences[0].cause).toMatch(/capacity of 3/);
  });

  it("does not take a long wait for latency", () => {
    expect(verify(withLatency(hostedOf(recording), 60_000)).matched).toBe(0);
  });

  it("allows for ties, but for no other order", () => {
    const under = (policy) => hostedOf(recordingOf({ factory: shop(2), scenario: shopScenario("a", 12), policy }));
    expectMatch(under(shuffledTies("b")));
    expect(verify(under((work) => work.queuedElapsedMs)).differences[0].cause).toMatch(/to other Work first/);
  });

  it("takes a dispatch that was interrupted, and started again", () => {
    const once = hostedOf(recordingOf({ factory: shop(1), scenario: shopScenario("a", 1) }));
    const first = once.events.findIndex(({ type }) => type === "DISPATCH_REQUEST");
    const lost = structuredClone(once.events[first]);
    lost.id = lost.context.dispatchId = "lost";
    const events = once.events.toSpliced(first, 0, lost, {
      ...structuredClone(lost),
      id: "cut",
      type: "DISPATCH_INTERRUPTED",
      payload: {},
    });
    expect(expectMatch(hostedOf({ events })).dispatches).toBe(verify(once).dispatches + 1);
  });

  it("sees that an older release did not count a worker's pools", () => {
    const { factory } = edited((f) => {
      f.resources.push({ name: "desk", capacity: 1 });
      f.workers[0].resources = [{ name: "desk", capacity: 1 }];
    });
    expectMatch(hostedOf(recordingOf({ factory, scenario: { ...shopScenario("a", 6), workerResources: false } })));
  });
});
