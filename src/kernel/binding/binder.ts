import { compareText, known, newList } from "../../common/collections";
import type { Kin } from "../../factory/guards/guard";
import type { Net, Station } from "../../factory/net";
import type { Cell } from "../board";
import type { RuleBook } from "../rule-book";
import { type Binding, compareTimes } from "./binding";
import { Matcher } from "./matcher";

/** A station as it competes in a pass. */
export interface Contender {
  readonly station: Station;
  readonly matcher: Matcher;
  /** Lower goes first: more inputs in PROCESSING states; then moves, workers, and workers on a schedule. */
  readonly priority: number;
  /** Its place in order of name, the last key that tells stations apart. */
  readonly nameRank: number;
  isListed: boolean;
}

function priorityOf({ inputs, kind, schedule }: Station): number {
  const processing = inputs.filter(({ type }) => type === "PROCESSING").length;
  return -3 * processing + (kind === "logical" ? 0 : schedule && kind === "worker" ? 2 : 1);
}

export function compareContenders(a: Contender, aBinding: Binding, b: Contender, bBinding: Binding): number {
  return a.priority - b.priority || compareTimes(aBinding, bBinding) || a.nameRank - b.nameRank;
}

/** Offers waiting Work to the stations that consume its place, and knows which stations have something to start. */
export class Binder {
  readonly contenders: readonly Contender[];
  /** By place. */
  readonly consumers: readonly (readonly { readonly contender: Contender; readonly slot: number }[])[];
  /** Those that may have a binding. Idle stations are not in it, and so cost nothing. */
  readonly #listed: Contender[] = newList();

  constructor(net: Net, kin: Kin, rules: RuleBook) {
    const nameRanks = new Map(
      net.stations.toSorted((a, b) => compareText(a.name, b.name)).map((station, rank) => [station, rank]),
    );
    this.contenders = net.stations.map((station) => ({
      station,
      matcher: new Matcher(station, kin, rules),
      priority: priorityOf(station),
      nameRank: nameRanks.get(station) ?? 0,
      isListed: false,
    }));
    const consumers = net.places.map((): { contender: Contender; slot: number }[] => []);
    for (const contender of this.contenders) {
      const { inputs, schedule } = contender.station;
      for (const [slot, place] of inputs.entries()) known(consumers[place.index]).push({ contender, slot });
      if (inputs.length === 0 && schedule) this.#list(contender);
    }
    this.consumers = consumers;
  }

  withdraw(cell: Cell): void {
    for (let offer = cell.offers; offer; offer = offer.next) offer.matcher.withdraw(offer);
    cell.offers = undefined;
  }

  /** Catches up with a touched cell. */
  reoffer(cell: Cell): void {
    this.withdraw(cell);
    if (!cell.isWaiting) return;
    for (const { contender, slot } of known(this.consumers[cell.token.place])) {
      if (!cell.isEligible && contender.station.isGated) continue;
      const offer = contender.matcher.offer(cell.token, slot, cell.offers);
      if (!offer) continue;
      cell.offers = offer;
      this.#list(contender);
    }
  }

  /** The stations that have a binding, in no order. Valid until the next change. */
  bound(): readonly Contender[] {
    const listed = this.#listed;
    for (let index = listed.length - 1; index >= 0; index--) {
      const contender = listed[index] as Contender;
      if (contender.matcher.best()) continue;
      contender.isListed = false;
      const last = listed.pop() as Contender;
      if (last !== contender) listed[index] = last;
    }
    return listed;
  }

  #list(contender: Contender): void {
    if (contender.isListed || contender.station.schedule?.kind === "controller") return;
    contender.isListed = true;
    this.#listed.push(contender);
  }
}
