import { describe, expect, it } from "vitest";
import basic from "../../fixtures/references/basic-execution.json";
import repeaters from "../../fixtures/references/repeaters.json";
import { at } from "../../src/common/collections";
import {
  compareFactoryEmulatorRuntimeReference as compare,
  loadFactoryEmulatorRuntimeReferences as load,
} from "../../src/upstream";
import { SURFACES } from "../../src/upstream/references/reference";

const withTicks = (ticks: typeof basic.ticks) => ({
  ...basic,
  ticks,
  orderedEventKinds: ticks.flatMap(({ eventKinds }) => eventKinds),
});

describe("the bundled references", () => {
  it("come under upstream's ids, in its order", () => {
    expect(load().map(({ id }) => id)).toEqual([
      "basic-execution",
      "repeaters",
      "routing",
      "logical-moves",
      "multi-input-output",
      "propagation",
      "parallel-dispatch",
      "simultaneous-completion",
      "resource-contention",
      "depends-on-release",
      "depends-on-terminal-failure",
    ]);
  });

  it("are fresh copies each time", () => {
    at(load(), 0).factory.name = "spoiled";
    expect(at(load(), 0).factory.name).toBe("pottery");
  });

  it.each(load())("$id matches a run", async (reference) => {
    expect(await compare(reference)).toEqual({ matches: true });
  });
});

describe("compareFactoryEmulatorRuntimeReference", () => {
  it.each(SURFACES)("reports %s ahead of later surfaces and later ticks", async (surface) => {
    const ticks = structuredClone(basic.ticks);
    for (const later of SURFACES.slice(SURFACES.indexOf(surface))) at(ticks, 2).semantics[later] = ["wrong"];
    at(ticks, 3).eventKinds = [];
    const actual = at(basic.ticks, 2).semantics[surface];
    expect(await compare(withTicks(ticks))).toEqual({
      matches: false,
      divergence: { fixture: "basic-execution", logicalTick: 2, surface, expected: ["wrong"], actual },
    });
  });

  it("reports a tick that the reference lacks", async () => {
    expect(await compare(withTicks(basic.ticks.slice(0, 3)))).toMatchObject({
      divergence: { logicalTick: 3, surface: "eventKinds", expected: undefined, actual: ["DISPATCH_RESPONSE"] },
    });
  });

  it("reports a tick that the run lacks", async () => {
    const surplus = { ...at(basic.ticks, 3), logicalTick: 4 };
    expect(await compare(withTicks([...basic.ticks, surplus]))).toMatchObject({
      divergence: { logicalTick: 4, surface: "eventKinds", expected: ["DISPATCH_RESPONSE"], actual: undefined },
    });
  });

  it("gives the issues of an invalid reference", async () => {
    expect(await compare({ ...basic, id: "" })).toEqual({
      matches: false,
      validationIssues: [expect.objectContaining({ code: "missing_required_data", path: ["id"] })],
    });
  });

  it("reads a Factory in a legacy spelling", async () => {
    const { workTypes, ...rest } = basic.factory;
    expect(await compare({ ...basic, factory: { ...rest, work_types: workTypes } })).toEqual({ matches: true });
  });

  it("rejects when the session does", async () => {
    const outcomes = [{ result: "continued", durationMs: 600_000 }];
    const rules = [{ ...at(repeaters.scenario.rules, 0), outcomes, exhaustion: "repeat-last" }];
    const endless = { ...repeaters, scenario: { ...repeaters.scenario, rules } };
    await expect(compare(endless)).rejects.toMatchObject({ code: "execution_paused" });
  });
});
