import { known, type Mutable } from "../common";
import { type Claim, type Model, timeText, type Verdict } from "../model";
import { closingEvents, movesIn, openingEvents } from "./attempts";
import type { Change, Relation, Usage } from "./changes";
import { factoryChangeEvents, lifecycleEvents } from "./control-events";
import {
  type DispatchOutcome,
  EVENT_SCHEMA_VERSION,
  type FactoryEvent,
  type FactoryEventContext,
  type FactoryEventPayloads,
  type FactoryEventRelation,
  type FactoryEventType,
  type FactoryEventWork,
  type TypedPayload,
} from "./event";
import { eventTimeWork, eventWork } from "./event-work";
import type { DispatchStart, Token } from "./work";

type Payload<Type extends FactoryEventType> = FactoryEventPayloads[Type];

/** Where in a run a batch stands. `sequence` is its first event's. */
interface BatchPosition {
  readonly nowMs: number;
  readonly tick: number;
  readonly sequence: number;
}

const { freeze } = Object;
const NONE: readonly never[] = freeze([]);
const DECISIONS = freeze(["APPROVE", "REJECT"] as const);
const BY_DISPATCH = { source: "dispatch" } as const;
export const OUTCOMES: Readonly<Record<Verdict["result"], DispatchOutcome>> = {
  accepted: "ACCEPTED",
  continued: "CONTINUE",
  rejected: "REJECTED",
  failed: "FAILED",
};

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

function eventRelation({ type, source, target: { work }, requiredState }: Relation): FactoryEventRelation {
  const relation = { type, sourceWorkName: source.work.name, targetWorkName: work.name, targetWorkId: work.workId };
  return freeze(requiredState === undefined ? relation : { ...relation, requiredState });
}

function resourcesIn(claims: readonly Claim[]): Payload<"DISPATCH_REQUEST">["resources"] {
  return freeze(claims.map(({ pool }) => freeze({ name: pool.name, capacity: pool.capacity })));
}

const workIdOf = ({ work }: Token): string => work.workId;
const traceIdOf = ({ work }: Token): string => work.traceId;
const inputOf = ({ work }: Token): { workId: string } => freeze({ workId: work.workId });

/** Writes changes as the hosted runtime's events. Each is frozen as it is made, which costs less than a walk afterwards. */
export class EventWriter {
  #events: FactoryEvent[] = [];
  #position: BatchPosition = { nowMs: -1, tick: 0, sequence: 0 };
  #time = "";
  /** By place and by station: the parts that never vary. */
  readonly #states: FactoryEventWork["state"][] = [];
  readonly #resources: Payload<"DISPATCH_REQUEST">["resources"][] = [];

  constructor(readonly model: Model) {}

  write(changes: readonly Change[], position: BatchPosition): readonly FactoryEvent[] {
    if (position.nowMs !== this.#position.nowMs) this.#time = timeText(this.model.script, position.nowMs);
    this.#position = position;
    const ends = this.model.script.writesAttempts ? changes.filter((change) => change.type === "ended") : undefined;
    let ended = 0;
    let closed = 0;
    for (const change of changes) {
      // An attempt closes before all that its dispatch sends in.
      if (ends?.[ended] && closed === ended && (change.type === "requested" || change.type === "ended"))
        this.#attemptEnded(known(ends[closed++]));
      if (change.type === "ended") ended += 1;
      if (change.type === "started") this.#started(change.dispatch);
      else if (change.type === "ended") this.#ended(change);
      else if (change.type === "requested") this.#requested(change);
      else if (change.type === "moved") this.#moved(change);
      else if (change.type === "fired") this.#fired(change);
      else if (change.type === "opened") this.#opened();
      else if (change.type === "closed") this.#closed(change);
      else if (change.type === "controlled") this.#addAll(lifecycleEvents(change, this.#time));
      else if (change.type === "replaced") this.#addAll(factoryChangeEvents(change));
    }
    const events = this.#events;
    this.#events = [];
    return freeze(events);
  }

  #opened(): void {
    const { echo: factory, net, script } = this.model;
    const startedAt = timeText(script, 0);
    this.#add("RUN_REQUEST", this.#context(), { recordedAt: startedAt, factory });
    this.#add("INITIAL_STRUCTURE_REQUEST", this.#context(), { factory });
    this.#add("SESSION_STARTED", this.#context(), { factoryId: net.factory.id ?? net.factory.name, startedAt });
  }

