import { addTo, at, known, mix, quote } from "../../../common";
import {
  areScheduled,
  authoredTags,
  type DispatchStart,
  emitterOf,
  type FactoryEvent,
  type FactoryEventWork,
  type Outline,
  type ReadChange,
  type ReadDispatch,
  removedWorkIds,
  type Token,
  type Work,
} from "../../../events";
import { isUnadmitted, readHostedBatch, type Station, scheduledName } from "../../../model";
import type { Dispatch } from "../../ledger/rows";
import { outcomeOf, priced } from "../../outcome";
import { expand, giveBack } from "../../rules/complete";
import { ORIGINS } from "../../rules/requests";
import { historyAfter, listUnroutable, offspringOf, runtimeTagsAfter } from "../../rules/route";
import { startDispatch, startThrottled } from "../../rules/start";
import { timeToken } from "../../rules/time-work";
import type { Running, World } from "../../world";
import { need } from "../checks";
import { placeNamed, stationNamed, waitingWork } from "./names";
import type { RequestReader } from "./requests";
import { stillRunning } from "./still-running";

type Ended = Extract<ReadChange, { type: "ended" }>;
type Request = FactoryEvent<"WORK_REQUEST">;

/** Reads the starts and ends of dispatches, and logical moves, be they one event or two. */
export class DispatchReader {
  readonly #running = new Map<string | undefined, Running>();
  /** By dispatch id, until its response. */
  readonly #emitted = new Map<string | undefined, Request[]>();

  constructor(
    private readonly world: World,
    private readonly outline: Outline,
    private readonly requests: RequestReader,
    private readonly isOfOlderRules: boolean,
    underWay: readonly Running[],
  ) {
    for (const running of underWay) this.#running.set(world.model.ids.of("dispatch", running.dispatch.number), running);
  }

