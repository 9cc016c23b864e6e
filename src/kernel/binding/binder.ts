import type { Policy } from "../../../schedulers";
import { compareText, getOrAdd, known } from "../../common";
import type { Kin, Net, Station } from "../../model";
import type { RuleDemand } from "../rule-book";
import { type BindableWork, Matcher } from "./matcher";
import { type Binding, compareStandings } from "./ranking";
import { StationGuards } from "./station-guards";

export interface Consumer {
  readonly station: Station;
  readonly slot: number;
}

/** What binding needs of a net, whatever the run. All is by station, but for `consumers`, which is by place. */
interface NetPlan {
  readonly guards: readonly StationGuards[];
  readonly nameRanks: ReadonlyMap<number, number>;
  readonly consumers: readonly (readonly Consumer[])[];
  /** The stations that need no Work to start. */
  readonly selfStarting: readonly Station[];
}

const NET_PLANS = new WeakMap<Net, NetPlan>();

function planNet({ stations, places }: Net): NetPlan {
  const consumers = places.map((): Consumer[] => []);
  for (const station of stations) {
    for (const [slot, place] of station.inputs.entries()) known(consumers[place.index]).push({ station, slot });
  }
  const byName = stations.toSorted((a, b) => compareText(a.name, b.name));
  return {
    guards: stations.map((station) => new StationGuards(station)),
    nameRanks: new Map(byName.map((station, rank) => [station.index, rank])),
    consumers,
    selfStarting: stations.filter(({ inputs, schedule }) => inputs.length === 0 && schedule),
  };
}

/** Offers waiting Work to the stations that consume its place, and knows which stations have something to start. */
export class Binder {
  readonly #plan: NetPlan;
  /** By station. Each is made when it is first needed. */
  readonly #matchers: (Matcher | undefined)[];
  /** By station, then by lane: for Work whose own arguments give the station another worker, throttle or quota. */
  readonly #lanes = new Map<number, Map<string, Matcher>>();
  /** Those that may have a binding. Idle stations are not in it, and so cost nothing. */
  readonly #listed: Matcher[] = [];
  /** Those whose first waiting parent may have changed. */
  readonly #unjudged = new Set<Matcher>();

  constructor(
    net: Net,
    private readonly kin: Kin,
    private readonly demandAt: (station: Station) => RuleDemand | undefined,
    private readonly policy: Policy,
    private readonly works: () => Iterable<BindableWork>,
  ) {
    this.#plan = NET_PLANS.get(net) ?? planNet(net);
    NET_PLANS.set(net, this.#plan);
    this.#matchers = net.stations.map(() => undefined);
    for (const station of this.#plan.selfStarting) this.#noteChange(this.#matcher(station));
  }

  consumersOf(place: number): readonly Consumer[] {
    return known(this.#plan.consumers[place]);
  }

  /** Takes Work that a pass has started out of every binding. Parents keep their turns until the pass is over. */
  withdraw(work: BindableWork): void {
    for (let offer = work.offers; offer; offer = offer.next) {
      offer.join?.remove(offer);
      offer.join = undefined;
    }
  }

  /** Catches up with Work that a batch has changed. */
  reoffer(work: BindableWork): void {
    this.withdraw(work);
    for (let offer = work.offers; offer; offer = offer.next) {
      if (offer.matcher.guards.parentSlot !== undefined) this.#noteChange(offer.matcher);
    }
    work.offers = undefined;
    if (!work.isWaiting) return;
    for (const { station, slot } of this.consumersOf(work.token.place)) {
      if (!work.isEligible && station.isGated) continue;
      if (this.#lanes.size === 0 && !work.token.work.args) this.#offer(this.#matcher(station), work, slot);
      else for (const lane of this.lanesFor(station, work, slot)) this.#offer(this.#matcher(lane, work), work, slot);
    }
  }

  /** The first input chooses its lane. The others may go with the Work of any. */
  lanesFor(station: Station, { token }: BindableWork, slot: number): Station[] {
    const { args } = token.work;
    if (slot === 0) return [args ? station.under(args) : station];
    return [station, ...[...(this.#lanes.get(station.index)?.values() ?? [])].map((matcher) => matcher.station)];
  }

  /** The stations that have a binding, in no order. Valid until the next change. */
  bound(): readonly Matcher[] {
    this.#judgeParents();
    const listed = this.#listed;
    for (let index = listed.length - 1; index >= 0; index--) {
      const matcher = known(listed[index]);
      if (matcher.best()) continue;
      matcher.isListed = false;
      const last = known(listed.pop());
      if (last !== matcher) listed[index] = last;
    }
    return listed;
  }

  matcherOf(station: Station): Matcher {
    this.#judgeParents();
    return this.#matcher(station);
  }

  /** Compares the bindings of two stations that have one priority. */
  compare(a: Station, aBinding: Binding, b: Station, bBinding: Binding): number {
    const { nameRanks } = this.#plan;
    return compareStandings(aBinding, bBinding) || known(nameRanks.get(a.index)) - known(nameRanks.get(b.index));
  }

  #offer(matcher: Matcher, work: BindableWork, slot: number): void {
    matcher.offer(work, slot);
    this.#noteChange(matcher);
  }

  /** `opener` is the Work that is being offered, if any. */
  #matcher(station: Station, opener?: BindableWork): Matcher {
    const { index, lane } = station;
    if (lane !== undefined) return this.#lanes.get(index)?.get(lane) ?? this.#openLane(station, lane, opener);
    this.#matchers[index] ??= this.#newMatcher(known(this.#plan.guards[index]).station);
    return this.#matchers[index];
  }

  #newMatcher(station: Station): Matcher {
    return new Matcher(station, known(this.#plan.guards[station.index]), this.kin, this.demandAt(station), this.policy);
  }

  /** The Work that waits for the station's other inputs is offered here too. */
  #openLane(station: Station, lane: string, opener: BindableWork | undefined): Matcher {
    const matcher = this.#newMatcher(station);
    getOrAdd(this.#lanes, station.index, () => new Map()).set(lane, matcher);
    for (const work of station.inputs.length > 1 ? this.works() : []) {
      if (work === opener || !work.isWaiting || (!work.isEligible && station.isGated)) continue;
      for (const [slot, { index }] of station.inputs.entries()) {
        if (slot > 0 && index === work.token.place) this.#offer(matcher, work, slot);
      }
    }
    return matcher;
  }

  #judgeParents(): void {
    if (this.#unjudged.size === 0) return;
    // Offering Work again as it stands changes no station's first waiting parent.
    for (const matcher of this.#unjudged) for (const work of matcher.judgeParents()) this.reoffer(work);
    this.#unjudged.clear();
  }

  #noteChange(matcher: Matcher): void {
    const { schedule } = matcher.station;
    if (matcher.guards.parentSlot !== undefined) this.#unjudged.add(matcher);
    if (matcher.isListed || schedule?.kind === "controller") return;
    matcher.isListed = true;
    this.#listed.push(matcher);
  }
}
