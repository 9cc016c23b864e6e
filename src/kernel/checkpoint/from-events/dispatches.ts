import { known, mix, quote } from "../../../common";
import {
  type FactoryEvent,
  type FactoryEventWork,
  isHousekeeping,
  removedWorkIds,
  type Token,
  verdictIn,
  type Work,
} from "../../../events";
import { readHostedBatch, type Station, TIME_WORK_TYPE, type Verdict } from "../../../model";
import type { Dispatch } from "../../ledger/rows";
import { expand, giveBack } from "../../rules/complete";
import { ORIGINS } from "../../rules/requests";
import { historyAfter, listUnroutable, offspringOf, routesFor, runtimeTagsAfter } from "../../rules/route";
import { startDispatch } from "../../rules/start";
import type { Running, World } from "../../world";
import { need } from "../checks";
import { placeNamed, stationNamed, waitingWork } from "./names";
import type { RequestReader } from "./requests";

type Response = FactoryEvent<"DISPATCH_RESPONSE">;
type Request = FactoryEvent<"WORK_REQUEST">;

/** How the error begins when a worker succeeded, but its batch was refused. */
const UNADMITTED = "the emitted batch ";

/** Reads the starts and ends of dispatches, and logical moves, be they one event or two. */
export class DispatchReader {
  readonly #running = new Map<string | undefined, Running>();

  constructor(
    private readonly world: World,
    private readonly requests: RequestReader,
    private readonly hadDefaultDeadline: boolean,
    underWay: readonly Running[],
  ) {
    for (const running of underWay) this.#running.set(world.model.ids.of("dispatch", running.dispatch.number), running);
  }

  start({ context, payload }: FactoryEvent<"DISPATCH_REQUEST">): void {
    if (isHousekeeping(payload.transitionId)) return;
    const { world } = this;
    const station = stationNamed(world, payload.transitionId);
    if (station.kind === "logical") {
      world.counters.dispatches += 1;
      return;
    }
    const inputs = this.#take(payload.inputs.map(({ workId }) => workId));
    need(
      typeof world.rules.ruleFor(station, inputs) !== "string",
      `have an outcome in the scenario for ${quote(station.name)}`,
    );
    const deadlineMs = this.hadDefaultDeadline || station.isDeadlineAuthored ? station.deadlineMs : Infinity;
    const marker = this.#spendMarker(station, inputs);
    this.#running.set(context.dispatchId, startDispatch(world, station, inputs, marker, deadlineMs));
  }

  /** `sent` are the requests just before the response: what the worker emitted, and what the agent sent in. */
  end(response: Response, sent: readonly Request[]): void {
    const { context, payload } = response;
    if (isHousekeeping(payload.transitionId)) return;
    const { world } = this;
    const station = stationNamed(world, payload.transitionId);
    const running = this.#running.get(context.dispatchId);
    if (!running) {
      for (const request of sent) this.requests.read(request);
      const inputs = this.#take(context.workIds ?? []);
      this.#spendMarker(station, inputs);
      this.#route(response, station, inputs, verdictIn(response), 0);
      return;
    }
    const { dispatch } = running;
    this.#running.delete(context.dispatchId);
    world.endDispatch(running);
    const rule = known(world.model.script.rules[dispatch.rule]);
    const scripted = world.model.script.verdict(station, rule, dispatch.outcome);
    const shown = verdictIn(response);
    const isUnadmitted = payload.error?.startsWith(UNADMITTED) === true;
    const verdict = {
      ...shown,
      isOverruled: isUnadmitted || (scripted.isOverruled === true && payload.error === scripted.error),
    };
    const emitted = this.#admitSent(response, dispatch, sent, shown.result === "accepted" || isUnadmitted);
    if (verdict.failure?.family === "throttle") world.gates.pause(station, world.counters.nowMs);
    // Only writers that give markers and time Work back also write this field.
    if (verdict.failure && verdict.failure.family !== "terminal" && payload.failureDetail) {
      giveBack(world, dispatch, station, verdict);
    }
    this.#route(response, station, dispatch.inputs, verdict, emitted);
  }

  /** A dispatch that has outlasted what the scenario draws for it ends at once. */
  hurryOverdue(): void {
    const { world } = this;
    for (const running of this.#running.values()) {
      if ((running.dispatch.dueMs ?? Infinity) >= world.counters.nowMs) continue;
      world.endDispatch(running);
      world.counters.completedDispatches -= 1;
      world.beginDispatch({ ...running.dispatch, dueMs: world.counters.nowMs });
    }
  }

