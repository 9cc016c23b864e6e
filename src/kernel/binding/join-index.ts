import { known } from "../../common";
import type { Token } from "../../events";
import type { Kin } from "../../model";
import type { JoinPlan, SlotPlan, SplitPlan } from "./join-plan";
import type { Judge, Offer, Part } from "./part";
import { Product } from "./product";
import { type Binding, BY_ARRIVAL, inputsOf, type Order } from "./ranking";
import { SlotOffers } from "./slot-offers";
import { Group, Split } from "./split";
import type { KeyValues, Pair } from "./station-guards";

/** What a binding must meet beyond its station's guards. What fails a test once must always fail it. */
export interface Tests {
  readonly offer?: ((offer: Offer) => boolean) | undefined;
  readonly inputs?: ((inputs: readonly Token[]) => boolean) | undefined;
  /** Equal for Work that `inputs` cannot tell apart in a slot. */
  readonly likeness?: ((token: Token, slot: number) => string) | undefined;
}

function nameOf({ fixedKeys }: SlotPlan | SplitPlan, values: KeyValues): string {
  if (fixedKeys.length > 1) return JSON.stringify(fixedKeys.map((key) => values[key]));
  return fixedKeys.length === 0 ? "" : known(values[known(fixedKeys[0])]);
}

/** A station's offers, in the parts that a plan lays out. It finds their best binding without listing the others. */
export class JoinIndex implements Judge {
  /** By the id of their plan, then by their values for its fixed keys. */
  readonly #parts: Map<string, Part>[] = [];
  readonly #root: Product;

  constructor(
    readonly plan: JoinPlan,
    private readonly kin: Kin,
    private readonly tests: Tests,
  ) {
    const parts = plan.root.parts.map((part) => this.#part(part, []));
    this.#root = new Product(plan.root, parts, this);
  }

  add(offer: Offer): void {
    const { slot, values } = offer;
    for (const plan of this.plan.splits) if (plan.namingSlot === slot) this.#group(plan, values).members += 1;
    (this.#part(known(this.plan.slots[slot]), values) as SlotOffers).add(offer);
  }

  /** To be called once for each offer that was added. */
  remove(offer: Offer): void {
    const { slot, values } = offer;
    const offers = offer.part as SlotOffers;
    offers.remove(offer);
    this.#dropIfUnused(known(this.plan.slots[slot]), offers, values);
    for (const plan of this.plan.splits) if (plan.namingSlot === slot) this.#leaveGroup(plan, values);
  }

  /** Takes an offer out of every binding. It is still to be removed. */
  retire(offer: Offer): void {
    (offer.part as SlotOffers).retire(offer);
  }

  best(order: Order): Binding<Offer> | undefined {
    return this.#root.best(order);
  }

  hasBindingWith(offer: Offer): boolean {
    const pinned = this.plan.slots.map((_, slot) => (slot === offer.slot ? offer : undefined));
    return (
      this.#root.best(BY_ARRIVAL, { pinned, pinnedWork: new Set([offer.token]), banned: [], takesAny: true }) !==
      undefined
    );
  }

  isUsable(offer: Offer): boolean {
    if (offer.isLive && this.tests.offer?.(offer) === false) this.retire(offer);
    return offer.isLive;
  }

  stands(binding: Binding<Offer>): boolean {
    for (const offer of binding.offers) if (!this.isUsable(offer)) return false;
    return binding.offers.length < this.plan.slots.length || this.allows(binding);
  }

  allows(binding: Binding<Offer>): boolean {
    return this.tests.inputs?.(inputsOf(binding)) ?? true;
  }

  pairHolds(pair: Pair, a: Offer, b: Offer): boolean {
    return pair.holds(a.token, b.token, this.kin);
  }

  likenessOf({ token, slot, values }: Offer): string | undefined {
    return this.tests.likeness && JSON.stringify([this.tests.likeness(token, slot), values]);
  }

  canStandIn({ token, slot }: Offer): boolean {
    const { sharesPlace, pairs } = known(this.plan.slots[slot]);
    return !sharesPlace && pairs.every((pair) => pair.alwaysHoldsFor?.(token, this.kin));
  }

  twinsOf(slot: number): readonly number[] {
    return known(this.plan.slots[slot]).twins;
  }

  #part(plan: SlotPlan | SplitPlan, values: KeyValues): Part {
    this.#parts[plan.id] ??= new Map();
    const parts = known(this.#parts[plan.id]);
    const name = nameOf(plan, values);
    let part = parts.get(name);
    if (!part) {
      part = plan.kind === "slot" ? new SlotOffers(plan, this) : new Split(plan, this);
      parts.set(name, part);
    }
    return part;
  }

  #group(plan: SplitPlan, values: KeyValues): Group {
    const split = this.#part(plan, values) as Split;
    const value = known(values[plan.key]);
    let group = split.groups.get(value);
    if (!group) {
      const parts = plan.group.parts.map((part) => this.#part(part, values));
      group = new Group(split, parts, this);
      for (const part of parts) part.holders.add(group);
      split.groups.set(value, group);
      group.noteAddition();
    }
    return group;
  }

  #leaveGroup(plan: SplitPlan, values: KeyValues): void {
    const group = this.#group(plan, values);
    if (--group.members > 0) return;
    group.owner.delete(known(values[plan.key]), group);
    for (const [index, part] of group.parts.entries()) {
      part.holders.delete(group);
      this.#dropIfUnused(known(plan.group.parts[index]), part, values);
    }
    this.#dropIfUnused(plan, group.owner, values);
  }

  #dropIfUnused(plan: SlotPlan | SplitPlan, part: Part, values: KeyValues): void {
    if (plan.fixedKeys.length === 0 || !part.isEmpty || part.holders.size > 0) return;
    known(this.#parts[plan.id]).delete(nameOf(plan, values));
  }
}
