import { known, type Mutable, newList } from "../common";
import {
  type DispatchOutcome,
  EVENT_SCHEMA_VERSION,
  type FactoryEvent,
  type FactoryEventContext,
  type FactoryEventPayloads,
  type FactoryEventRelation,
  type FactoryEventType,
  type FactoryEventWork,
} from "../events";
import { type Model, type Station, timeText, type Verdict } from "../model";
import type { Dispatch, Head, Token } from "./ledger/rows";

type Payload<Type extends FactoryEventType> = FactoryEventPayloads[Type];

const { freeze } = Object;
const NONE: readonly never[] = freeze([]);
const DECISIONS = freeze(["APPROVE", "REJECT"] as const);
const OUTCOMES: Readonly<Record<Verdict["result"], DispatchOutcome>> = {
  accepted: "ACCEPTED",
  continued: "CONTINUE",
  rejected: "REJECTED",
  failed: "FAILED",
};

function inputOf({ work }: Token): { workId: string } {
  return freeze({ workId: work.workId });
}

/** What a dispatch used. */
export interface Usage {
  readonly cost: number | undefined;
  readonly tokens: { readonly input: number; readonly output: number } | undefined;
}

/** The Work that a dispatch put into places, and the waiting Work that it cleaned up. */
export interface Routed {
  readonly outputs: readonly Token[];
  readonly removed: readonly Token[];
}

function failureDetailOf({ failure, error }: Verdict): Payload<"DISPATCH_RESPONSE">["failureDetail"] {
  return freeze({ reason: failure?.type ?? "unknown", message: error?.trim() || "the dispatch failed" });
}

function hostedUsage({ cost, tokens }: Usage): Payload<"DISPATCH_RESPONSE">["usage"] {
  return freeze({
    ...(tokens && {
      inputTokens: tokens.input,
      outputTokens: tokens.output,
      totalTokens: tokens.input + tokens.output,
    }),
    ...(cost !== undefined && { costUsd: cost }),
  });
}

/** Builds the events of the batch in hand. Each is frozen as it is made, which costs less than a walk afterwards. */
export class EventWriter {
  #batch: FactoryEvent[] = newList();
  #timeMs = -1;
  #time = "";
  /** By place and by station: the parts that never vary. */
  readonly #states: readonly NonNullable<FactoryEventWork["state"]>[];
  readonly #resources: readonly Payload<"DISPATCH_REQUEST">["resources"][];

