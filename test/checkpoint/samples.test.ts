// The files in fixtures/bakery are released formats, and the digests are released runs: mend the code, not them.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import checkpoint from "../../fixtures/bakery/checkpoint.v1.json";
import factory from "../../fixtures/bakery/factory.json";
import v1 from "../../fixtures/bakery/scenario.v1.json";
import v2 from "../../fixtures/bakery/scenario.v2.json";
import { createFactoryEmulatorSession } from "../../src";
import { loadFactory, loadScenario } from "../../src/entries/node";
import { bytesOf, stepsOf, storyOf } from "../support/build";

const afterCheckpoint = readFileSync("fixtures/bakery/after-checkpoint.ndjson", "utf8").trimEnd().split("\n");
const linesOf = (steps) => bytesOf(steps).split("\n");
const digestOf = (steps) => createHash("sha256").update(bytesOf(steps)).digest("hex").slice(0, 32);

/** From this event on, a younger parent waits its turn, which in the release it did not. */
const FIRST_CHANGED = 95;

/** The events after the checkpoint that today's rules leave as they were, without the fields that responses have gained. */
function asReleased(lines) {
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ context }) => context.sequence >= checkpoint.state.counters.events && context.sequence < FIRST_CHANGED)
    .map(({ payload: { outputResources: _, failureDetail: _detail, usage: _usage, ...payload }, ...event }) => ({
      ...event,
      payload,
    }));
}

describe("the sample scenario", () => {
  it("v1 gives its pinned bytes", () => {
    const steps = stepsOf({ factory, scenario: v1 });
    expect(storyOf(steps)).toEqual([
      "1000 bake FAILED first",
      "3000 bake ACCEPTED first",
      "3500 taste ACCEPTED first",
      "4000 bake ACCEPTED second",
      "4500 taste ACCEPTED second",
    ]);
    expect(digestOf(steps)).toBe("9871c0c8083c4e217e77cf65c74a6707");
  });

  it("v2 gives its pinned bytes, with every kind of draw", () => {
    const steps = stepsOf({ factory, scenario: v2 });
    expect(asReleased(linesOf(steps))).toEqual(asReleased(afterCheckpoint));
    expect(digestOf(steps)).toBe("5c5d8b0f7e147d2aadb0b9ad254e0e5b");
  });

  it.each([
    ["v1", v1],
    ["v2", v2],
  ])("%s gives the same from its file", async (version, scenario) => {
    const loaded = await loadFactory("fixtures/bakery/factory.json");
    const steps = stepsOf({
      factory: loaded,
      scenario: await loadScenario(`fixtures/bakery/scenario.${version}.json`, loaded),
    });
    expect(linesOf(steps)).toEqual(linesOf(stepsOf({ factory, scenario })));
  });
});

describe("the sample checkpoint v1", () => {
  it("resumes in the stream", () => {
    const lines = linesOf(stepsOf({ factory, scenario: v2, from: checkpoint }));
    expect(asReleased(lines)).toEqual(asReleased(afterCheckpoint));
    expect(lines).toEqual(linesOf(stepsOf({ factory, scenario: v2 })).slice(checkpoint.state.counters.events));
  });

  it("resumes in a session", async () => {
    const batches = [];
    const sink = { write: async (events) => void batches.push({ events }) };
    const session = createFactoryEmulatorSession({ factory, scenario: v2, sink, from: checkpoint });
    await session.start();
    await session.advanceBy(55 * 60_000 - checkpoint.virtualElapsedMs);
    await session.close();
    expect(linesOf(batches)).toEqual(linesOf(stepsOf({ factory, scenario: v2, from: checkpoint })));
  });

  it("is what its step writes", () => {
    const step = stepsOf({ factory, scenario: v2 }).find(({ tick }) => tick === checkpoint.state.counters.ticks - 1);
    expect(step.checkpoint()).toStrictEqual(checkpoint);
  });
});
