import { at } from "../common";
import { isFinishedType, overrules, type Place, TIME_WORK_TYPE, type Verdict, type WorkStateType } from "../model";
import { isDispatchMove } from "./attempts";
import type { Change, Outline, Usage } from "./changes";
import { carriesFactory, isHousekeeping } from "./echoed-factory";
import { type FactoryEvent, type FactoryEventWork, removedWorkIds } from "./event";
import { EventClock } from "./event-clock";
import { inTodaysSpelling } from "./older-spellings";
import { SilentCascade } from "./silent-cascade";
import { StreamFactory } from "./stream-factory";
import { type DispatchStart, newToken, newWork, type Token } from "./work";

type Response = FactoryEvent<"DISPATCH_RESPONSE">;
type Shown = Omit<FactoryEventWork, "content"> & Partial<Pick<Token, "content">>;
type State = { readonly name: string; readonly type: WorkStateType | undefined };

/** Its `inputs` are the Work that the stream has shown. One whose request was not seen has no `number`. */
export interface ReadDispatch extends DispatchStart {
  readonly dispatchId: string | undefined;
  /** The consumed Work, shown or not, without a schedule's time Work. */
  readonly workIds: readonly string[];
  /** With the time Work. */
  readonly inputIds: readonly string[];
}

/** The changes that events are read as. Times count from the stream's first event, and tokens have no history. */
export type ReadChange =
  | Change<"opened" | "entered" | "left">
  | (Change<"started"> & { readonly dispatch: ReadDispatch })
  /** A dispatch ended with no response. Its inputs have just `entered` their places again. */
  | { readonly type: "interrupted"; readonly dispatch: ReadDispatch }
  | (Change<"ended"> & { readonly dispatch: ReadDispatch; readonly response: Response });

const RESULTS = new Map<string, Verdict["result"]>([
  ["ACCEPTED", "accepted"],
  ["CONTINUE", "continued"],
  ["REJECTED", "rejected"],
]);

function verdictIn({ payload }: Response): Verdict {
  const { outcome, output, feedback, error, selectedClassificationLabel: label, providerFailure } = payload;
  const failure = providerFailure?.family && { family: providerFailure.family, type: providerFailure.type ?? "" };
  const isOverruled = outcome === "CANCELED" || (!failure && overrules(error));
  return { result: RESULTS.get(outcome) ?? "failed", output, feedback, error, label, failure, isOverruled };
}

/** The newest hosted releases give the cost under `usage`, and older ones under `metrics`. */
export function usageIn({ payload: { usage = {}, metrics } }: Response): Usage {
  const { inputTokens, outputTokens, costUsd = metrics?.cost } = usage;
  const hasTokens = inputTokens !== undefined || outputTokens !== undefined;
  return { cost: costUsd, tokens: hasTokens ? { input: inputTokens ?? 0, output: outputTokens ?? 0 } : undefined };
}

/** Whether a failure returns the inputs, to be tried again. */
export function isPutBack({ providerFailure }: Response["payload"]): boolean {
  return providerFailure?.family === "retryable" || providerFailure?.family === "throttle";
}

const stateOf = (place: Place | undefined): State | undefined => place && { name: place.state, type: place.type };

/**
 * Turns events into changes, whoever wrote them and wherever the stream was joined. Every dispatch that ends has
 * started: one without a request does both at once. A schedule's time Work is left out.
 */
export class ChangeReader {
  readonly #factory = new StreamFactory();
  readonly outline: Outline = this.#factory;
  readonly #clock = new EventClock();
  /** An assumed Factory is as authored, and only the events' has a scenario's capacities. */
  #factoryIs: "unknown" | "assumed" | "echoed" = "unknown";
  readonly #board = new Map<string, Token>();
  readonly #running = new Map<string | undefined, ReadDispatch>();
  /** Those that a response may still follow. */
  readonly #interrupted = new Map<string | undefined, ReadDispatch>();
  /** By slot: the last dispatch to take the Work. */
  readonly #takers: (ReadDispatch | undefined)[] = [];
  readonly #timeWorkIds = new Set<string>();
  readonly #counts = { slots: 0, entries: 0, dispatches: 0 };
  /** The emulator writes every move of a cascade, so its events never need this. */
  #silentCascade: SilentCascade | undefined;
  #changes: ReadChange[] = [];

  /** The time of the changes that were read last. */
  get elapsedMs(): number {
    return this.#clock.elapsedMs;
  }

