import { at, known } from "../../common/collections";
import type { Constraint, Kin } from "../../factory/guards/guard";
import type { Station } from "../../factory/net";
import type { Token } from "../ledger/rows";

type Equal = Extract<Constraint, { kind: "equal" }>;

function slotsOf(constraint: Constraint): readonly number[] {
  return constraint.kind === "filter" ? [constraint.slot] : constraint.slots;
}

/** Joins equalities of one field that share a slot: if a is b's namesake and b is c's, all three are. */
function mergeEqualities(equalities: readonly Equal[]): Equal[] {
  let merged: Equal[] = [];
  for (const equality of equalities) {
    const overlapping = merged.filter(
      ({ field, slots }) => field === equality.field && slots.some((slot) => equality.slots.includes(slot)),
    );
    const slots = [...new Set([equality, ...overlapping].flatMap(slotsOf))];
    merged = [...merged.filter((other) => !overlapping.includes(other)), { ...equality, slots }];
  }
  return merged;
}

/**
 * How a station's guards are indexed. Those on a single Work decide whether it is offered at all. The widest
 * equalities make a key by which offers are grouped. What is left is checked on whole bindings.
 */
export class JoinPlan {
  readonly isKeyed: readonly boolean[];
  /** For each slot, the slots that cannot be told from it, itself included. Such twins are filled in entry order. */
  readonly twins: readonly (readonly number[])[];
  readonly sharesPlaces: boolean;
  /** Whether slots with different guards draw on one place. Filling those one by one could miss a binding. */
  readonly hasRivalSlots: boolean;
  /** Whether anything is left to check on whole bindings. */
  readonly hasResidue: boolean;
  readonly #bySlot: readonly (readonly Constraint[])[];
  readonly #keys: readonly Equal[];
  readonly #residue: readonly Constraint[];

  constructor(
    { inputs, constraints }: Station,
    private readonly kin: Kin,
  ) {
    const equalities = mergeEqualities(constraints.filter((constraint) => constraint.kind === "equal"))
      .filter(({ slots }) => slots.length > 1)
      .sort((a, b) => b.slots.length - a.slots.length);
    const keyed = equalities[0]?.slots ?? [];
    this.#keys = equalities.filter(({ slots }) => keyed.every((slot) => slots.includes(slot)));
    this.#residue = [
      ...equalities.filter((equality) => !this.#keys.includes(equality)),
      ...constraints.filter(({ kind }) => kind === "pair"),
    ];
    this.#bySlot = inputs.map((_, slot) => constraints.filter((constraint) => slotsOf(constraint).includes(slot)));
    const likeness = inputs.map(({ index }, slot) =>
      [index, ...at(this.#bySlot, slot).map((constraint) => constraints.indexOf(constraint))].join(),
    );
    this.isKeyed = inputs.map((_, slot) => keyed.includes(slot));
    this.twins = likeness.map((own) => [...likeness.keys()].filter((slot) => likeness[slot] === own));
    this.sharesPlaces = new Set(inputs).size < inputs.length;
    this.hasRivalSlots = new Set(inputs).size < new Set(likeness).size;
    this.hasResidue = this.#residue.length > 0;
  }

  /** The first guard that this Work fails by itself. */
  unmetAlone(token: Token, slot: number): Constraint | undefined {
    for (const constraint of known(this.#bySlot[slot])) {
      if (constraint.kind === "filter" && !constraint.holds(token, this.kin)) return constraint;
      if (constraint.kind === "equal" && constraint.keyOf(token, slot) === undefined) return constraint;
    }
    return undefined;
  }

  /** Undefined in a slot that is not keyed. */
  keyOf(token: Token, slot: number): string | undefined {
    if (!this.isKeyed[slot]) return undefined;
    if (this.#keys.length === 1) return known(this.#keys[0]).keyOf(token, slot);
    return JSON.stringify(this.#keys.map((key) => key.keyOf(token, slot)));
  }

  residueHolds(inputs: readonly Token[]): boolean {
    return this.#residue.every((constraint) => {
      const slots = slotsOf(constraint);
      if (constraint.kind === "pair")
        return constraint.holds(at(inputs, known(slots[0])), at(inputs, known(slots[1])), this.kin);
      return new Set(slots.map((slot) => (constraint as Equal).keyOf(known(inputs[slot]), slot))).size === 1;
    });
  }

  /** Puts the Work of twin slots into entry order, in place. */
  orderTwins(inputs: Token[]): Token[] {
    for (const [slot, twins] of this.sharesPlaces ? this.twins.entries() : []) {
      if (twins.length === 1 || twins[0] !== slot) continue;
      const ordered = twins.map((twin) => known(inputs[twin])).sort((a, b) => a.entry - b.entry);
      for (const [index, twin] of twins.entries()) inputs[twin] = known(ordered[index]);
    }
    return inputs;
  }
}
