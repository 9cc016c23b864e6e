import fc from "fast-check";
import { describe, expect, it } from "vitest";
import factory from "../../fixtures/bakery/factory.json";
import scenario from "../../fixtures/bakery/scenario.v2.json";
import { writeCheckpoint } from "../../src/kernel/checkpoint/checkpoint";
import { boardAfter } from "../../src/kernel/checkpoint/from-events/board-after";
import { applyPatches, patchBetween } from "../../src/kernel/checkpoint/patch";
import { LedgerSnapshot } from "../../src/kernel/snapshot";
import { readModel } from "../../src/model/model";
import { readInputs } from "../../src/run/emulate";
import { eventsOf, stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { optionsOf, viaText } from "./support";

const commitOf = ({ snapshot }) => LedgerSnapshot.commitOf(snapshot);

function openSteps(options) {
  try {
    return stepsOf(options).slice(0, -1);
  } catch (error) {
    if (!error.steps) throw error;
    return error.steps.slice(0, -1);
  }
}

/** Without what no event shows: the labels and refusals of submissions, and the count of steps at one instant. */
function shown({ state: { works, counters, unroutable, namedIds, sources, refusals: _, ...rest } }) {
  const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  return viaText({
    ...rest,
    works: works.map((work) => ({ ...work, parentLabel: undefined })),
    namedIds: inAnyOrder(namedIds),
    sources: inAnyOrder(sources),
    counters: { ...counters, stillSteps: 0 },
    unroutable: unroutable.filter((row) => !row[5].includes('"accepted"')),
  });
}

function expectBoardsFromEvents(options) {
  const { model } = readInputs(options);
  const steps = openSteps(options);
  const quiet = steps.filter((step, n) => step.virtualElapsedMs < steps[n + 1]?.virtualElapsedMs);
  const events = eventsOf(steps);
  const first = quiet[0];
  for (const step of quiet.filter((_, n) => n % Math.ceil(quiet.length / 8) === 0 || n === quiet.length - 1)) {
    const atMs = step.virtualElapsedMs;
    const expected = shown(step.checkpoint());
    expect(shown(writeCheckpoint(model, boardAfter(model, events, { atMs })))).toEqual(expected);
    const from = commitOf(first).state();
    const later = boardAfter(model, events.slice(from.counters.events), { from, atMs });
    expect(shown(writeCheckpoint(model, later))).toEqual(expected);
  }
}

describe("a board read out of events", () => {
  it("is the kernel's own, in the sample run", () => expectBoardsFromEvents({ factory, scenario }));

  it("is the kernel's own, where a schedule without inputs emits Work", () => {
    const spawning = {
      selector: { workstation: "stocktake" },
      outcomes: [{ spawn: { works: [{ name: "x-{n}", workTypeName: "chore" }] } }],
    };
    expectBoardsFromEvents({ factory, scenario: { ...scenario, rules: scenario.rules.with(-1, spawning) } });
  });

  it("is the kernel's own, in random runs", () => {
    fc.assert(
      fc.property(randomRun, (run) => expectBoardsFromEvents(optionsOf(run))),
      seeded(25),
    );
  });

  it("is refused if they name Work that is not there", () => {
    const events = eventsOf(stepsOf({ factory, scenario })).filter(({ type }) => type !== "WORK_REQUEST");
    expect(() => boardAfter(readModel(factory, scenario).model, events, { atMs: 1 })).toThrow(/name waiting Work/);
  });
});

describe("patches", () => {
  function expectPatchesToAddUp(options, stride) {
    const steps = openSteps(options).filter((_, n) => n % stride === 0);
    if (steps.length === 0) return;
    const patches = steps.slice(1).map((step, n) => viaText(patchBetween(commitOf(steps[n]), commitOf(step))));
    for (const count of [patches.length >> 1, patches.length]) {
      const state = applyPatches(steps[0].checkpoint().state, patches.slice(0, count));
      expect(state).toEqual(steps[count].checkpoint().state);
    }
  }

  it.each([1, 7])("lead from one checkpoint to a later one, %i steps apart", (stride) => {
    expectPatchesToAddUp({ factory, scenario }, stride);
    fc.assert(
      fc.property(randomRun, (run) => expectPatchesToAddUp(optionsOf(run), stride)),
      seeded(20),
    );
  });
});
