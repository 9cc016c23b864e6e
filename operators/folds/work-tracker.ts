import {
  carriesFactory,
  type FactoryEvent,
  type FactoryEventWork,
  inTodaysSpelling,
  isHousekeeping,
  removedWorkIds,
} from "../../src/events";
import { isFinishedType, type Place, TIME_WORK_TYPE, type WorkStateType } from "../../src/model";
import { type EventCarrier, eventsOf } from "./event-carrier";
import { EventClock } from "./event-clock";
import type { ProjectedWork } from "./projected";
import { SilentCascade } from "./silent-cascade";
import { NO_STRUCTURE, type Outline, type PoolClaim, Structure } from "./structure";

type Request = FactoryEvent<"DISPATCH_REQUEST">;
type Response = FactoryEvent<"DISPATCH_RESPONSE">;
type State = { readonly name: string; readonly type: WorkStateType | undefined };

export interface TrackedDispatch {
  /** Undefined for a logical move under a scenario v1. */
  readonly dispatchId: string | undefined;
  readonly workstation: string;
  readonly workIds: readonly string[];
  /** Those of them that the stream has shown, as they waited. */
  readonly works: readonly ProjectedWork[];
  readonly claims: readonly PoolClaim[];
  readonly startedElapsedMs: number;
}

/** What a projection hears. Every dispatch that ends has started: one without a request does both at once. */
export interface TrackerListener {
  declared?(outline: Outline): void;
  /** `before` is undefined for new Work, and `after` for Work that leaves the board. */
  changed?(before: ProjectedWork | undefined, after: ProjectedWork | undefined): void;
  started?(dispatch: TrackedDispatch, nowMs: number): void;
  ended?(dispatch: TrackedDispatch, response: Response, nowMs: number): void;
}

const NO_CLAIMS: readonly PoolClaim[] = [];

const stateOf = (place: Place | undefined): State | undefined => place && { name: place.state, type: place.type };

/** Follows each Work and each running dispatch through events alone. A schedule's time Work is left out. */
export class WorkTracker {
  eventCount = 0;
  private readonly clock = new EventClock();
  private structure = NO_STRUCTURE;
  /** A carrier's Factory is as authored, and only the events' has a scenario's capacities. */
  private awaitsCapacities = false;
  private readonly board = new Map<string, ProjectedWork>();
  private readonly running = new Map<string | undefined, TrackedDispatch>();
  private readonly timeWorkIds = new Set<string>();
  /** By transition: they are the same for each of its requests, until the Factory changes. */
  private readonly claims = new Map<string, readonly PoolClaim[]>();
  /** The emulator writes every move of a cascade, so its events never need this. */
  private silentCascade: SilentCascade | undefined;

  constructor(private readonly listener: TrackerListener) {}

  get elapsedMs(): number {
    return this.clock.elapsedMs;
  }

  learn(structure: Structure | undefined): void {
    if (!structure) return;
    this.structure = structure;
    this.claims.clear();
    this.listener.declared?.(structure.outline);
  }

  addAll(carrier: EventCarrier): void {
    if (this.structure === NO_STRUCTURE && "factory" in carrier) {
      this.learn(Structure.of(carrier.factory));
      this.awaitsCapacities = true;
    }
    for (const event of eventsOf(carrier)) this.add(inTodaysSpelling(event));
  }

  add(event: FactoryEvent): void {
    this.eventCount++;
    this.clock.advance(event);
    if (event.type === "DISPATCH_REQUEST") this.hold(event);
    else if (event.type === "DISPATCH_RESPONSE") this.route(event);
    else if (event.type === "WORK_REQUEST") this.admit(event);
    else if (event.type === "WORK_STATE_CHANGE") this.move(event.payload.workId, event.payload);
    else if (carriesFactory(event.type) && "factory" in event.payload) this.announce(event.type, event.payload.factory);
    if (!this.silentCascade) return;
    for (const { id, state } of this.silentCascade.settle()) {
      this.move(id, { workTypeName: this.board.get(id)?.workType ?? "", toState: state });
    }
  }

  private announce(type: string, factory: unknown): void {
    if (this.structure === NO_STRUCTURE || type === "FACTORY_CHANGE") this.learn(Structure.of(factory));
    else if (this.awaitsCapacities) this.learn(this.structure.withCapacitiesOf(factory));
    this.awaitsCapacities = false;
  }

  private admit(request: FactoryEvent<"WORK_REQUEST">): void {
    if (request.context.source !== "emulator") this.silentCascade ??= new SilentCascade();
    this.silentCascade?.relate(request);
    for (const work of request.payload.works ?? []) {
      this.place(work, work.state ?? stateOf(this.structure.outline.workTypes.get(work.workTypeName)?.initial));
    }
  }