  noteEmitted(request: Request): void {
    addTo(this.#emitted, emitterOf(request), request);
  }

  start(read: ReadDispatch, isThrottled: boolean): void {
    const { world } = this;
    const station = this.#stationOf(read);
    if (station.kind === "logical") {
      world.counters.dispatches += 1;
      return;
    }
    const inputs = this.#take(read, station);
    const marker = this.#spendMarker(station, inputs);
    const quota = isThrottled && world.gates.quotas.usedUp(station, world.counters.nowMs);
    if (quota) {
      this.#running.set(read.dispatchId, startThrottled(world, station, inputs, marker, quota));
      return;
    }
    need(
      typeof world.rules.ruleFor(station, inputs) !== "string",
      `have an outcome in the scenario for ${quote(station.name)}`,
    );
    const deadlineMs = !this.isOfOlderRules || station.isDeadlineAuthored ? station.deadlineMs : Infinity;
    this.#running.set(read.dispatchId, startDispatch(world, station, inputs, marker, deadlineMs));
  }

  /** `sent` are the requests just before the response, which its agent may have sent in. */
  end(ended: Ended, sent: readonly Request[]): void {
    const { dispatch: read, verdict, response } = ended;
    const { payload } = response;
    const { world } = this;
    const station = this.#stationOf(read);
    const running = this.#running.get(read.dispatchId);
    if (!running) {
      for (const request of [...sent, ...(this.#emitted.get(read.dispatchId) ?? [])]) this.requests.read(request);
      const inputs = this.#take(read, station);
      this.#spendMarker(station, inputs);
      const unseen = { number: undefined, station: station.index, inputs, startedMs: world.counters.nowMs };
      world.changes.add({ type: "started", dispatch: unseen });
      this.#route(ended, unseen, 0);
      return;
    }
    const { dispatch } = running;
    this.#running.delete(read.dispatchId);
    world.endDispatch(running);
    const didEmit = verdict.result === "accepted" || isUnadmitted(payload.error);
    const emitted = this.#admitSent(read, dispatch, sent, didEmit);
    if (verdict.failure?.family === "throttle") world.gates.pause(station, world.counters.nowMs);
    // Only writers that give markers and time Work back also write this field.
    if (verdict.failure && verdict.failure.family !== "terminal" && payload.failureDetail) {
      giveBack(world, dispatch, station, verdict);
    }
    this.#route(ended, dispatch, emitted);
  }

  /** Its Work waits again, as if it had never been taken. */
  interrupt({ dispatchId }: ReadDispatch): void {
    const { world } = this;
    const running = this.#running.get(dispatchId);
    if (!running) return;
    const { station: index, inputs, marker } = running.dispatch;
    const station = world.station(index);
    this.#running.delete(dispatchId);
    world.endDispatch(running);
    world.families.returnMarker(station, inputs, marker);
    for (const token of inputs.slice(0, station.inputs.length)) world.board.put(world.board.workOf(token), token);
  }

  redrawOverdue(): void {
    const { world } = this;
    const { nowMs } = world.counters;
    for (const running of this.#running.values()) {
      if ((running.dispatch.dueMs ?? Infinity) >= nowMs) continue;
      world.endDispatch(running);
      world.counters.completedDispatches -= 1;
      world.beginDispatch(stillRunning(world.model, running.dispatch, nowMs, 0));
    }
  }

  #stationOf({ station }: ReadDispatch): Station {
    return stationNamed(this.world, at(this.outline.stations, station).name);
  }

  /** In the order of the station's inputs, which is not hosted's. Time Work comes last. */
  #take({ inputIds, dispatchId }: ReadDispatch, station: Station): Token[] {
    const { world } = this;
    const firing = station.schedule && inputIds.map((id) => this.requests.firingOf(id)).find(Boolean);
    const isTime = (workId: string): boolean => station.schedule !== undefined && !world.directory.workWithId(workId);
    const named = inputIds.filter((id) => !isTime(id)).map((id) => waitingWork(world, id).token);
    const inputs = station.inputs.map(({ index, id }) => {
      const position = named.findIndex(({ place }) => place === index);
      need(position >= 0, `show Work in ${quote(id)} before ${quote(station.name)} takes it`);
      return at(named.splice(position, 1), 0);
    });
    if (station.schedule?.kind !== "time") return inputs;
    if (firing) world.gates.spendFiring(firing);
    const name = scheduledName(station.name, station.schedule);
    return [...inputs, firing?.token ?? timeToken(world, name, inputIds.find(isTime) ?? `time-${dispatchId}`)];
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
  #admitSent(read: ReadDispatch, dispatch: Dispatch, sent: readonly Request[], didEmit: boolean): number {
    const { world, requests } = this;
    const { authored, path } = outcomeOf(world.model.script, dispatch);
    const emitter = { lead: known(dispatch.inputs[0]), dispatch: dispatch.number, station: this.#stationOf(read).name };
    const isScheduled = areScheduled(dispatch.inputs);
    const spawned = { origin: mix(dispatch.drawSeed, ORIGINS.spawn), emitter, isScheduled };
    if (authored.spawn && didEmit) expand(world, authored.spawn, dispatch, spawned.origin);
    const emitted = (this.#emitted.get(read.dispatchId) ?? []).flatMap((request) => requests.admit(request, spawned));

    const origin = mix(dispatch.drawSeed, ORIGINS.submit);
    const batch = authored.submit && expand(world, authored.submit, dispatch, origin);
    if (batch && sent.length === 0) requests.noteRefusal(readHostedBatch(batch), [...path, "submit"]);
    for (const request of sent) batch ? requests.admit(request, { origin, isScheduled }) : requests.read(request);
    return emitted.length;
  }

  #offspring(view: FactoryEventWork, inputs: readonly Token[], station: Station): Work {
    const { workId, name } = view;
    const made = offspringOf(this.world, at(inputs, 0), station, areScheduled(inputs));
    if (workId !== made.workId) this.world.facts.namedIds.set(workId, made.slot);
    return { ...made, workId, name, tags: authoredTags(view) };
  }

  #route(ended: Ended, dispatch: DispatchStart, emitted: number): void {
    const { world } = this;
    const { verdict } = ended;
    const { inputs } = dispatch;
    const station = world.station(dispatch.station);
    const { board, counters, families } = world;
    const lead = known(inputs[0]);
    if (verdict.result === "accepted" && station.inputs.length > 0) {
      families.leaveMarker(lead.work.slot, station.index, emitted);
    }
    const history = historyAfter(world, station, inputs, verdict);
    const { payload } = ended.response;
    const outputs = ended.outputs.map(({ work: { workId, name }, place }, index) => {
      const { workType, state } = at(this.outline.places, place);
      const source = inputs.find(({ work }) => work.workId === workId);
      const view = payload.outputWork?.find((one) => one.workId === workId) ?? {
        workId,
        name,
        workTypeName: workType.name,
      };
      const inherited = source || station.preservesInput ? (source ?? lead).runtimeTags : undefined;
      const token: Token = {
        work: source?.work ?? this.#offspring(view, inputs, station),
        entry: counters.entries++,
        place: placeNamed(world, workType.name, state).index,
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
      return token;
    });
    for (const input of inputs.slice(0, station.inputs.length)) {
      if (outputs.some(({ work }) => work.slot === input.work.slot)) continue;
      if (outputs.length === 0 && verdict.result !== "accepted") listUnroutable(world, input, station, verdict);
      world.removeWork(board.workOf(input));
    }
    for (const workId of removedWorkIds(payload)) world.removeWork(waitingWork(world, workId));
    world.changes.add({ type: "ended", dispatch, verdict, usage: priced(ended.usage, station), outputs, removed: [] });
  }
}
