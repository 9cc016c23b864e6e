import TinyQueue from "tinyqueue";
import { checkedRank, type Policy, type WaitingWork } from "../../../schedulers";
import { known } from "../../common";
import type { Token } from "../../events";
import type { Constraint, Kin, Place, Station } from "../../model";
import type { RuleDemand } from "../rule-book";
import { Join } from "./join";
import { LoneInput } from "./lone-input";
import type { Bindings, Offer } from "./part";
import { type Binding, BY_RANK, BY_RANK_AND_TIME, better, type Order, withTimeWork } from "./ranking";
import { holdsUpYounger, type StationGuards } from "./station-guards";

/** All that binding knows of a Work on the board. */
export interface BindableWork {
  readonly token: Token;
  readonly isWaiting: boolean;
  /** Whether its dependencies hold. */
  readonly isEligible: boolean;
  /** Binding's own record of where it has offered this Work. */
  offers: PlacedOffer | undefined;
}

export interface PlacedOffer extends Offer {
  readonly work: BindableWork;
  readonly matcher: Matcher;
  /** Undefined once it is withdrawn. */
  join: Bindings | undefined;
  /** The same Work's next offer. */
  readonly next: PlacedOffer | undefined;
}

/** Work that came on the board earlier is older. */
function ageOf({ work }: Token): number {
  return work.slot;
}

function waitingWork({ work, payload, queuedMs, firstDoneMs }: Token, { workType, state }: Place): WaitingWork {
  return {
    workId: work.workId,
    name: work.name,
    workType: workType.name,
    state,
    tags: work.tags,
    payload,
    birthOrder: work.slot,
    queuedElapsedMs: queuedMs,
    firstDoneElapsedMs: firstDoneMs,
    origin: work.origin,
  };
}

/** One station's offers, and the best binding among them that its guards and the scenario's rules let run. */
export class Matcher {
  /** For the binder: whether it is among those that may have a binding. */
  isListed = false;
  /** Where only some Work has a rule, there is one for each slot that could bring the rule. */
  readonly #joins: readonly Bindings[];
  /** The bindings that would run but for the parent's children, with the parent's age as their rank. */
  readonly #waitingParents: Join | undefined;
  #firstWaitingParent: Token | undefined;
  /** Parents whose offers were passed over for an older one's sake, oldest first. */
  readonly #heldUp = new TinyQueue<BindableWork>([], (a, b) => ageOf(a.token) - ageOf(b.token));
  readonly #isHeldUp = new Set<BindableWork>();

  constructor(
    /** In the lane that this serves. */
    readonly station: Station,
    readonly guards: StationGuards,
    private readonly kin: Kin,
    readonly demand: RuleDemand | undefined,
    private readonly policy: Policy,
  ) {
    const hasParents = guards.parentSlot !== undefined;
    this.#waitingParents = hasParents ? new Join(guards, kin, {}) : undefined;
    this.#joins = (demand?.ruleSlots ?? [undefined]).map((ruleSlot) => {
      if (this.station.inputs.length === 1 && !demand && !hasParents) return new LoneInput();
      const isOfUse = (offer: Offer): boolean =>
        (demand?.mayBeMetWith(offer.token, offer.slot, offer.slot === ruleSlot) ?? true) &&
        !this.#holdUp(offer as PlacedOffer);
      return new Join(
        guards,
        kin,
        { offer: demand || hasParents ? isOfUse : undefined, inputs: demand?.isMetBy, likeness: demand?.likenessOf },
        [...(demand?.oddSlots ?? []), ...(ruleSlot === undefined ? [] : [ruleSlot])],
      );
    });
  }

  /** Offers Work for a slot, unless a guard turns it down by itself. */
  offer(work: BindableWork, slot: number): void {
    const { token } = work;
    const unmet = this.unmetAlone(token, slot);
    if (!unmet) {
      const waiting = waitingWork(token, known(this.station.inputs[slot]));
      const rank = checkedRank(this.policy(waiting, this.station.name), waiting.name);
      const tie = this.policy.tieBreak ? checkedRank(this.policy.tieBreak(waiting), waiting.name) : 0;
      for (const join of this.#joins) this.#place(join, work, slot, rank, tie);
    }
    if (!this.#waitingParents) return;
    const isParent = slot === this.guards.parentSlot;
    if (isParent ? unmet && holdsUpYounger(unmet) : !unmet) {
      this.#place(this.#waitingParents, work, slot, isParent ? ageOf(token) : Infinity, 0);
    }
  }

  best(order: Order = BY_RANK_AND_TIME): Binding | undefined {
    if (this.#joins.length === 1) return (this.#joins[0] as Bindings).best(order);
    let best: Binding | undefined;
    for (const join of this.#joins) best = better(best, join.best(order), order);
    return best;
  }

  /** Time Work that was queued before all of the best binding leaves time out of the choice. */
  bestWith(timeWork: Token): Binding | undefined {
    const best = this.best();
    const chosen = best && timeWork.queuedMs <= best.queuedMs ? this.best(BY_RANK) : best;
    return chosen && withTimeWork(chosen, timeWork);
  }

  /** Finds the first parent that waits for its children. Returns the Work that is no longer held up. */
  judgeParents(): BindableWork[] {
    const { offers = [] } = this.#waitingParents?.best(BY_RANK) ?? {};
    this.#firstWaitingParent = offers.find(({ slot }) => slot === this.guards.parentSlot)?.token;
    const freed: BindableWork[] = [];
    for (let work = this.#heldUp.peek(); work && !this.#isBehind(work.token); work = this.#heldUp.peek()) {
      this.#heldUp.pop();
      this.#isHeldUp.delete(work);
      freed.push(work);
    }
    return freed;
  }

  /** The older parent that holds this Work up in this slot. */
  parentAheadOf(token: Token, slot: number): Token | undefined {
    return slot === this.guards.parentSlot && this.#isBehind(token) ? this.#firstWaitingParent : undefined;
  }

  unmetAlone(token: Token, slot: number): Constraint | undefined {
    return this.guards.unmetAlone(token, slot, this.kin);
  }

  hasBindingWith(work: BindableWork, slot: number): boolean {
    for (let offer = work.offers; offer; offer = offer.next) {
      const { join } = offer;
      if (offer.slot === slot && join && this.#joins.includes(join) && join.hasBindingWith(offer)) return true;
    }
    return false;
  }

  #isBehind(token: Token): boolean {
    return this.#firstWaitingParent !== undefined && ageOf(this.#firstWaitingParent) < ageOf(token);
  }

  #holdUp({ work, token, slot }: PlacedOffer): boolean {
    if (!this.parentAheadOf(token, slot)) return false;
    if (!this.#isHeldUp.has(work)) this.#heldUp.push(work);
    this.#isHeldUp.add(work);
    return true;
  }

  #place(join: Bindings, work: BindableWork, slot: number, rank: number, tie: number): void {
    const { token, offers: next } = work;
    const values = this.guards.valuesOf(token, slot);
    work.offers = {
      token,
      slot,
      rank,
      tie,
      queuedMs: token.queuedMs,
      values,
      isLive: true,
      part: undefined,
      work,
      matcher: this,
      join,
      next,
    };
    join.add(work.offers);
  }
}
