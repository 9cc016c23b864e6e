import TinyQueue from "tinyqueue";
import { known } from "../../common";
import type { ProductPlan } from "./join-plan";
import type { Judge, Offer, Part, Restriction } from "./part";
import {
  type Binding,
  BY_ARRIVAL,
  BY_RANK,
  BY_RANK_AND_TIME,
  BY_TIME,
  better,
  combine,
  compareBindings,
  type Order,
} from "./ranking";

interface Branch {
  readonly restriction: Restriction;
  /** No binding of the branch is better. */
  readonly bound: Binding<Offer>;
}

const UNRESTRICTED: Restriction = { pinned: [], pinnedWork: new Set(), banned: [] };
const STANDING_ORDERS = [BY_TIME, BY_RANK, BY_RANK_AND_TIME] as const;

function offerAt({ offers }: Binding<Offer>, slot: number): Offer {
  return known(offers.find((offer) => offer.slot === slot));
}

/** Every way to take one binding from each of several parts. */
export class Product {
  constructor(
    private readonly plan: ProductPlan,
    readonly parts: readonly Part[],
    private readonly judge: Judge,
  ) {}

  best(order: Order, restriction?: Restriction): Binding<Offer> | undefined {
    const bound = this.#bestUnchecked(order, restriction);
    if (!bound || !this.#conflict(bound)) return bound;
    return this.#search(order, { restriction: restriction ?? UNRESTRICTED, bound });
  }

  /** One part brings the lowest rank, and one the earliest time. All the others give what arrived first. */
  #bestUnchecked(order: Order, restriction: Restriction | undefined): Binding<Offer> | undefined {
    const { parts } = this;
    if (parts.length === 1) return known(parts[0]).best(order, restriction);
    const firsts: Binding<Offer>[] = [];
    for (const part of parts) {
      const first = part.best(BY_ARRIVAL, restriction);
      if (!first) return undefined;
      firsts.push(first);
    }
    let best: Binding<Offer> | undefined = combine(firsts);
    const rivals: { index: number; own: Order; binding: Binding<Offer> }[] = [];
    for (let index = 0; index < parts.length; index++) {
      if (!known(parts[index]).hasChoice) continue;
      for (const own of STANDING_ORDERS) {
        if ((own & order) !== own) continue;
        const binding = known(known(parts[index]).best(own, restriction));
        if (compareBindings(binding, known(firsts[index]), BY_ARRIVAL) === 0) continue;
        const swapped = firsts.with(index, binding);
        best = better(best, combine(swapped), order);
        for (const other of rivals) {
          if (other.index === index || other.own & own) continue;
          best = better(best, combine(swapped.with(other.index, other.binding)), order);
        }
        rivals.push({ index, own, binding });
      }
    }
    return best;
  }

  /** Slots whose Work cannot go together, if there are any. */
  #conflict(binding: Binding<Offer>): readonly number[] | undefined {
    const { plan, judge } = this;
    const { offers } = binding;
    if (plan.sharesPlaces) {
      for (const { token, slot } of offers) {
        const last = known(offers.findLast((other) => other.token === token));
        if (last.slot !== slot) return [slot, last.slot];
      }
    }
    for (const pair of plan.pairs) {
      if (!judge.pairHolds(pair, offerAt(binding, pair.slots[0]), offerAt(binding, pair.slots[1]))) return pair.slots;
    }
    for (const key of plan.looseKeys) {
      const keyed = offers.filter(({ values }) => values[key] !== undefined);
      if (new Set(keyed.map(({ values }) => values[key])).size > 1) return keyed.map(({ slot }) => slot);
    }
    return plan.isWhole && !judge.allows(binding) ? offers.map(({ slot }) => slot) : undefined;
  }

  /** Best first: a conflict splits its branch into the bindings that keep one of its offers, and those that do not. */
  #search(order: Order, start: Branch): Binding<Offer> | undefined {
    const branches = new TinyQueue([start], (a, b) => compareBindings(a.bound, b.bound, order));
    for (let branch = branches.pop(); branch; branch = branches.pop()) {
      const conflict = this.#conflict(branch.bound);
      if (!conflict) return branch.bound;
      for (const restriction of this.#divide(branch, conflict)) {
        const bound = this.#bestUnchecked(order, restriction);
        if (bound) branches.push({ restriction, bound });
      }
    }
    return undefined;
  }

  #divide({ restriction, bound }: Branch, conflict: readonly number[]): Restriction[] {
    const open = conflict.find((slot) => !restriction.pinned[slot]);
    if (open === undefined) return [];
    // The slots of a place with twins are settled in order, so that the twins know what is left for them.
    const { token } = offerAt(bound, open);
    const offer =
      this.judge.twinsOf(open).length === 1
        ? offerAt(bound, open)
        : known(bound.offers.find((other) => other.token.place === token.place && !restriction.pinned[other.slot]));
    const twins = this.judge.twinsOf(offer.slot).filter((twin) => !restriction.pinned[twin]);
    const pinned = [...restriction.pinned];
    pinned[offer.slot] = offer;
    // The first to arrive is never better placed in a later twin, so it need not be tried there.
    const isFirst = twins.length > 1 && offer.part?.best(BY_ARRIVAL, restriction)?.offers[0] === offer;
    const banned = [...restriction.banned];
    // Nor need like offers that it outranks, such as the rest of a lineage whose rule has run out.
    const likeness = this.judge.canStandIn(offer) ? this.judge.likenessOf(offer) : undefined;
    const name = likeness === undefined || banned[offer.slot]?.has(likeness) ? offer.token : likeness;
    for (const slot of isFirst ? twins : [offer.slot]) banned[slot] = new Map(banned[slot]).set(name, offer);
    return [
      { ...restriction, pinned, pinnedWork: new Set(restriction.pinnedWork).add(offer.token) },
      { ...restriction, banned },
    ];
  }
}
