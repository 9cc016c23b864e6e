import fc from "fast-check";
import { describe, expect, it } from "vitest";
import checkpoint from "../../fixtures/bakery/checkpoint.v1.json";
import factory from "../../fixtures/bakery/factory.json";
import scenario from "../../fixtures/bakery/scenario.v2.json";
import { createFactoryEmulatorSession } from "../../src";
import { stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { edited, refusalsOf, viaText } from "./support";

const told = (refusals) => refusals.map(({ code, path, message }) => `${code} ${path.join(".")}: ${message}`);
const refusalOf = (from, inputs = {}) => told(refusalsOf({ factory, scenario, from, ...inputs })).join("\n");

describe("a checkpoint is refused", () => {
  const loop = { ...checkpoint };
  loop.state = loop;

  it.each([
    ["null", null],
    ["its own text", JSON.stringify(checkpoint)],
    ["a list", [checkpoint]],
    ["a scenario", scenario],
    ["a value that holds itself", loop],
    ["a version that never was", { ...checkpoint, schemaVersion: "factory-emulator-checkpoint/v0" }],
    ["a mangled version", { ...checkpoint, schemaVersion: "factory-emulator-checkpoint/vv1" }],
  ])("if it is %s", (_, from) => {
    expect(refusalOf(from)).toMatch(/^invalid_checkpoint from: This is not a checkpoint/);
  });

  it.each(["v2", "v10"])("if it is of %s, whatever else it holds", (version) => {
    expect(refusalOf({ schemaVersion: `factory-emulator-checkpoint/${version}` })).toMatch(
      /^unsupported_checkpoint_version from.schemaVersion: .* newer .* Upgrade/,
    );
  });

  it.each(Object.keys(checkpoint).filter((key) => key !== "schemaVersion"))("if it lost its %s", (key) => {
    expect(refusalOf({ ...checkpoint, [key]: undefined })).toMatch(/^damaged_checkpoint from.checksum/);
  });

  it("if any one digit changed", () => {
    const text = JSON.stringify({ ...checkpoint, schemaVersion: undefined });
    const digits = [...text.matchAll(/[1-8]/g)].filter((_, index) => index % 9 === 0);
    expect(digits.length).toBeGreaterThan(100);
    for (const { 0: digit, index } of digits) {
      const damaged = JSON.parse(text.slice(0, index) + (Number(digit) + 1) + text.slice(index + 1));
      expect(refusalOf({ ...damaged, schemaVersion: checkpoint.schemaVersion })).toMatch(/^damaged_checkpoint/);
    }
  });

  it("for other inputs, naming each that differs", () => {
    const others = { factory: { ...factory, resources: [{ name: "ovens", capacity: 9 }] } };
    expect(refusalOf(checkpoint, others)).toMatch(/^checkpoint_mismatch from.factoryHash: .* another Factory.$/);
    others.scenario = { ...scenario, seed: "spelt" };
    expect(refusalOf(checkpoint, others)).toMatch(/another Factory.\n.*scenarioHash: .* another scenario.$/);
  });

  it("by a session too, before anything is written", () => {
    const from = { ...checkpoint, virtualElapsedMs: 0 };
    expect(() =>
      createFactoryEmulatorSession({ factory, scenario, sink: { write: expect.unreachable }, from }),
    ).toThrow(expect.objectContaining({ diagnostics: [expect.objectContaining({ code: "damaged_checkpoint" })] }));
  });
});

it("a checkpoint opens with its keys, and its inputs' keys, in any order", () => {
  const reversed = (value) =>
    JSON.parse(JSON.stringify(value), (_, item) =>
      item?.constructor === Object ? Object.fromEntries(Object.entries(item).reverse()) : item,
    );
  expect(refusalOf(reversed(checkpoint), { factory: reversed(factory), scenario: reversed(scenario) })).toBe("");
});

describe("a checkpoint that was edited, with a checksum to match,", () => {
  it.each([
    ["virtualElapsedMs: Must be at least 0", (body) => Object.assign(body, { virtualElapsedMs: -1 })],
    ["state: Expected an object", (body) => Object.assign(body, { state: [] })],
    ["state.extra: Unknown field", ({ state }) => Object.assign(state, { extra: 1 })],
    ["state.counters.slots: Must be at most", ({ state }) => Object.assign(state.counters, { slots: 1e12 })],
    ["state: Must have counters that agree", ({ state }) => state.counters.completedDispatches++],
    ["state.works.0.place: Must be a place's index", ({ state }) => Object.assign(state.works[0], { place: 99 })],
    ["state.works.0.queuedMs: Must be a time that", ({ state }) => Object.assign(state.works[0], { queuedMs: 9e9 })],
    ["state.works.0: Must have the id of its slot", ({ state }) => Object.assign(state.works[0], { workId: "mine" })],
    ["state.works.1.slot: Must not repeat", ({ state }) => state.works.unshift(state.works[0])],
    ["state.dispatches.0.inputs.0: Must be the slot of a Work", ({ state }) => state.works.splice(3, 1)],
    ["state.dispatches.1.dueMs: Must be a time to", ({ state }) => Object.assign(state.dispatches[1], { dueMs: 5 })],
    ["state.dispatches.1: Must hold the inputs", ({ state }) => Object.assign(state.dispatches[1], { station: 0 })],
    ["state.dispatches.1: Must have a rule and", ({ state }) => Object.assign(state.dispatches[1], { outcome: 7 })],
    ["state.sources.1: Must be an arrival or", ({ state }) => Object.assign(state.sources[1], { index: 5 })],
    [": Must not hold Work that should have failed", ({ state }) => Object.assign(state.works[0], { place: 4 })],
  ])("is refused at %s", (expected, edit) => {
    const [path, wanted] = expected.split(": ");
    expect(refusalOf(edited(checkpoint, edit))).toContain(
      `damaged_checkpoint ${path ? `from.${path}` : "from"}: The checkpoint is damaged. ${wanted}`,
    );
  });

  const STRANGERS = [undefined, null, -1, 0, 1, 2, 3, 0.5, 1e6, 1e14, 1e300, "", "constructor", true, [], [[]], {}];

  /** Every `[holder, key]` under `value`. */
  const spotsIn = (value) =>
    typeof value === "object" && value !== null
      ? Object.keys(value).flatMap((key) => [[value, key], ...spotsIn(value[key])])
      : [];

  function mangle(body, [where, how, what]) {
    const spots = [[body, "virtualElapsedMs"], ...spotsIn(body.state)];
    const [holder, key] = spots[where % spots.length];
    const old = holder[key];
    const kin = spots.filter(([, other]) => other === key).map(([other]) => other[key]);
    if (how % 4 === 0) holder[key] = structuredClone(STRANGERS[what % STRANGERS.length]);
    else if (how % 4 === 1) holder[key] = viaText(kin[what % kin.length] ?? null);
    else if (typeof old === "number") holder[key] += (what % 7) - 3;
    else if (Array.isArray(holder)) holder.splice(key, 1, ...(what % 2 ? [old, structuredClone(old)] : []));
    else holder[key] = old === false ? true : undefined;
  }

  /** True if it ran. Any error but a refusal or a limit fails the test. */
  function isRunOrRefused(inputs, from) {
    const refusals = refusalsOf({ ...inputs, from });
    for (const { code } of refusals) expect(code).toBe("damaged_checkpoint");
    if (refusals.length > 0) return false;
    try {
      const steps = stepsOf({ ...inputs, from, limits: { maxEvents: 1500 } });
      for (const { snapshot, checkpoint } of [...steps.slice(0, 1), ...steps.slice(-1)]) {
        JSON.stringify([snapshot, snapshot.works(), snapshot.dispatches(), snapshot.blocked(), checkpoint()]);
      }
    } catch (error) {
      if (error.code !== "execution_paused") throw error;
    }
    return true;
  }

  const number = fc.noBias(fc.nat());
  const edits = fc.array(fc.tuple(number, number, number), { minLength: 1, maxLength: 2 });
  const mangled = (original, some) =>
    edited(original, (body) => {
      for (const edit of some) mangle(body, edit);
    });

  it("is refused or runs to its end, whatever the edit", () => {
    const verdicts = new Set();
    const property = fc.property(edits, (some) => {
      verdicts.add(isRunOrRefused({ factory, scenario }, mangled(checkpoint, some)));
    });
    fc.assert(property, seeded(200));
    expect(verdicts).toEqual(new Set([true, false]));
  });

  it("is refused or runs to its end, whatever the Factory", () => {
    const property = fc.property(randomRun, number, fc.array(edits, { minLength: 8 }), (run, cut, tries) => {
      const inputs = { factory: run.factory, scenario: run.scenario };
      const steps = stepsOf({ ...inputs, limits: { maxEvents: 1e5 } });
      const original = steps[cut % steps.length].checkpoint();
      for (const some of tries) isRunOrRefused(inputs, mangled(original, some));
    });
    fc.assert(property, seeded(20));
  });
});
