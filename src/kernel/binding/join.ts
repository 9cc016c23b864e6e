import { known } from "../../common";
import type { Kin } from "../../model";
import { JoinIndex, type Tests } from "./join-index";
import { joinPlan } from "./join-plan";
import type { Bindings, Offer } from "./part";
import { type Binding, BY_RANK_AND_TIME, type Order } from "./ranking";
import type { StationGuards } from "./station-guards";

/** Below this many changes, any order of keys is cheap. */
const FEWEST_CHANGES_TO_REPLAN = 32;

/**
 * An index that remembers its best binding, and keeps the key with the fewest values outermost. Work that many groups
 * share, such as all that has one batch's trace, then sits above those groups and changes none of them.
 */
export class Join implements Bindings {
  #index: JoinIndex;
  #best: Binding<Offer> | undefined;
  #mayHaveBetter = true;
  /** Kept only if there are keys to put in order. */
  readonly #offers: Set<Offer> | undefined;
  #changesUntilReplan = FEWEST_CHANGES_TO_REPLAN;

  constructor(
    private readonly guards: StationGuards,
    private readonly kin: Kin,
    private readonly tests: Tests,
    /** The slots that `tests` treats unlike the others. */
    private readonly oddSlots: readonly number[] = [],
  ) {
    this.#index = new JoinIndex(joinPlan(guards, [...guards.keys.keys()], oddSlots), kin, tests);
    this.#offers = guards.slotKeys.some(({ length }) => length > 1) ? new Set() : undefined;
  }

  add(offer: Offer): void {
    this.#index.add(offer);
    this.#offers?.add(offer);
    this.#changesUntilReplan -= 1;
    this.#mayHaveBetter = true;
  }

  remove(offer: Offer): void {
    this.#index.remove(offer);
    this.#offers?.delete(offer);
    this.#changesUntilReplan -= 1;
  }

  best(order: Order = BY_RANK_AND_TIME): Binding<Offer> | undefined {
    if (order !== BY_RANK_AND_TIME) return this.#planned().best(order);
    if (this.#mayHaveBetter || (this.#best && !this.#index.stands(this.#best))) {
      this.#best = this.#planned().best(order);
      this.#mayHaveBetter = false;
    }
    return this.#best;
  }

  hasBindingWith(offer: Offer): boolean {
    return this.#planned().hasBindingWith(offer);
  }

  /** Counting takes a step for each offer, so it waits for about as many changes. */
  #planned(): JoinIndex {
    if (!this.#offers || this.#changesUntilReplan > 0) return this.#index;
    const { guards } = this;
    const offers = [...this.#offers].filter(({ isLive }) => isLive);
    this.#changesUntilReplan = Math.max(FEWEST_CHANGES_TO_REPLAN, this.#offers.size / 2);
    // Only Work with several keys ties the values of one key to those of another.
    const linking = offers.filter(({ slot }) => known(guards.slotKeys[slot]).length > 1);
    const counts = guards.keys.map((_, key) => new Set(linking.flatMap(({ values }) => values[key] ?? [])).size);
    const keyOrder = [...counts.keys()].sort((a, b) => known(counts[a]) - known(counts[b]));
    const plan = joinPlan(guards, keyOrder, this.oddSlots);
    if (plan === this.#index.plan) return this.#index;
    this.#index = new JoinIndex(plan, this.kin, this.tests);
    for (const offer of this.#offers) {
      const wasLive = offer.isLive;
      offer.isLive = true;
      this.#index.add(offer);
      if (!wasLive) this.#index.retire(offer);
    }
    return this.#index;
  }
}
