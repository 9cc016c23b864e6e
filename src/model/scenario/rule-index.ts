import { addTo, known, oncePer } from "../../common";
import type { GuardedWork } from "../factory/guards/guard";
import type { Rule, StationRule } from "./script";
import { selectorTerms, workTerms } from "./selector";

/** A station's rules by what their selectors ask of Work, so that finding one does not mean trying them all. */
export class RuleIndex {
  /** The last rule, if it fits every binding. */
  readonly fallback: StationRule | undefined;
  /** The cursor scopes of the rules that can run out. */
  readonly runningOut: ReadonlySet<Rule["scope"]>;
  /** The first rule that Work in each slot could bring. */
  readonly #firstBySlot = new Map<number, StationRule>();
  /** Each rule is filed, in order, under the rarest of its terms. */
  readonly #byTerm = new Map<string, StationRule[]>();
  readonly #asksForPayload: boolean;

  constructor(rules: readonly StationRule[]) {
    this.fallback = rules.find(({ fits }) => !fits);
    this.runningOut = new Set(rules.filter(({ rule }) => rule.canRunOut).map(({ rule }) => rule.scope));
    const selective = rules.filter(({ fits }) => fits);
    const terms = selective.map(({ rule }) => selectorTerms(known(rule.selector.input)));
    const uses = new Map<string, number>();
    for (const term of terms.flat()) uses.set(term, (uses.get(term) ?? 0) + 1);
    for (const [index, found] of selective.entries()) {
      const rarest = known(terms[index]).reduce((a, b) => (known(uses.get(b)) < known(uses.get(a)) ? b : a));
      addTo(this.#byTerm, rarest, found);
      for (const slot of found.slots) if (!this.#firstBySlot.has(slot)) this.#firstBySlot.set(slot, found);
    }
    this.#asksForPayload = selective.some(({ rule }) => rule.selector.input?.payloadHash !== undefined);
  }

  /** The slots in which some Work has a rule of its own. */
  get selectingSlots(): number[] {
    return [...this.#firstBySlot.keys()];
  }

  /** The first rule that fits every binding with this Work in this slot. */
  firstFor(work: GuardedWork, slot: number): StationRule | undefined {
    let first = this.fallback;
    if (!this.#firstBySlot.has(slot)) return first;
    for (const term of workTerms(work, this.#asksForPayload)) {
      const found = this.#byTerm.get(term)?.find(({ slots, fits }) => slots.includes(slot) && fits?.(work));
      first = earlier(first, found);
    }
    return first;
  }

  /** The first rule that fits a binding. */
  firstForAll(inputs: readonly GuardedWork[]): StationRule | undefined {
    let first = this.fallback;
    if (this.#firstBySlot.size === 0) return first;
    for (const slot of this.#firstBySlot.keys()) first = earlier(first, this.firstFor(known(inputs[slot]), slot));
    return first;
  }

  /** Whether Work in another slot could bring a rule that comes before this one, or any rule if there is none. */
  canBeOverruled(own: StationRule | undefined, slot: number): boolean {
    for (const [other, first] of this.#firstBySlot) if (other !== slot && earlier(own, first) !== own) return true;
    return false;
  }
}

function earlier(a: StationRule | undefined, b: StationRule | undefined): StationRule | undefined {
  return a && (!b || a.rule.index <= b.rule.index) ? a : b;
}

/** The index of a station's rules, made once. */
export const ruleIndexOf = oncePer((rules: readonly StationRule[]) => new RuleIndex(rules));
