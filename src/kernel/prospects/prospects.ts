import { addTo, at } from "../../common";
import type { Token } from "../../events";
import { impossibleClaimsOf, type Model, type Place, type Station } from "../../model";
import type { RunState } from "../ledger/rows";
import { ChildProspects } from "./child-prospects";
import type { FutureWork } from "./future-work";
import { type Intake, intakesOf, orFailed } from "./reach";
import { destinations } from "./stations";

/** False only if this waiting Work can never go in there. */
export type IntakeTest = (token: Token, intake: Intake) => boolean;

/** A run's board at its end, and what its scenario has yet to bring. */
export interface Outlook {
  readonly model: Model;
  readonly state: RunState;
  readonly future: FutureWork;
  /** Whether a host may yet decide the approvals that wait for one. */
  readonly hasHost: boolean;
}

/**
 * What could still happen if a run went on, with any outcome at any station. It starts from what runs or is to arrive,
 * and adds all that may follow. So what it leaves out is truly impossible, circular waits included.
 */
export class Prospects {
  /** By slot: the station whose dispatch holds the Work. */
  readonly holders = new Map<number, Station>();
  /** The stations that may yet start. */
  readonly live = new Set<Station>();
  /** Where Work may yet enter. */
  readonly refilled = new Set<Place>();
  readonly movable = new Set<Token>();
  private readonly tokens = new Map<number, Token>();
  private readonly dependents = new Map<number, { token: Token; isUnmet: boolean }[]>();
  /** For Work with dependencies: how many of them cannot be met as far as is known. */
  private readonly unmet = new Map<Token, number>();
  /** By station and slot: the waiting Work that may go in. */
  private readonly offers: Token[][][];
  private readonly children: ChildProspects;
  /** The stations that have a firing to come, or one in hand. */
  private readonly firing: ReadonlySet<number>;
  /** Consequences not yet followed. A list, since chains of them are as long as users make them. */
  private readonly pending: (() => void)[] = [];

  constructor(
    private readonly outlook: Outlook,
    private readonly mayEnter: IntakeTest,
  ) {
    const { model, state, future, hasHost } = outlook;
    const { stations } = model.net;
    this.offers = stations.map(({ inputs }) => inputs.map(() => []));
    this.children = new ChildProspects(model.net, state);
    this.firing = new Set([
      ...state.facts.sources.flatMap(([, { kind, index }]) => (kind === "arrival" ? [] : [index])),
      ...state.facts.firings.map(([, { station }]) => station),
      ...state.dispatches.map(({ station }) => station),
    ]);
    for (const token of state.works) this.tokens.set(token.work.slot, token);
    for (const token of state.works) this.noteDependencies(token);
    for (const { station, inputs } of state.dispatches) {
      for (const { work } of inputs) this.holders.set(work.slot, at(stations, station));
    }
    const ending = state.dispatches.filter(({ dueMs }) => hasHost || dueMs !== undefined);
    for (const { work } of ending.flatMap(({ inputs }) => inputs)) {
      const held = this.tokens.get(work.slot);
      if (held) this.move(held);
    }
    for (const station of new Set(ending.map(({ station }) => at(stations, station)))) this.follow(station);
    for (const [, { index, timer }] of state.facts.sources) {
      const controller = timer && this.tokens.get(timer.controller);
      const { schedule } = controller ? at(stations, index) : {};
      if (controller && schedule?.kind === "controller" && schedule.maxConsecutiveFailures) this.fail(controller);
    }
    this.refill(future.arriving);
    for (const token of state.works) this.offer(token);
    for (const station of stations) this.consider(station);
    for (let next = this.pending.pop(); next; next = this.pending.pop()) next();
  }

  placeOf({ place }: Token): Place {
    return at(this.outlook.model.net.places, place);
  }

  mayFill(station: Station): Place[] {
    return [...destinations(station), ...this.outlook.future.emittedBy(station)];
  }

  /** Whether a parent can neither leave, nor see its children complete as a station wants them. */
  holdsUpForGood(token: Token, { constraints }: Station): boolean {
    const isHopeless = (guard: Station["constraints"][number]): boolean =>
      guard.kind === "filter" && guard.holdsUpYounger === true && !this.children.mayHold(guard, token);
    return !this.movable.has(token) && constraints.some(isHopeless);
  }