  private hold({ context: { dispatchId }, payload }: Request): void {
    const { transitionId, inputs } = payload;
    if (dispatchId === undefined || this.running.has(dispatchId) || isHousekeeping(transitionId)) return;
    let claims = this.claims.get(transitionId);
    if (!claims) {
      claims = this.structure.claims(payload);
      this.claims.set(transitionId, claims);
    }
    const inputIds = inputs.map(({ workId }) => workId);
    const dispatch = this.start(dispatchId, transitionId, inputIds, claims, this.elapsedMs);
    this.running.set(dispatchId, dispatch);
    for (const before of dispatch.works) this.replace(before, { ...before, dispatchId });
  }

  private start(
    dispatchId: string | undefined,
    transitionId: string,
    inputIds: readonly string[],
    claims: readonly PoolClaim[],
    startedElapsedMs: number,
  ): TrackedDispatch {
    const workIds: string[] = [];
    const works: ProjectedWork[] = [];
    for (const workId of inputIds) {
      const work = this.board.get(workId);
      if (work) works.push(work);
      if (work || !this.timeWorkIds.has(workId)) workIds.push(workId);
    }
    const workstation = this.structure.stationName(transitionId);
    const dispatch = { dispatchId, workstation, workIds, works, claims, startedElapsedMs };
    this.listener.started?.(dispatch, this.elapsedMs);
    return dispatch;
  }

  private route(response: Response): void {
    const { context, payload } = response;
    const { dispatchId } = context;
    let dispatch = this.running.get(dispatchId);
    if (dispatch) this.running.delete(dispatchId);
    else if (isHousekeeping(payload.transitionId)) return;
    else {
      const startedMs = Math.max(0, this.elapsedMs - (payload.durationMillis ?? 0));
      dispatch = this.start(dispatchId, payload.transitionId, context.workIds ?? [], NO_CLAIMS, startedMs);
    }
    this.listener.ended?.(dispatch, response, this.elapsedMs);
    const family = payload.providerFailure?.family;
    // Time Work that is put back may be taken again.
    if (family !== "retryable" && family !== "throttle")
      for (const id of context.workIds ?? []) this.timeWorkIds.delete(id);
    // The oldest responses name no Work at all. In later ones, an input that is no output has left the board.
    const outputs = payload.outputWork ?? (context.workIds ? [] : this.continuing(dispatch, response));
    for (const workId of dispatch.workIds) if (!outputs.some((output) => output.workId === workId)) this.remove(workId);
    for (const workId of removedWorkIds(payload)) this.remove(workId);
    for (const work of outputs) this.place(work, work.state ?? this.routedState(work, outputs, response));
  }

  private continuing({ works }: TrackedDispatch, { payload }: Response): FactoryEventWork[] {
    const routes = this.structure.routes(payload);
    return works
      .filter((work) => routes.length === 0 || routes.some(({ place }) => place.workType.name === work.workType))
      .map(({ workId, name, workType }) => ({ workId, name, workTypeName: workType }));
  }

  /** The outputs of one type take that type's routes in order. */
  private routedState(
    work: FactoryEventWork,
    outputs: readonly FactoryEventWork[],
    { payload }: Response,
  ): State | undefined {
    const position = outputs.filter(({ workTypeName }) => workTypeName === work.workTypeName).indexOf(work);
    const routes = this.structure.routes(payload).filter(({ place }) => place.workType.name === work.workTypeName);
    return stateOf((routes[position] ?? routes[0])?.place);
  }

  private move(workId: string, { workTypeName, toState }: { workTypeName: string; toState: string }): void {
    const before = this.board.get(workId);
    // Newer hosted releases do write the cascade's moves, which have been made by then.
    if (this.silentCascade && before?.stateType === "FAILED" && before.state === toState) return;
    const type = this.structure.outline.workTypes.get(workTypeName)?.places.get(toState)?.type;
    this.place({ workId, workTypeName, name: before?.name ?? workId }, { name: toState, type });
  }

  private place({ workId, name, workTypeName }: FactoryEventWork, state: State | undefined): void {
    if (workTypeName === TIME_WORK_TYPE) this.timeWorkIds.add(workId);
    if (!workId || !workTypeName || workTypeName === TIME_WORK_TYPE) return;
    const before = this.board.get(workId);
    const nowMs = this.elapsedMs;
    this.replace(before, {
      workId,
      name,
      workType: workTypeName,
      state: state?.name,
      stateType: state?.type,
      dispatchId: undefined,
      createdElapsedMs: before?.createdElapsedMs ?? nowMs,
      queuedElapsedMs: nowMs,
      finishedElapsedMs: isFinishedType(state?.type) ? (before?.finishedElapsedMs ?? nowMs) : undefined,
    });
  }

  private replace(before: ProjectedWork | undefined, after: ProjectedWork): void {
    this.board.set(after.workId, after);
    this.silentCascade?.note(after, this.structure.outline.workTypes.get(after.workType)?.failed?.state);
    this.listener.changed?.(before, after);
  }

  private remove(workId: string): void {
    const before = this.board.get(workId);
    if (!before) return;
    this.board.delete(workId);
    this.silentCascade?.forget(workId);
    this.listener.changed?.(before, undefined);
  }
}
