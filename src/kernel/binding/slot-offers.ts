import { known, Queue } from "../../common";
import type { SlotPlan } from "./join-plan";
import type { Holder, Judge, Offer, Part, Restriction } from "./part";
import { alone, type Binding, BY_RANK, compareArrivals, compareRanks, type Order } from "./ranking";

/** The offers for one slot that have the same values for its keys. */
export class SlotOffers implements Part {
  readonly holders = new Set<Holder>();
  /** Those that are of no use count too, until they are withdrawn. */
  #count = 0;
  /** Whether a holder may have counted on its offers since it last heard of a new one. */
  #isRead = false;
  readonly #byRank = new Queue<Offer>(compareRanks);
  /** Made when it is first needed, which with one input or one offer it never is. */
  #byArrival: Queue<Offer> | undefined;

  constructor(
    private readonly plan: SlotPlan,
    private readonly judge: Judge,
  ) {}

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  get hasChoice(): boolean {
    return this.#byRank.size > 1;
  }

  add(offer: Offer): void {
    offer.part = this;
    this.#count += 1;
    this.#byRank.push(offer);
    this.#byArrival?.push(offer);
    if (this.#isRead) for (const holder of this.holders) holder.noteAddition();
    this.#isRead = false;
  }

  retire(offer: Offer): void {
    if (!offer.isLive) return;
    offer.isLive = false;
    this.#byRank.noteRemoval();
    this.#byArrival?.noteRemoval();
  }

  remove(offer: Offer): void {
    this.retire(offer);
    this.#count -= 1;
  }

  best(order: Order, restriction?: Restriction): Binding<Offer> | undefined {
    this.#isRead = true;
    if (this.#count < this.plan.fewestOffers) return undefined;
    const queue = this.#queue(order);
    if (restriction) return this.#bestRestricted(queue, restriction);
    // An offer of no use leaves the queue as it is judged.
    for (let offer = queue.peek(); offer; offer = queue.peek()) if (this.judge.isUsable(offer)) return alone(offer);
    return undefined;
  }

  #bestRestricted(queue: Queue<Offer>, { pinned, pinnedWork, banned }: Restriction): Binding<Offer> | undefined {
    const slot = known(this.plan.slots[0]);
    const pin = pinned[slot];
    if (pin) return pin.part === this && this.judge.isUsable(pin) ? alone(pin) : undefined;
    const isTaken = (offer: Offer): boolean => pinnedWork.has(offer.token) || this.#isBanned(offer, banned[slot]);
    // The other twins can have only what the last can. Without enough for all, every order of them would be tried.
    const { twins } = this.plan;
    let wanted = twins.findLast((twin) => !pinned[twin]) === slot ? twins.filter((twin) => !pinned[twin]).length : 1;
    if (wanted > 1 && !queue.firstExcept((offer) => isTaken(offer) || --wanted > 0)) return undefined;
    for (let offer = queue.firstExcept(isTaken); offer; offer = queue.firstExcept(isTaken)) {
      if (this.judge.isUsable(offer)) return alone(offer);
    }
    return undefined;
  }

  #isBanned(offer: Offer, banned: Restriction["banned"][number]): boolean {
    if (!banned) return false;
    if (banned.has(offer.token)) return true;
    if (this.plan.sharesPlace) return false;
    const likeness = this.judge.likenessOf(offer);
    const like = likeness === undefined ? undefined : banned.get(likeness);
    return like !== undefined && like.rank <= offer.rank && compareArrivals(like, offer) <= 0;
  }

  /** Arrival agrees with time, so two queues serve all four orders. */
  #queue(order: Order): Queue<Offer> {
    if (order & BY_RANK || !this.hasChoice) return this.#byRank;
    if (!this.#byArrival) {
      this.#byArrival = new Queue<Offer>(compareArrivals);
      for (const offer of this.#byRank.sorted().sort(compareArrivals)) this.#byArrival.push(offer);
    }
    return this.#byArrival;
  }
}