  /** Time Work comes last. */
  #take(workIds: readonly string[]): Token[] {
    need(workIds.length > 0, "name the inputs of a dispatch");
    return workIds.map((workId) => {
      const firing = this.world.directory.workWithId(workId) ? undefined : this.requests.firingOf(workId);
      if (firing) this.world.gates.spendFiring(firing);
      return firing?.token ?? waitingWork(this.world, workId).token;
    });
  }

  /** Under other rules a station may have started without one. */
  #spendMarker(station: Station, inputs: readonly Token[]): number | undefined {
    const { families } = this.world;
    const hasOne = station.constraints.every(
      (guard) => guard.kind !== "filter" || !guard.marker || guard.holds(known(inputs[guard.slot]), families),
    );
    return hasOne ? families.spendMarker(station, inputs) : undefined;
  }

  /** Gives how many Work were emitted. The templates are expanded only to use up their numbers. */
  #admitSent({ context, payload }: Response, dispatch: Dispatch, sent: readonly Request[], didEmit: boolean): number {
    const { world, requests } = this;
    const { authored, path } = known(world.model.script.rules[dispatch.rule]?.outcomes[dispatch.outcome]);
    const dispatchId = known(context.dispatchId);
    const isEmitted = (request: Request): boolean => request.payload.source === `worker-output:${dispatchId}`;
    const emitter = { lead: known(dispatch.inputs[0]), dispatch: dispatch.number, station: payload.transitionId };
    const spawned = { origin: mix(dispatch.drawSeed, ORIGINS.spawn), emitter };
    if (authored.spawn && didEmit) expand(world, authored.spawn, dispatch, spawned.origin);
    const emitted = sent.filter(isEmitted).flatMap((request) => requests.admit(request, spawned));

    const origin = mix(dispatch.drawSeed, ORIGINS.submit);
    const batch = authored.submit && expand(world, authored.submit, dispatch, origin);
    const others = sent.filter((request) => !isEmitted(request));
    if (batch && others.length === 0) requests.noteRefusal(readHostedBatch(batch), [...path, "submit"]);
    for (const request of others) batch ? requests.admit(request, { origin }) : requests.read(request);
    return emitted.length;
  }

  #offspring({ workId, name, tags }: FactoryEventWork, lead: Token, station: Station): Work {
    const made = offspringOf(this.world, lead, station);
    if (workId !== made.workId) this.world.facts.namedIds.set(workId, made.slot);
    return { ...made, workId, name, tags };
  }

  #route({ payload }: Response, station: Station, inputs: readonly Token[], verdict: Verdict, emitted: number): void {
    const { world } = this;
    const { board, counters, families } = world;
    const lead = known(inputs[0]);
    if (verdict.result === "accepted" && station.inputs.length > 0) {
      families.leaveMarker(lead.work.slot, station.index, emitted);
    }
    const history = historyAfter(world, station, inputs, verdict);
    const outputs = (payload.outputWork ?? []).filter(({ workTypeName }) => workTypeName !== TIME_WORK_TYPE);
    for (const [index, view] of outputs.entries()) {
      const source = inputs.find(({ work }) => work.workId === view.workId);
      const state = view.state?.name ?? routesFor(station, verdict)[index]?.place.state;
      const inherited = source || station.preservesInput ? (source ?? lead).runtimeTags : undefined;
      const token: Token = {
        work: source?.work ?? this.#offspring(view, lead, station),
        entry: counters.entries++,
        place: placeNamed(world, view.workTypeName, state).index,
        requestId: view.requestId ?? lead.requestId,
        payload: view.payload,
        content: view.content,
        runtimeTags: world.keepsRuntimeTags ? runtimeTagsAfter(inherited, verdict) : undefined,
        ...history,
        queuedMs: counters.nowMs,
        firstDoneMs: (source ?? lead).firstDoneMs ?? counters.nowMs,
        viaEntry: lead.entry,
        viaStation: station.index,
        viaRoute: index,
      };
      if (source) board.put(board.workOf(source), token);
      else families.adopt(world.addWork(token).token.work);
    }
    for (const input of inputs.slice(0, station.inputs.length)) {
      if (outputs.some(({ workId }) => workId === input.work.workId)) continue;
      if (outputs.length === 0 && verdict.result !== "accepted") listUnroutable(world, input, station, verdict);
      world.removeWork(board.workOf(input));
    }
    for (const workId of removedWorkIds(payload)) world.removeWork(waitingWork(world, workId));
  }
}
