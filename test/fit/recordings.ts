import { parseFactory } from "../../src";
import { eventsOf, stepsOf } from "../support/build";

/** As `run --record` would write it. */
export function recordingOf(options) {
  const steps = stepsOf(options);
  const scenario = { schemaVersion: "factory-emulator-scenario/v2", ...options.scenario };
  return {
    schemaVersion: "factory-recording/v1",
    id: "test",
    title: "Test",
    factory: parseFactory(options.factory),
    events: eventsOf(steps),
    emulator: { scenario, status: steps.at(-1).status, blocked: [], unroutable: [] },
  };
}

/** The same run as hosted's replay v1, with `edit` applied to a copy of each event; false drops it. */
export function hostedOf({ events }, edit: (event) => unknown = () => true) {
  const kept = structuredClone(events).filter((event) => edit(event) !== false);
  for (const [sequence, { context }] of kept.entries()) Object.assign(context, { sequence, source: "hosted" });
  return { schemaVersion: "agent-factory.replay.v1", recordedAt: kept[0].context.eventTime, events: kept };
}
