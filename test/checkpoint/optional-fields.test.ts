// The sample has every field that version 1 has gained. It is a stored format: mend the code, not the file.
import { of } from "rxjs";
import { expect, it } from "vitest";
import sample from "../../fixtures/stored/checkpoint.v1.optional-fields.json";
import { sealed } from "../../src/kernel";
import { eventsOf, stepsOf } from "../support/build";

const { factory, scenario, checkpoint } = sample;

it("goes on paused and resized, with a carried outcome, a used quota and a Work's own timeout", () => {
  const commands$ = of(
    { type: "control", operation: "resume" },
    { type: "resize", pool: "plates", capacity: 2, expectedRevision: 2 },
  );
  const steps = stepsOf({ factory, scenario, from: checkpoint, commands$ });
  expect(steps.slice(0, 2).map(({ events, command }) => [events.length, command.refused])).toEqual([
    [2, undefined],
    [0, undefined],
  ]);
  const ends = eventsOf(steps)
    .filter(({ type }) => type === "DISPATCH_RESPONSE")
    .map(
      ({ context, payload }) =>
        `${context.eventTime.slice(11, 19)} ${payload.providerFailure?.type ?? payload.metrics.cost}`,
    );
  expect(ends).toEqual(["00:02:02 1", "00:02:02 throttled", "00:10:00 0.6", "01:01:00 timeout", "01:02:00 timeout"]);
});

it.each([
  ["capacities", (state) => state.capacities.push(["presses", 1])],
  ["quotas", (state) => state.quotas.push([1, 0, 0, false])],
  ["args", (state) => Object.assign(state.works[2].args, { patience: "soon" })],
  ["own", (state) => Object.assign(state.dispatches[0].own, { tokens: { input: "many" } })],
  ["status", (state) => Object.assign(state, { status: "ASLEEP" })],
])("is refused where its %s do not fit", (field, damage) => {
  const changed = structuredClone(checkpoint);
  damage(changed.state);
  expect(() => stepsOf({ factory, scenario, from: sealed(changed) })).toThrow(new RegExp(`${field}.*damaged`));
});
