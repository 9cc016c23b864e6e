import { known } from "../../common";
import type { Token } from "../../events";
import type { Constraint, Kin, Station } from "../../model";

type Filter = Extract<Constraint, { kind: "filter" }>;
type Equality = Extract<Constraint, { kind: "equal" }>;
export type Pair = Extract<Constraint, { kind: "pair" }>;

/** A Work's value for each of a station's keys, by the key's index; undefined for those that its slot is not in. */
export type KeyValues = readonly (string | undefined)[];
const NO_VALUES: KeyValues = [];

/** Joins equalities of one field that share a slot: if a is b's namesake and b is c's, all three are. */
function mergeEqualities(equalities: readonly Equality[]): Equality[] {
  let merged: Equality[] = [];
  for (const equality of equalities) {
    const overlapping = merged.filter(
      ({ field, slots }) => field === equality.field && slots.some((slot) => equality.slots.includes(slot)),
    );
    const slots = [...new Set([equality, ...overlapping].flatMap(({ slots }) => slots))];
    merged = [...merged.filter((other) => !overlapping.includes(other)), { ...equality, slots }];
  }
  return merged.sort((a, b) => Math.min(...a.slots) - Math.min(...b.slots));
}

/** A station's constraints, sorted by how they are indexed. */
export class StationGuards {
  /** The values that several slots must share. */
  readonly keys: readonly Equality[];
  readonly pairs: readonly Pair[];
  /** By slot: the indexes of its keys. */
  readonly slotKeys: readonly (readonly number[])[];
  /** By slot: what a Work must meet by itself. A key's value must be there. */
  readonly ownConstraints: readonly (readonly (Filter | Equality)[])[];
  /** The slot whose Work waits its turn by age, if one does. */
  readonly parentSlot: number | undefined;

  constructor(readonly station: Station) {
    const { inputs, constraints } = station;
    const equalities = constraints.filter((constraint) => constraint.kind === "equal");
    const filters = constraints.filter((constraint) => constraint.kind === "filter");
    this.keys = mergeEqualities(equalities).filter(({ slots }) => slots.length > 1);
    this.pairs = constraints.filter((constraint) => constraint.kind === "pair");
    this.slotKeys = inputs.map((_, slot) => this.keys.flatMap(({ slots }, key) => (slots.includes(slot) ? key : [])));
    this.ownConstraints = inputs.map((_, slot) => [
      ...equalities.filter(({ slots }) => slots.includes(slot)),
      // Those that hold up younger Work come last: when one is the first that fails, no other kind does.
      ...filters
        .filter((filter) => filter.slot === slot)
        .sort((a, b) => Number(holdsUpYounger(a)) - Number(holdsUpYounger(b))),
    ]);
    this.parentSlot = filters.find(holdsUpYounger)?.slot;
  }

  /** The first constraint that this Work fails by itself. */
  unmetAlone(token: Token, slot: number, kin: Kin): Constraint | undefined {
    for (const constraint of known(this.ownConstraints[slot])) {
      const holds =
        constraint.kind === "filter" ? constraint.holds(token, kin) : constraint.keyOf(token, slot) !== undefined;
      if (!holds) return constraint;
    }
    return undefined;
  }

  valuesOf(token: Token, slot: number): KeyValues {
    if (this.keys.length === 0) return NO_VALUES;
    return this.keys.map((key) => (key.slots.includes(slot) ? key.keyOf(token, slot) : undefined));
  }
}

export function holdsUpYounger(constraint: Constraint): boolean {
  return constraint.kind === "filter" && constraint.holdsUpYounger === true;
}
