import { addTo, at, known, mix, quote } from "../../../common";
import {
  areScheduled,
  type DispatchStart,
  emitterOf,
  type FactoryEvent,
  type Outline,
  type ReadDispatch,
  type Token,
} from "../../../events";
import { isUnadmitted, readHostedBatch, type Station, scheduledName } from "../../../model";
import type { Dispatch } from "../../ledger/rows";
import { outcomeOf, priced } from "../../outcome";
import { expand, giveBack } from "../../rules/complete";
import { ORIGINS } from "../../rules/requests";
import { NOTHING_USED, startDispatch, startThrottled } from "../../rules/start";
import { timeToken } from "../../rules/time-work";
import type { Running, World } from "../../world";
import { need } from "../checks";
import { waitingWork } from "./names";
import { type Ended, placeOutputs } from "./outputs";
import type { RequestReader } from "./requests";
import { stillRunning } from "./still-running";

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
    if (!station || station.kind === "logical") {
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
    if (!running || !station) {
      for (const request of [...sent, ...(this.#emitted.get(read.dispatchId) ?? [])]) this.requests.read(request);
      if (!station) {
        this.#routeUnknown(ended);
        return;
      }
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
    const { dispatch } = running;
    const { station: index, inputs, marker } = dispatch;
    const station = world.station(index);
    this.#running.delete(dispatchId);
    world.endDispatch(running);
    world.families.returnMarker(station, inputs, marker);
    const outputs = inputs.slice(0, station.inputs.length);
    for (const token of outputs) world.board.put(world.board.workOf(token), token);
    world.changes.add({
      type: "ended",
      dispatch,
      verdict: { result: "failed" },
      usage: NOTHING_USED,
      outputs,
      removed: [],
    });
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

  #stationOf({ station }: ReadDispatch): Station | undefined {
    const { name } = at(this.outline.stations, station);
    return this.world.model.net.stations.find((one) => one.name === name);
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
    const emitter = {
      lead: known(dispatch.inputs[0]),
      dispatch: dispatch.number,
      station: world.station(dispatch.station).name,
    };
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

  #route(ended: Ended, dispatch: DispatchStart, emitted: number): void {
    const { world } = this;
    const { verdict, usage } = ended;
    const station = world.station(dispatch.station);
    if (verdict.result === "accepted" && station.inputs.length > 0) {
      world.families.leaveMarker(at(dispatch.inputs, 0).work.slot, station.index, emitted);
    }
    const outputs = placeOutputs(world, this.outline, ended, dispatch.inputs, station);
    world.changes.add({ type: "ended", dispatch, verdict, usage: priced(usage, station), outputs, removed: [] });
  }

  /** A workstation that the Factory has lost, or that a recording's echo could not run, only moves its Work. */
  #routeUnknown(ended: Ended): void {
    const { world } = this;
    const inputs = ended.dispatch.workIds.map((workId) => waitingWork(world, workId).token);
    placeOutputs(world, this.outline, ended, inputs.length > 0 ? inputs : [timeToken(world, "", "")], undefined);
  }
}
