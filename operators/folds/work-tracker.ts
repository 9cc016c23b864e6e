import type { DispatchOutcome, FactoryEvent, FactoryEventWork } from "../../src/events/event";
import { isFinishedType, TIME_WORK_TYPE, type WorkStateType } from "../../src/factory/definition";
import type { Route, Routes } from "../../src/factory/routes";
import type { Structure } from "./structure";

/** Where one Work is. A change makes a new object. Times count from the stream's first event. */
export interface TrackedWork {
  readonly workId: string;
  readonly name: string;
  readonly workType: string;
  /** Undefined if neither the events nor their Factory say. */
  readonly state: string | undefined;
  readonly stateType: WorkStateType | undefined;
  /** Set while a dispatch holds it. */
  readonly dispatchId: string | undefined;
  readonly createdMs: number;
  readonly enteredMs: number;
  /** Set while it is in a TERMINAL or FAILED state: when it stopped being unfinished. */
  readonly finishedMs: number | undefined;
}

export interface TrackedDispatch {
  readonly workstation: string;
  readonly workIds: readonly string[];
  readonly startedMs: number;
}

/** `before` is undefined for new Work, and `after` for Work that leaves the board. */
export type WorkListener = (before: TrackedWork | undefined, after: TrackedWork | undefined) => void;

type State = { readonly name: string; readonly type: WorkStateType | undefined };
type Response = FactoryEvent<"DISPATCH_RESPONSE">;

const ROUTES_OF: Record<DispatchOutcome, Exclude<keyof Routes, "labels">> = {
  ACCEPTED: "accepted",
  CONTINUE: "continued",
  REJECTED: "rejected",
  FAILED: "failed",
  CANCELED: "requeued",
};

/** Follows each Work and each running dispatch through events alone. A schedule's time Work is left out. */
export class WorkTracker {
  /** Fills in what older hosted events leave out. */
  structure: Structure | undefined;
  private readonly board = new Map<string, TrackedWork>();
  private readonly running = new Map<string, TrackedDispatch>();

  constructor(private readonly onChange: WorkListener) {}

  get works(): ReadonlyMap<string, TrackedWork> {
    return this.board;
  }

  get dispatches(): ReadonlyMap<string, TrackedDispatch> {
    return this.running;
  }

  apply(event: FactoryEvent, nowMs: number): void {
    if (event.type === "WORK_REQUEST") this.admit(event, nowMs);
    else if (event.type === "DISPATCH_REQUEST") this.hold(event, nowMs);
    else if (event.type === "DISPATCH_RESPONSE") this.route(event, nowMs);
    else if (event.type === "WORK_STATE_CHANGE") this.move(event, nowMs);
  }

  private admit({ payload }: FactoryEvent<"WORK_REQUEST">, nowMs: number): void {
    for (const work of payload.works ?? []) this.place(work, work.state ?? this.initialState(work), nowMs);
  }

  private hold({ context: { dispatchId }, payload }: FactoryEvent<"DISPATCH_REQUEST">, nowMs: number): void {
    if (dispatchId === undefined) return;
    const workIds = payload.inputs.map(({ workId }) => workId);
    this.running.set(dispatchId, { workstation: payload.transitionId, workIds, startedMs: nowMs });
    for (const workId of workIds) {
      const before = this.board.get(workId);
      if (before) this.replace(before, { ...before, dispatchId });
    }
  }

  private route(response: Response, nowMs: number): void {
    const { dispatchId = "", workIds = [] } = response.context;
    const { outputWork = [] } = response.payload;
    const inputIds = this.running.get(dispatchId)?.workIds ?? workIds;
    this.running.delete(dispatchId);
    for (const workId of inputIds) {
      const before = outputWork.some((output) => output.workId === workId) ? undefined : this.board.get(workId);
      if (!before) continue;
      this.board.delete(workId);
      this.onChange(before, undefined);
    }
    for (const work of outputWork) this.place(work, work.state ?? this.routedState(work, response), nowMs);
  }

  private move({ payload: { workId, workTypeName, toState } }: FactoryEvent<"WORK_STATE_CHANGE">, nowMs: number): void {
    const type = this.structure?.net.workTypes.get(workTypeName)?.places.get(toState)?.type;
    const name = this.board.get(workId)?.name ?? workId;
    this.place({ workId, workTypeName, name }, { name: toState, type }, nowMs);
  }

  private place({ workId, name, workTypeName }: FactoryEventWork, state: State | undefined, nowMs: number): void {
    if (!workId || !workTypeName || workTypeName === TIME_WORK_TYPE) return;
    const before = this.board.get(workId);
    this.replace(before, {
      workId,
      name,
      workType: workTypeName,
      state: state?.name,
      stateType: state?.type,
      dispatchId: undefined,
      createdMs: before?.createdMs ?? nowMs,
      enteredMs: nowMs,
      finishedMs: isFinishedType(state?.type) ? (before?.finishedMs ?? nowMs) : undefined,
    });
  }

  private replace(before: TrackedWork | undefined, after: TrackedWork): void {
    this.board.set(after.workId, after);
    this.onChange(before, after);
  }

  private initialState({ workTypeName }: FactoryEventWork): State | undefined {
    const place = this.structure?.net.workTypes.get(workTypeName)?.initial;
    return place && { name: place.state, type: place.type };
  }

  private routedState({ workTypeName }: FactoryEventWork, { payload }: Response): State | undefined {
    const routes = this.structure?.station(payload.transitionId)?.routes;
    const taken: readonly Route[] | undefined =
      routes?.labels.get(payload.selectedClassificationLabel ?? "") ?? routes?.[ROUTES_OF[payload.outcome]];
    const place = taken?.find((route) => route.place.workType.name === workTypeName)?.place;
    return place && { name: place.state, type: place.type };
  }
}