  constructor(
    private readonly model: Model,
    private readonly head: Head,
  ) {
    this.#states = model.net.places.map(({ state, type }) => freeze({ name: state, type }));
    this.#resources = model.net.stations.map(({ listedClaims }) =>
      listedClaims.length > 0
        ? freeze(listedClaims.map(({ pool }) => freeze({ name: pool.name, capacity: pool.capacity })))
        : undefined,
    );
  }

  /** Ends the batch. One with events uses up a tick. */
  take(): readonly FactoryEvent[] {
    if (this.#batch.length === 0) return NONE;
    const batch = this.#batch;
    this.#batch = newList();
    this.head.ticks += 1;
    return freeze(batch);
  }

  started(): void {
    const { echo: factory, net } = this.model;
    const startedAt = timeText(this.model.script, 0);
    this.#add("RUN_REQUEST", this.#context(), { recordedAt: startedAt, factory });
    this.#add("INITIAL_STRUCTURE_REQUEST", this.#context(), { factory });
    this.#add("SESSION_STARTED", this.#context(), { factoryId: net.factory.id ?? net.factory.name, startedAt });
  }

  completed(): void {
    const context = this.#context();
    this.#add("SESSION_COMPLETED", context, {
      finalStatus: "TERMINATED",
      completedAt: context.eventTime,
      durationMillis: this.head.nowMs,
    });
  }

  work({ work, place, requestId, payload, content }: Token): FactoryEventWork {
    const view: Mutable<FactoryEventWork> = {
      name: work.name,
      workId: work.workId,
      requestId,
      workTypeName: known(this.model.net.places[place]).workType.name,
      state: this.#states[place],
      currentChainingTraceId: work.traceId,
      traceId: work.traceId,
    };
    if (payload !== undefined) view.payload = payload;
    if (content !== undefined) view.content = content;
    if (work.tags !== undefined) view.tags = work.tags;
    return freeze(view);
  }

  workRequested(requestId: string, source: string, works: FactoryEventWork[], relations: FactoryEventRelation[]): void {
    const context = this.#about(
      requestId,
      works.map(({ traceId = "" }) => traceId),
      works.map(({ workId }) => workId),
    );
    const payload: Payload<"WORK_REQUEST"> = { type: "FACTORY_REQUEST_BATCH", source, works: freeze(works) };
    if (relations.length > 0) payload.relations = freeze(relations);
    this.#add("WORK_REQUEST", context, payload);
  }

  related(source: Token, target: Token, relation: FactoryEventRelation): void {
    const context = this.#about(
      source.requestId,
      [source.work.traceId, target.work.traceId],
      [source.work.workId, target.work.workId],
    );
    this.#add("RELATIONSHIP_CHANGE_REQUEST", context, { relation });
  }

  dispatched({ number, inputs: tokens }: Pick<Dispatch, "number" | "inputs">, station: Station): void {
    const transitionId = station.name;
    const inputs = freeze(tokens.map(inputOf));
    const resources = this.#resources[station.index];
    const payload = resources ? { transitionId, inputs, resources } : { transitionId, inputs };
    this.#add("DISPATCH_REQUEST", this.#ofDispatch(tokens, number), payload);
    if (station.kind !== "approval") return;
    this.#add("HUMAN_APPROVAL_REQUESTED", this.#ofDispatch(tokens, number), {
      approvalId: this.model.ids.of("approval", number),
      workstationId: station.name,
      decisions: DECISIONS,
      status: "PENDING",
    });
  }

  responded(
    { number, inputs, startedMs }: Dispatch,
    station: Station,
    verdict: Verdict,
    usage: Usage,
    routed: Routed,
  ): void {
    // Not a literal: once one large batch has outlived the young heap, V8 would make every later one in the old heap.
    const payload = {} as Payload<"DISPATCH_RESPONSE">;
    payload.completionId = this.model.ids.series.completion.of(number);
    payload.transitionId = station.name;
    payload.outcome = OUTCOMES[verdict.result];
    payload.durationMillis = this.head.nowMs - startedMs;
    if (verdict.output !== undefined) payload.output = verdict.output;
    if (verdict.feedback !== undefined) payload.feedback = verdict.feedback;
    if (verdict.error !== undefined) payload.error = verdict.error;
    if (verdict.label !== undefined) payload.selectedClassificationLabel = verdict.label;
    if (verdict.failure !== undefined) payload.providerFailure = verdict.failure;
    if (usage.cost !== undefined) payload.metrics = freeze({ cost: usage.cost });
    if (this.model.net.ruleSet.writesHostedEvents) {
      if (verdict.result === "failed") payload.failureDetail = failureDetailOf(verdict);
      if (usage.cost !== undefined || usage.tokens) payload.usage = hostedUsage(usage);
    }
    this.#addResponse(this.#ofDispatch(inputs, number), payload, station, routed);
  }

  logicallyMoved(inputs: readonly Token[], station: Station, routed: Routed): void {
    const number = this.model.net.ruleSet.writesHostedEvents ? this.head.dispatches++ : undefined;
    if (number !== undefined) this.dispatched({ number, inputs }, station);
    const context = number === undefined ? this.#ofMove(inputs) : this.#ofDispatch(inputs, number);
    this.#addResponse(context, { transitionId: station.name, outcome: "ACCEPTED", durationMillis: 0 }, station, routed);
  }

  stateChanged(
    from: Token,
    to: Token,
    cause: Pick<Payload<"WORK_STATE_CHANGE">, "source" | "triggerWorkId" | "reason">,
  ): void {
    const { workId, traceIds, workIds } = from.work;
    const before = known(this.model.net.places[from.place]);
    const after = known(this.model.net.places[to.place]);
    this.#add("WORK_STATE_CHANGE", this.#about(from.requestId, traceIds, workIds), {
      workId,
      workTypeName: before.workType.name,
      fromState: before.state,
      toState: after.state,
      fromPlaceId: before.id,
      toPlaceId: after.id,
      ...cause,
    });
  }

  #addResponse(
    context: FactoryEventContext,
    payload: Payload<"DISPATCH_RESPONSE">,
    station: Station,
    { outputs, removed }: Routed,
  ): void {
    const resources = this.#resources[station.index];
    if (resources && this.model.net.ruleSet.writesHostedEvents) payload.outputResources = resources;
    if (removed.length > 0)
      payload.metadata = freeze({ removedWorkIds: JSON.stringify(removed.map(({ work }) => work.workId)) });
    if (outputs.length > 0) payload.outputWork = freeze(outputs.map(this.work, this));
    this.#add("DISPATCH_RESPONSE", context, payload);
  }

  #add<Type extends FactoryEventType>(type: Type, context: FactoryEventContext, payload: Payload<Type>): void {
    const id = this.model.ids.series.event.of(this.head.events++);
    const event = { schemaVersion: EVENT_SCHEMA_VERSION, id, type, context: freeze(context), payload: freeze(payload) };
    this.#batch.push(freeze(event) as FactoryEvent);
  }

  #eventTime(): string {
    const { nowMs } = this.head;
    if (nowMs !== this.#timeMs) {
      this.#timeMs = nowMs;
      this.#time = timeText(this.model.script, nowMs);
    }
    return this.#time;
  }

  #context(): Mutable<FactoryEventContext> {
    const { events, ticks } = this.head;
    return {
      sequence: events,
      tick: ticks,
      eventTime: this.#eventTime(),
      sessionId: this.model.ids.sessionId,
      sessionSequence: events,
      orchestratorKind: "PETRI",
      source: "emulator",
    };
  }

  #about(requestId: string, traceIds: readonly string[], workIds: readonly string[]): Mutable<FactoryEventContext> {
    const context = this.#context();
    context.requestId = requestId;
    context.traceIds = freeze(traceIds);
    context.workIds = freeze(workIds);
    return context;
  }

  #ofMove(inputs: readonly Token[]): FactoryEventContext {
    const { dispatchId: _, ...context } = this.#ofDispatch(inputs, 0);
    return context;
  }

  /** Nearly every event has this context, so it is one literal: an object that gains fields costs twice as much. */
  #ofDispatch(inputs: readonly Token[], number: number): FactoryEventContext {
    const { events, ticks } = this.head;
    const { requestId, work } = inputs[0] as Token;
    const isAlone = inputs.length === 1;
    const traceIds = isAlone ? work.traceIds : freeze(inputs.map((input) => input.work.traceId));
    const previousChainingTraceIds = isAlone ? NONE : freeze(traceIds.slice(1));
    return {
      sequence: events,
      tick: ticks,
      eventTime: this.#eventTime(),
      sessionId: this.model.ids.sessionId,
      sessionSequence: events,
      orchestratorKind: "PETRI",
      source: "emulator",
      requestId,
      traceIds,
      workIds: isAlone ? work.workIds : freeze(inputs.map((input) => input.work.workId)),
      currentChainingTraceId: work.traceId,
      previousChainingTraceIds,
      dispatchId: this.model.ids.series.dispatch.of(number),
    };
  }
}
