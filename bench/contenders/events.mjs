// The events of `pipeline`, with the same fields and ids of the same length as ours, for the floor and the peers.
import { PIPELINE } from "../workloads.mjs";

const SCHEMA_VERSION = "agent-factory.event.v1";
const SESSION_ID = "emulator-session-0123456789abcdef";
const START_MS = Date.parse("2030-01-07T00:00:00.000Z");
const RESOURCES = [{ name: "machine", capacity: PIPELINE.poolSize }];
const NEW = { name: "new", type: "INITIAL" };
const STATES = PIPELINE.stages.map(({ to }) => ({ name: to, type: to === "complete" ? "TERMINAL" : "PROCESSING" }));
const NONE = [];

export class Events {
  sequence = 0;
  tick = 0;
  dispatches = 0;
  nowMs = 0;
  eventTime = new Date(START_MS).toISOString();

  constructor(take) {
    this.take = take;
  }

  at(nowMs) {
    if (nowMs === this.nowMs) return;
    this.nowMs = nowMs;
    this.tick += 3;
    this.eventTime = new Date(START_MS + nowMs).toISOString();
  }

  /** Gives the Work, each a small record. */
  start({ factory, scenario }) {
    const { eventTime } = this;
    this.#plain("RUN_REQUEST", { recordedAt: eventTime, factory });
    this.#plain("INITIAL_STRUCTURE_REQUEST", { factory });
    this.#plain("SESSION_STARTED", { factoryId: factory.name, startedAt: eventTime });
    let slot = 0;
    return scenario.initialSubmissions.flatMap((batch, index) => {
      const requestId = `request-01234567-${index}`;
      const works = batch.works.map(({ name }) => ({
        name,
        workId: `work-01234567-${slot}`,
        traceId: `trace-01234567-${slot++}`,
        requestId,
        dispatch: 0,
      }));
      const about = {
        requestId,
        traceIds: works.map(({ traceId }) => traceId),
        workIds: works.map(({ workId }) => workId),
      };
      this.#plain(
        "WORK_REQUEST",
        { type: "FACTORY_REQUEST_BATCH", source: "emulator", works: works.map((work) => view(work, NEW)) },
        about,
      );
      return works;
    });
  }

  request(work, stage) {
    const { name, isPooled } = PIPELINE.stages[stage];
    const inputs = [{ workId: work.workId }];
    work.dispatch = this.dispatches++;
    this.#ofDispatch(
      "DISPATCH_REQUEST",
      work,
      isPooled ? { transitionId: name, inputs, resources: RESOURCES } : { transitionId: name, inputs },
    );
  }

  response(work, stage) {
    const { name, durationMs } = PIPELINE.stages[stage];
    this.#ofDispatch("DISPATCH_RESPONSE", work, {
      completionId: `completion-01234567-${work.dispatch}`,
      transitionId: name,
      outcome: "ACCEPTED",
      durationMillis: durationMs,
      outputWork: [view(work, STATES[stage])],
    });
  }

  end() {
    this.#plain("SESSION_COMPLETED", {
      finalStatus: "TERMINATED",
      completedAt: this.eventTime,
      durationMillis: this.nowMs,
    });
  }

  #ofDispatch(type, { requestId, traceId, workId, dispatch }, payload) {
    const sequence = this.sequence++;
    const context = {
      sequence,
      tick: this.tick,
      eventTime: this.eventTime,
      sessionId: SESSION_ID,
      sessionSequence: sequence,
      orchestratorKind: "PETRI",
      source: "emulator",
      requestId,
      traceIds: [traceId],
      workIds: [workId],
      currentChainingTraceId: traceId,
      previousChainingTraceIds: NONE,
      dispatchId: `dispatch-01234567-${dispatch}`,
    };
    this.take({ schemaVersion: SCHEMA_VERSION, id: `event-01234567-${sequence}`, type, context, payload });
  }

  #plain(type, payload, about) {
    const sequence = this.sequence++;
    const { tick, eventTime } = this;
    const context = {
      sequence,
      tick,
      eventTime,
      sessionId: SESSION_ID,
      sessionSequence: sequence,
      orchestratorKind: "PETRI",
      source: "emulator",
      ...about,
    };
    this.take({ schemaVersion: SCHEMA_VERSION, id: `event-01234567-${sequence}`, type, context, payload });
  }
}

function view({ name, workId, requestId, traceId }, state) {
  return { name, workId, requestId, workTypeName: "coat", state, currentChainingTraceId: traceId, traceId };
}
