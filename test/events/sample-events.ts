import type { FactoryEvent } from "../../src/events/event";

export const TIME = "2030-01-02T03:04:05.000Z";

/** Loosely typed, since many tests need an event that is wrong. */
export function sampleEvent(sequence: number, fields: object = {}, context: object = {}): FactoryEvent {
  return {
    schemaVersion: "agent-factory.event.v1",
    id: `event-${sequence}`,
    type: "SESSION_STARTED",
    context: { sequence, tick: 0, eventTime: TIME, sessionId: "session", ...context },
    payload: { startedAt: TIME },
    ...fields,
  };
}