  private offersTo({ station, slot }: Intake): readonly Token[] {
    return at(at(this.offers, station.index), slot);
  }

  private noteDependencies(token: Token): void {
    for (const { id, requiredState } of token.work.dependsOn ?? []) {
      const target = this.tokens.get(id);
      const isUnmet = !target || this.placeOf(target).state !== requiredState;
      if (target) addTo(this.dependents, id, { token, isUnmet });
      if (isUnmet) this.countUnmet(token, 1);
    }
  }

  private countUnmet(token: Token, amount: number): void {
    this.unmet.set(token, (this.unmet.get(token) ?? 0) + amount);
  }

  /** Waiting Work keeps its visits and its children until it is taken, so its guards are asked as it stands. */
  private passesGuards(token: Token, { station, slot }: Intake): boolean {
    if (station.schedule?.kind === "controller") return true;
    if (station.isGated && this.unmet.get(token)) return false;
    return station.constraints.every(
      (guard) => guard.kind !== "filter" || guard.slot !== slot || this.children.mayHold(guard, token),
    );
  }

  private offer(token: Token): void {
    for (const intake of intakesOf(this.outlook.model.net, token.place)) {
      if (this.movable.has(token) && this.live.has(intake.station)) continue;
      if (this.holders.has(token.work.slot) || !this.passesGuards(token, intake)) continue;
      if (!this.mayEnter(token, intake)) continue;
      if (this.live.has(intake.station)) this.move(token);
      else if (at(at(this.offers, intake.station.index), intake.slot).push(token) === 1) this.consider(intake.station);
    }
  }

  private mayStart(station: Station): boolean {
    const { schedule, inputs, index } = station;
    if (schedule ? this.outlook.model.script.untilMs === undefined : inputs.length === 0) return false;
    // A controller's timer runs without a dispatch, so it needs neither claims nor partners.
    if (schedule?.kind === "controller") return true;
    return (
      (!schedule || this.firing.has(index)) &&
      impossibleClaimsOf(station).length === 0 &&
      station.opensAtMs?.(this.outlook.model.script.startEpochMs + this.outlook.state.counters.nowMs) !== Infinity &&
      inputs.every((place, slot) => this.refilled.has(place) || this.offersTo({ station, slot }).length > 0)
    );
  }

  private consider(station: Station): void {
    if (this.live.has(station) || !this.mayStart(station)) return;
    this.live.add(station);
    for (const offered of at(this.offers, station.index)) for (const token of offered) this.move(token);
    this.follow(station);
  }

  /** What the end of a dispatch may do to Work that it does not hold. */
  private follow(station: Station): void {
    this.refill(this.mayFill(station));
    const cleared = new Set([...station.cleanUps.values()].flat());
    if (cleared.size === 0) return;
    const { state, future } = this.outlook;
    const bearers = new Map<string, Token[]>();
    for (const token of state.works) addTo(bearers, token.work.name, token);
    for (const [name, namesakes] of bearers) {
      const clearable = namesakes.filter((token) => cleared.has(this.placeOf(token)));
      if (clearable.length === 0 || (namesakes.length === 1 && future.placesFor(name).length === 0)) continue;
      for (const token of clearable) this.move(token);
    }
  }

  private fail(token: Token): void {
    const { isFinished, workType } = this.placeOf(token);
    if (isFinished || !workType.failed) return;
    this.move(token);
    this.refill([workType.failed]);
  }

  private refill(places: Iterable<Place>): void {
    for (const place of [...places].flatMap(orFailed)) {
      if (this.refilled.has(place)) continue;
      this.refilled.add(place);
      for (const { station } of intakesOf(this.outlook.model.net, place.index))
        this.pending.push(() => this.consider(station));
    }
  }

  private move(token: Token): void {
    if (this.movable.has(token)) return;
    this.movable.add(token);
    const { parent, slot } = token.work;
    if (this.dependents.has(slot)) this.pending.push(() => this.freeDependents(token));
    const waiting = parent && this.tokens.get(parent.slot);
    if (waiting && this.children.noteMovable(token)) this.pending.push(() => this.offer(waiting));
  }

  /** A target that moves may come to any state, and may fail. */
  private freeDependents(target: Token): void {
    for (const { token, isUnmet } of this.dependents.get(target.work.slot) ?? []) {
      if (isUnmet) this.countUnmet(token, -1);
      this.fail(token);
      this.offer(token);
    }
  }
}
