import { known } from "../../common";
import type { Pair, StationGuards } from "./station-guards";

interface PartPlan {
  /** Its number within the plan. */
  readonly id: number;
  readonly slots: readonly number[];
  /** The keys of its slots that are fixed above it. The index has one such part for each set of their values. */
  readonly fixedKeys: readonly number[];
}

export interface SlotPlan extends PartPlan {
  readonly kind: "slot";
  /** How many slots can only be filled from this one's Work, itself included. */
  readonly fewestOffers: number;
  readonly sharesPlace: boolean;
  readonly pairs: readonly Pair[];
  /** The slots that could swap their Work with this one, itself included. */
  readonly twins: readonly number[];
}

/** Slots that are tied together by keys, split by the values of one key. */
export interface SplitPlan extends PartPlan {
  readonly kind: "split";
  readonly key: number;
  /** A slot that has this key and all the fixed ones. Its Work says which values there are. */
  readonly namingSlot: number;
  readonly group: ProductPlan;
}

/** Parts that can be filled apart from each other, but for the checks listed here. */
export interface ProductPlan {
  readonly parts: readonly (SlotPlan | SplitPlan)[];
  readonly isWhole: boolean;
  readonly sharesPlaces: boolean;
  /** Those that no one part can check. */
  readonly pairs: readonly Pair[];
  /** Only a ring of equalities leaves keys by which nothing can be split. */
  readonly looseKeys: readonly number[];
}

export interface JoinPlan {
  readonly root: ProductPlan;
  /** By slot. */
  readonly slots: readonly SlotPlan[];
  readonly splits: readonly SplitPlan[];
}

function includesAll(all: readonly number[], some: readonly number[]): boolean {
  return some.every((item) => all.includes(item));
}

function makePlan(guards: StationGuards, keyOrder: readonly number[], oddSlots: readonly number[]): JoinPlan {
  const { inputs } = guards.station;
  const allSlots = [...inputs.keys()];
  const keysOf = (slot: number): readonly number[] => known(guards.slotKeys[slot]);
  const slotPlans: SlotPlan[] = [];
  const splits: SplitPlan[] = [];
  let ids = 0;

  const isFiltered = (slot: number): boolean =>
    known(guards.ownConstraints[slot]).some((own) => own.kind === "filter" || own.slots.length === 1);
  const likeness = allSlots.map((slot) => {
    if (oddSlots.includes(slot) || isFiltered(slot)) return `${slot}`;
    const pairs = guards.pairs
      .filter(({ slots }) => slots.includes(slot))
      .map(({ describe, slots }) => [describe, slots.map((other) => (other === slot ? "own" : other))]);
    return JSON.stringify([known(inputs[slot]).index, keysOf(slot), pairs]);
  });

  function planSlot(slot: number, fixed: readonly number[]): SlotPlan {
    const rivals = allSlots.filter(
      (other) => inputs[other] === inputs[slot] && includesAll(keysOf(other), keysOf(slot)),
    );
    const plan: SlotPlan = {
      kind: "slot",
      id: ids++,
      slots: [slot],
      fixedKeys: fixed.filter((key) => keysOf(slot).includes(key)),
      fewestOffers: isFiltered(slot) ? 1 : rivals.length,
      sharesPlace: allSlots.some((other) => other !== slot && inputs[other] === inputs[slot]),
      pairs: guards.pairs.filter(({ slots }) => slots.includes(slot)),
      twins: allSlots.filter((other) => likeness[other] === likeness[slot]),
    };
    slotPlans[slot] = plan;
    return plan;
  }

  function planSplit(slots: readonly number[], fixed: readonly number[]): SplitPlan | undefined {
    const fixedKeys = fixed.filter((key) => slots.some((slot) => keysOf(slot).includes(key)));
    for (const key of keyOrder.filter((key) => !fixed.includes(key))) {
      const namingSlot = slots.find((slot) => includesAll(keysOf(slot), [...fixedKeys, key]));
      if (namingSlot === undefined) continue;
      const group = planProduct(slots, [...fixedKeys, key]);
      const plan: SplitPlan = { kind: "split", id: ids++, slots, fixedKeys, key, namingSlot, group };
      splits.push(plan);
      return plan;
    }
    return undefined;
  }

  function planProduct(slots: readonly number[], fixed: readonly number[]): ProductPlan {
    const openKeys = keyOrder.filter((key) => !fixed.includes(key) && slots.some((slot) => keysOf(slot).includes(key)));
    let tied = slots.map((slot) => [slot]);
    for (const key of openKeys) {
      const sharing = tied.filter((set) => set.some((slot) => keysOf(slot).includes(key)));
      tied = [...tied.filter((set) => !sharing.includes(set)), sharing.flat().sort((a, b) => a - b)];
    }
    const parts = tied
      .sort((a, b) => known(a[0]) - known(b[0]))
      .flatMap((set): ProductPlan["parts"] => {
        const split = set.length > 1 ? planSplit(set, fixed) : undefined;
        return split ? [split] : set.map((slot) => planSlot(slot, fixed));
      });
    const spansParts = (tested: { readonly slots: readonly number[] }): boolean =>
      includesAll(slots, tested.slots) && !parts.some((part) => includesAll(part.slots, tested.slots));
    return {
      parts,
      isWhole: slots.length === inputs.length,
      sharesPlaces: new Set(slots.map((slot) => inputs[slot])).size < slots.length,
      pairs: guards.pairs.filter(spansParts),
      looseKeys: openKeys.filter((key) => spansParts(known(guards.keys[key]))),
    };
  }

  return { root: planProduct(allSlots, []), slots: slotPlans, splits };
}

const PLANS = new WeakMap<StationGuards, Map<string, JoinPlan>>();

/** How a station's slots are indexed, when keys are split in this order. An odd slot has no twin. Each plan is made once. */
export function joinPlan(guards: StationGuards, keyOrder: readonly number[], oddSlots: readonly number[]): JoinPlan {
  const plans = PLANS.get(guards) ?? new Map<string, JoinPlan>();
  const name = `${keyOrder} ${oddSlots}`;
  const plan = plans.get(name) ?? makePlan(guards, keyOrder, oddSlots);
  PLANS.set(guards, plans.set(name, plan));
  return plan;
}