  /** Takes a Factory for events that have not shown theirs. */
  assume(factory: unknown): readonly ReadChange[] {
    if (this.#factoryIs !== "unknown" || !this.#factory.learn(factory)) return [];
    this.#factoryIs = "assumed";
    return [{ type: "opened", net: this.outline }];
  }

  read(given: FactoryEvent): readonly ReadChange[] {
    const event = inTodaysSpelling(given);
    this.#changes = [];
    this.#clock.advance(event);
    if (event.type === "DISPATCH_REQUEST") this.#hold(event);
    else if (event.type === "DISPATCH_RESPONSE") this.#route(event);
    else if ((event.type as string) === "DISPATCH_INTERRUPTED") this.#interrupt(event.context.dispatchId);
    else if (event.type === "WORK_REQUEST") this.#admit(event);
    else if (event.type === "WORK_STATE_CHANGE" && !isDispatchMove(event))
      this.#move(event.payload.workId, event.payload);
    else if (carriesFactory(event.type) && "factory" in event.payload) this.#open(event.type, event.payload.factory);
    for (const { id, state } of this.#silentCascade?.settle() ?? []) {
      const token = this.#board.get(id);
      if (token) this.#move(id, { workTypeName: this.#placeOf(token).workType.name, toState: state });
    }
    return this.#changes;
  }

  #open(type: string, echo: unknown): void {
    if (this.#factoryIs === "unknown" || type === "FACTORY_CHANGE") {
      if (!this.#factory.learn(echo)) return;
    } else if (this.#factoryIs === "assumed") this.#factory.takeCapacitiesOf(echo);
    else return;
    this.#factoryIs = "echoed";
    this.#changes.push({ type: "opened", net: this.outline });
  }

  #admit(request: FactoryEvent<"WORK_REQUEST">): void {
    if (request.context.source !== "emulator") this.#silentCascade ??= new SilentCascade();
    this.#silentCascade?.relate(request);
    for (const work of request.payload.works ?? []) {
      this.#enter(work, work.state ?? stateOf(this.#factory.workTypes.get(work.workTypeName)?.initial));
    }
  }

  #hold({ context: { dispatchId }, payload }: FactoryEvent<"DISPATCH_REQUEST">): void {
    if (dispatchId === undefined || this.#running.has(dispatchId) || isHousekeeping(payload.transitionId)) return;
    const station = this.#factory.claimingStationIndex(payload);
    const inputIds = payload.inputs.map(({ workId }) => workId);
    for (const workId of inputIds) {
      // Unfinished Work is in one dispatch at a time, so an earlier one is over, though no event said so.
      const token = this.#board.get(workId);
      const taker = token && !isFinishedType(this.#placeOf(token).type) && this.#takers[token.work.slot];
      if (taker) this.#interrupt(taker.dispatchId);
    }
    const dispatch = this.#start(dispatchId, station, inputIds);
    for (const { work } of dispatch.inputs) this.#takers[work.slot] = dispatch;
    this.#running.set(dispatchId, dispatch);
    for (const { work } of dispatch.inputs) this.#silentCascade?.note({ id: work.workId });
  }

  #interrupt(dispatchId: string | undefined): void {
    const dispatch = this.#running.get(dispatchId);
    if (!dispatch) return;
    this.#running.delete(dispatchId);
    this.#interrupted.set(dispatchId, dispatch);
    for (const token of dispatch.inputs) {
      const { workType, state, type } = this.#placeOf(token);
      const { work, content, requestId } = token;
      const shown = { ...work, workTypeName: workType.name, content, requestId };
      if (this.#board.get(work.workId) === token)
        this.#enter(shown, state === undefined ? state : { name: state, type });
    }
    this.#changes.push({ type: "interrupted", dispatch });
  }

  /** `sinceMs` is for one whose request was not seen. */
  #start(dispatchId: string | undefined, station: number, inputIds: readonly string[], sinceMs?: number): ReadDispatch {
    const workIds: string[] = [];
    const inputs: Token[] = [];
    for (const workId of inputIds) {
      const token = this.#board.get(workId);
      if (token) inputs.push(token);
      if (token || !this.#timeWorkIds.has(workId)) workIds.push(workId);
    }
    const number = sinceMs === undefined ? this.#counts.dispatches++ : undefined;
    const dispatch = { number, station, inputs, startedMs: sinceMs ?? this.elapsedMs, dispatchId, workIds, inputIds };
    this.#changes.push({ type: "started", dispatch });
    return dispatch;
  }

  #route(response: Response): void {
    const { context, payload } = response;
    const { dispatchId, workIds = [] } = context;
    const interrupted = this.#interrupted.get(dispatchId);
    this.#interrupted.delete(dispatchId);
    // A late response adds nothing if it only confirms the end, or if its Work has gone on without it.
    if (interrupted?.inputs.some(({ work }) => this.#takers[work.slot] !== interrupted)) return;
    if (interrupted && payload.outcome === "CANCELED" && !payload.outputWork) return;
    let dispatch = this.#running.get(dispatchId);
    if (dispatch) this.#running.delete(dispatchId);
    else if (isHousekeeping(payload.transitionId)) return;
    else {
      const startedMs = Math.max(0, this.elapsedMs - (payload.durationMillis ?? 0));
      dispatch = this.#start(dispatchId, this.#factory.stationIndex(payload.transitionId), workIds, startedMs);
    }
    // Time Work that is put back may be taken again.
    if (!isPutBack(payload)) for (const id of workIds) this.#timeWorkIds.delete(id);
    // The oldest responses name no Work at all. In later ones, an input that is no output has left the board.
    const works = payload.outputWork ?? (context.workIds ? [] : this.#continuing(dispatch, response));
    for (const workId of dispatch.workIds) if (!works.some((work) => work.workId === workId)) this.#leave(workId);
    const removed = removedWorkIds(payload).flatMap((workId) => this.#leave(workId) ?? []);
    const entered = works.map((work) => this.#enter(work, work.state ?? this.#routedState(work, works, response)));
    const outputs = entered.filter((token) => token !== undefined);
    const usage = usageIn(response);
    this.#changes.push({ type: "ended", dispatch, verdict: verdictIn(response), usage, outputs, removed, response });
  }

  #continuing({ inputs }: ReadDispatch, { payload }: Response): FactoryEventWork[] {
    const routes = this.#factory.routes(payload);
    const typeOf = (token: Token): string => this.#placeOf(token).workType.name;
    return inputs
      .map((token) => ({ workId: token.work.workId, name: token.work.name, workTypeName: typeOf(token) }))
      .filter((work) => routes.length === 0 || routes.some(({ place }) => place.workType.name === work.workTypeName));
  }

  /** The outputs of one type take that type's routes in order. */
  #routedState(work: FactoryEventWork, outputs: readonly FactoryEventWork[], { payload }: Response): State | undefined {
    const position = outputs.filter(({ workTypeName }) => workTypeName === work.workTypeName).indexOf(work);
    const routes = this.#factory.routes(payload).filter(({ place }) => place.workType.name === work.workTypeName);
    return stateOf((routes[position] ?? routes[0])?.place);
  }

  #move(workId: string, { workTypeName, toState }: { workTypeName: string; toState: string }): void {
    const from = this.#board.get(workId);
    const before = from && this.#placeOf(from);
    // Newer hosted releases do write the cascade's moves, which have been made by then.
    if (this.#silentCascade && before?.type === "FAILED" && before.state === toState) return;
    const type = this.#factory.workTypes.get(workTypeName)?.places.get(toState)?.type;
    const work = { workId, workTypeName, name: from?.work.name ?? workId, content: from?.content };
    this.#enter(work, { name: toState, type });
  }

  #enter(shown: Shown, state: State | undefined): Token | undefined {
    const { workId, name, workTypeName, traceId = "", requestId = "" } = shown;
    if (workTypeName === TIME_WORK_TYPE) this.#timeWorkIds.add(workId);
    if (!workId || !workTypeName || workTypeName === TIME_WORK_TYPE) return undefined;
    const from = this.#board.get(workId);
    const slot = from?.work.slot ?? this.#counts.slots++;
    const work = from && from.work.name === name ? from.work : newWork(slot, workId, name, traceId, 0);
    const place = this.#factory.placeIndex(workTypeName, state?.name, state?.type);
    const token = newToken(work, this.#counts.entries++, place, requestId, this.elapsedMs);
    token.content = shown.content;
    this.#board.set(workId, token);
    this.#changes.push({ type: "entered", token, from });
    const failedState = this.#silentCascade && this.#factory.workTypes.get(workTypeName)?.failed?.state;
    this.#silentCascade?.note({ id: workId, state: state?.name, stateType: state?.type, failedState });
    return token;
  }

  #leave(workId: string): Token | undefined {
    const token = this.#board.get(workId);
    if (!token) return undefined;
    this.#board.delete(workId);
    this.#changes.push({ type: "left", token });
    this.#silentCascade?.note({ id: workId, isGone: true });
    return token;
  }

  #placeOf(token: Token): Outline["places"][number] {
    return at(this.outline.places, token.place);
  }
}
