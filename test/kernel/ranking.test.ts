// The kernel never enumerates bindings. This oracle does nothing else, and every pass must agree with it.
import fc from "fast-check";
import { expect, it } from "vitest";
import { createFactoryEmulatorSession } from "../../src";
import { factoryOf, place } from "../support/build";
import { seeded } from "../support/random-run";

const NAMES = ["a", "b", "c"];
const places = fc.constantFrom("x:new", "x:mid", "y:new", "y:mid");
const stations = fc.record({
  inputs: fc.array(
    fc.record({ id: places, guard: fc.constantFrom(undefined, undefined, "SAME_NAME", "SAME_TRACE_ID") }),
    { minLength: 1, maxLength: 3 },
  ),
  to: fc.constantFrom("new", "mid", "mid", "complete"),
  claims: fc.boolean(),
  needsVisit: fc.nat(5).map((roll) => roll === 5),
  onlyFor: fc.constantFrom(undefined, undefined, ...NAMES),
  uses: fc.constantFrom(1, 2, 9),
  durationMs: fc.constantFrom(10, 20, 30),
});
const batches = fc.array(fc.array(places, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 4 });

function build(drawn, drawnBatches) {
  const definitions = drawn.map(({ inputs, to, claims, needsVisit }, index) => [
    `s${(index * 2) % 5}`,
    {
      inputs: inputs.map(({ id, guard }, slot) =>
        place(id, slot > 0 && guard && { type: guard, matchInput: inputs[0].id[0] }),
      ),
      outputs: inputs.map(({ id }) => `${id[0]}:${to}`),
      resources: claims ? [{ name: "pool", capacity: 1 }] : [],
      guards: needsVisit ? [{ type: "VISIT_COUNT", workstation: "s0", maxVisits: 1 }] : [],
    },
  ]);
  const factory = factoryOf(["x", "y"], Object.fromEntries(definitions), {
    resources: [{ name: "pool", capacity: 2 }],
  });
  const rules = drawn.map(({ onlyFor, uses, durationMs }, index) => ({
    id: definitions[index][0],
    selector: { workstation: definitions[index][0], ...(onlyFor && { input: { name: onlyFor } }) },
    outcomes: Array.from({ length: uses }, () => ({ durationMs })),
    exhaustion: "fail",
  }));
  const initialSubmissions = drawnBatches.map((ids) => ({
    type: "FACTORY_REQUEST_BATCH",
    works: ids.map((id, index) => ({ name: NAMES[index], workTypeName: id[0], state: id.slice(2) })),
  }));
  return {
    factory,
    scenario: {
      schemaVersion: "factory-emulator-scenario/v2",
      rules,
      unmatched: { behavior: "error" },
      initialSubmissions,
    },
  };
}

function bindingsOf({ inputs }, waiting) {
  return inputs.reduce(
    (partials, { workType, state }) =>
      partials.flatMap((partial) =>
        waiting
          .filter((work) => work.workType === workType && work.state === state && !partial.includes(work))
          .map((work) => [...partial, work]),
      ),
    [[]],
  );
}

function guardsHold({ inputs, guards }, binding) {
  const field = { SAME_NAME: "name", SAME_TRACE_ID: "traceId" };
  const peersMatch = inputs.every(
    ({ guards: [guard] = [] }, slot) => !guard || binding[slot][field[guard.type]] === binding[0][field[guard.type]],
  );
  return peersMatch && (guards.length === 0 || binding[0].visits.s0 >= 1);
}

function expectedPass({ factory, scenario }, { works, ruleCursors }) {
  const waiting = works.filter(({ phase }) => phase === "ready" || phase === "waiting");
  const candidates = factory.workstations.flatMap((station) =>
    bindingsOf(station, waiting)
      .filter((binding) => guardsHold(station, binding))
      .map((binding) => ({
        station,
        binding,
        rank: [
          -binding.filter(({ state }) => state === "mid").length,
          Math.min(...binding.map(({ lastDispatchElapsedMs = 1e9 }) => lastDispatchElapsedMs)),
          Math.min(...binding.map(({ queuedElapsedMs }) => queuedElapsedMs)),
          Number(station.name.slice(1)),
          ...binding.map((work) => works.indexOf(work)),
        ],
      })),
  );
  candidates.sort((a, b) => a.rank.map((key, index) => key - b.rank[index]).find(Boolean) ?? 0);
  let free = 2 - works.filter(({ phase, dispatch }) => phase === "active" && dispatch?.resources.length).length;
  const taken = new Set();
  return candidates.flatMap(({ station, binding }) => {
    const { selector, outcomes } = scenario.rules.find(({ id }) => id === station.name);
    const key = `${station.name}:${JSON.stringify([...new Set(binding.map(({ rootWorkId }) => rootWorkId))].sort())}`;
    const hasOutcome =
      (!selector.input || binding.some(({ name }) => name === selector.input.name)) &&
      (ruleCursors[key] ?? 0) < outcomes.length;
    if (!hasOutcome || station.resources.length > free || binding.some((work) => taken.has(work))) return [];
    free -= station.resources.length;
    for (const work of binding) taken.add(work);
    return [[station.name, ...binding.map(({ workId }) => workId)]];
  });
}

it("every pass starts what ranking all bindings would start", async () => {
  let joins = 0;
  const property = fc.asyncProperty(
    fc.array(stations, { minLength: 1, maxLength: 4 }),
    batches,
    async (drawn, drawnBatches) => {
      const inputs = build(drawn, drawnBatches);
      const session = createFactoryEmulatorSession({ ...inputs, sink: { write: async () => {} } });
      await session.start();
      for (let step = 0; step < 30; step++) {
        const expected = expectedPass(inputs, session.state());
        const [events = []] = (await session.advanceToNext()).batches;
        const started = events
          .filter(({ type }) => type === "DISPATCH_REQUEST")
          .map(({ payload, context }) => [payload.transitionId, ...context.workIds]);
        expect(started).toEqual(expected);
        joins += started.filter(({ length }) => length > 2).length;
        if (events.length === 0) break;
      }
    },
  );
  await fc.assert(property, seeded(300));
  expect(joins).toBeGreaterThan(200);
});