  #closed({ status }: Change<"closed">): void {
    const finalStatus = status === "CANCELED" ? status : "TERMINATED";
    const payload = { finalStatus, completedAt: this.#time, durationMillis: this.#position.nowMs };
    this.#add("SESSION_COMPLETED", this.#context(), payload);
  }

  #requested({ requestId, emitter, tokens, relations }: Change<"requested">): void {
    const source = emitter === undefined ? "emulator" : `worker-output:${this.model.ids.of("dispatch", emitter)}`;
    const views = relations.map(eventRelation);
    const payload: Payload<"WORK_REQUEST"> = { type: "FACTORY_REQUEST_BATCH", source, works: this.#works(tokens) };
    if (views.length > 0) payload.relations = freeze(views);
    this.#add("WORK_REQUEST", this.#about(requestId, tokens), payload);
    for (const [index, { source, target }] of relations.entries()) {
      this.#add("RELATIONSHIP_CHANGE_REQUEST", this.#about(requestId, [source, target]), {
        relation: known(views[index]),
      });
    }
  }

  #fired({ firing }: Change<"fired">): void {
    const works = freeze([eventTimeWork(this.model.net, this.model.script, firing)]);
    const context = this.#about(firing.token.requestId, [firing.token]);
    this.#add("WORK_REQUEST", context, { type: "FACTORY_REQUEST_BATCH", source: "emulator", works });
  }

  #started(dispatch: DispatchStart): void {
    if (dispatch.number === undefined) return;
    const { name: transitionId, kind } = known(this.model.net.stations[dispatch.station]);
    const inputs = freeze(dispatch.inputs.map(inputOf));
    const resources = this.#resourcesOf(dispatch);
    this.#add(
      "DISPATCH_REQUEST",
      this.#ofDispatch(dispatch),
      resources ? { transitionId, inputs, resources } : { transitionId, inputs },
    );
    if (this.model.script.writesAttempts)
      this.#addAll(openingEvents(this.model.stationFor(dispatch), this.#idOf(dispatch)), dispatch);
    if (kind !== "approval") return;
    this.#add("HUMAN_APPROVAL_REQUESTED", this.#ofDispatch(dispatch), {
      approvalId: this.model.ids.of("approval", dispatch.number),
      workstationId: transitionId,
      decisions: DECISIONS,
      status: "PENDING",
    });
  }

  #attemptEnded({ dispatch, verdict }: Change<"ended">): void {
    const end = {
      verdict,
      outcome: OUTCOMES[verdict.result],
      durationMillis: this.#position.nowMs - dispatch.startedMs,
      failureDetail: verdict.result === "failed" ? failureDetailOf(verdict) : undefined,
    };
    this.#addAll(closingEvents(this.model.stationFor(dispatch), this.#idOf(dispatch), end), dispatch);
  }

  #ended(change: Change<"ended">): void {
    const { dispatch, verdict, usage, outputs, removed } = change;
    const { net, ids, script } = this.model;
    const { name: transitionId, kind } = known(net.stations[dispatch.station]);
    const outcome = OUTCOMES[verdict.result];
    const durationMillis = this.#position.nowMs - dispatch.startedMs;
    const payload: Payload<"DISPATCH_RESPONSE"> =
      kind === "logical"
        ? { transitionId, outcome, durationMillis }
        : { completionId: ids.series.completion.of(known(dispatch.number)), transitionId, outcome, durationMillis };
    if (verdict.output !== undefined) payload.output = verdict.output;
    if (verdict.feedback !== undefined) payload.feedback = verdict.feedback;
    if (verdict.error !== undefined) payload.error = verdict.error;
    if (verdict.label !== undefined) payload.selectedClassificationLabel = verdict.label;
    if (verdict.failure !== undefined) payload.providerFailure = verdict.failure;
    if (usage.cost !== undefined) payload.metrics = freeze({ cost: usage.cost });
    if (net.ruleSet.writesHostedEvents) {
      if (verdict.result === "failed") payload.failureDetail = failureDetailOf(verdict);
      if (usage.cost !== undefined || usage.tokens) payload.usage = hostedUsage(usage);
      const resources = this.#resourcesOf(dispatch);
      if (resources) payload.outputResources = resources;
    }
    if (removed.length > 0) payload.metadata = freeze({ removedWorkIds: JSON.stringify(removed.map(workIdOf)) });
    if (outputs.length > 0) payload.outputWork = this.#works(outputs);
    this.#add("DISPATCH_RESPONSE", this.#ofDispatch(dispatch), payload);
    if (script.writesAttempts) for (const move of movesIn(change)) this.#moved({ ...move, cause: BY_DISPATCH });
  }

  #moved({ from, to, cause }: Omit<Change<"moved">, "type">): void {
    const { places } = this.model.net;
    const [before, after] = [known(places[from.place]), known(places[to.place])];
    this.#add("WORK_STATE_CHANGE", this.#about(from.requestId, [from]), {
      workId: from.work.workId,
      workTypeName: before.workType.name,
      fromState: before.state,
      toState: after.state,
      fromPlaceId: before.id,
      toPlaceId: after.id,
      ...cause,
    });
  }

  #works(tokens: readonly Token[]): readonly FactoryEventWork[] {
    return freeze(
      tokens.map((token) => {
        const { index, workType, state, type } = known(this.model.net.places[token.place]);
        this.#states[index] ??= freeze({ name: state, type });
        return eventWork(token, workType.name, this.#states[index]);
      }),
    );
  }

  #resourcesOf(dispatch: DispatchStart): Payload<"DISPATCH_REQUEST">["resources"] {
    const { index, lane, listedClaims } = this.model.stationFor(dispatch);
    if (listedClaims.length === 0) return undefined;
    if (lane !== undefined) return resourcesIn(listedClaims);
    this.#resources[index] ??= resourcesIn(listedClaims);
    return this.#resources[index];
  }

  #add<Type extends FactoryEventType>(type: Type, context: FactoryEventContext, payload: Payload<Type>): void {
    const id = this.model.ids.series.event.of(context.sequence);
    const event = { schemaVersion: EVENT_SCHEMA_VERSION, id, type, context: freeze(context), payload: freeze(payload) };
    this.#events.push(freeze(event) as FactoryEvent);
  }

  #addAll(events: readonly TypedPayload[], dispatch?: DispatchStart): void {
    for (const [type, payload] of events)
      this.#add(type, dispatch ? this.#ofDispatch(dispatch) : this.#context(), payload);
  }

  #idOf({ number = 0 }: DispatchStart): string {
    return this.model.ids.series.dispatch.of(number);
  }

  #context(): Mutable<FactoryEventContext> {
    const sequence = this.#position.sequence + this.#events.length;
    return {
      sequence,
      tick: this.#position.tick,
      eventTime: this.#time,
      sessionId: this.model.ids.sessionId,
      sessionSequence: sequence,
      orchestratorKind: "PETRI",
      source: "emulator",
    };
  }

  #about(requestId: string, tokens: readonly Token[]): Mutable<FactoryEventContext> {
    const context = this.#context();
    context.requestId = requestId;
    context.traceIds = freeze(tokens.map(traceIdOf));
    context.workIds = freeze(tokens.map(workIdOf));
    return context;
  }

  /** Nearly every event has this context, so it is made in one go. */
  #ofDispatch({ number, inputs }: DispatchStart): FactoryEventContext {
    const { requestId, work } = known(inputs[0]);
    const sequence = this.#position.sequence + this.#events.length;
    const traceIds = freeze(inputs.map(traceIdOf));
    const context: Mutable<FactoryEventContext> = {
      sequence,
      tick: this.#position.tick,
      eventTime: this.#time,
      sessionId: this.model.ids.sessionId,
      sessionSequence: sequence,
      orchestratorKind: "PETRI",
      source: "emulator",
      requestId,
      traceIds,
      workIds: freeze(inputs.map(workIdOf)),
      currentChainingTraceId: work.traceId,
      previousChainingTraceIds: inputs.length === 1 ? NONE : freeze(traceIds.slice(1)),
      dispatchId: this.model.ids.series.dispatch.of(number ?? 0),
    };
    if (number === undefined) delete context.dispatchId;
    return context;
  }
}
