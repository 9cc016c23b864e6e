import fc from "fast-check";
import { expect, it, vi } from "vitest";
import factory from "../../fixtures/bakery/factory.json";
import scenario from "../../fixtures/bakery/scenario.v2.json";
import { oldestFirst, shuffledTies } from "../../schedulers";
import { EventWriter } from "../../src/events";
import { openRun, writeCheckpoint } from "../../src/kernel";
import { compile } from "../../src/model";
import { bytesOf, stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";

const START = { type: "start", atMs: 0 };

/** Takes every step up to `until`, and closes the run. `afterStep` is told how many it has taken. */
function finish(run, afterStep?) {
  const untilMs = run.model.script.untilMs ?? Infinity;
  const batches = [];
  while (run.nextStepMs < Infinity && run.nextStepMs <= untilMs) {
    batches.push(run.take({ type: "step", atMs: run.nextStepMs }));
    afterStep?.(batches.length);
  }
  const atMs = run.nextStepMs === Infinity ? run.latest.counters.nowMs : untilMs;
  return [...batches, run.take({ type: "close", atMs })];
}

const whole = (run) => [run.take(START), ...finish(run)];
/** Random Factories can multiply their Work under other draws. */
const limits = { maxEvents: 2_000 };

it("a seed and capacities give the bytes of a scenario that has them, and leave the Model as it was", () => {
  let changed = 0;
  const property = fc.property(randomRun, fc.nat(3), ({ factory, scenario }, capacity) => {
    const given = { ...scenario, policy: capacity % 2 ? "shuffled-ties" : "hosted" };
    const model = compile(factory, given);
    const plain = bytesOf(whole(openRun(model, { limits })));
    const variation = { seed: "other", ...(factory.resources.length > 0 && { capacities: { pool0: capacity } }) };
    const varied = bytesOf(whole(openRun(model, { ...variation, limits })));
    expect(varied).toBe(bytesOf(stepsOf({ factory, scenario: { ...given, ...variation }, limits })));
    expect(bytesOf(whole(openRun(model, { limits })))).toBe(plain);
    changed += Number(varied.split("\n").length !== plain.split("\n").length);
  });
  fc.assert(property, seeded(30));
  expect(changed).toBeGreaterThan(3);
});

it("a branch of any step goes on to the same bytes and board, and leaves the original alone", () => {
  const policies = fc.constantFrom(undefined, oldestFirst, shuffledTies(1), (work) => -work.birthOrder);
  const property = fc.property(randomRun, policies, ({ factory, scenario }, policy) => {
    const model = compile(factory, scenario);
    const expected = whole(openRun(model, { policy, limits }));
    const lastBoard = JSON.stringify(writeCheckpoint(model, expected.at(-1).commit));
    const run = openRun(model, { policy, limits });
    const check = (branch, taken) => {
      expect(bytesOf(finish(branch))).toBe(bytesOf(expected.slice(taken + 1)));
      expect(JSON.stringify(writeCheckpoint(model, branch.latest))).toBe(lastBoard);
    };
    // Every other branch runs only after the original has ended.
    const later = [];
    const branchOff = (taken) => (taken % 2 ? later.push([run.branch(), taken]) : check(run.branch(), taken));
    const first = run.take(START);
    branchOff(0);
    expect(bytesOf([first, ...finish(run, branchOff)])).toBe(bytesOf(expected));
    for (const [branch, taken] of later) check(branch, taken);
  });
  fc.assert(property, seeded(16));
});

it("a branch writes nothing to the original's sink", () => {
  const sink = vi.fn();
  const run = openRun(compile(factory, scenario), { sink });
  run.take(START);
  expect(finish(run.branch()).length).toBeGreaterThan(10);
  expect(sink).toHaveBeenCalledOnce();
});

it("makes no event until it is read, and then the same ones, once", () => {
  const expected = bytesOf(stepsOf({ factory, scenario }));
  const write = vi.spyOn(EventWriter.prototype, "write");
  const batches = whole(openRun(compile(factory, scenario))).filter(({ eventCount }) => eventCount > 0);
  expect(write).not.toHaveBeenCalled();
  for (const { events, eventCount } of batches.toReversed()) expect(events).toHaveLength(eventCount);
  expect(bytesOf(batches)).toBe(expected);
  expect(write).toHaveBeenCalledTimes(batches.length);
});
