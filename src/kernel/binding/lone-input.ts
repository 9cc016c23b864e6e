import { Queue } from "../../common";
import type { Bindings, Offer } from "./part";
import { alone, type Binding, compareRanks } from "./ranking";

/** The bindings of a station that takes one Work at a time, and any that it is offered. Most stations are such. */
export class LoneInput implements Bindings {
  readonly #offers = new Queue<Offer>(compareRanks);
  #best: Binding<Offer> | undefined;

  add(offer: Offer): void {
    this.#offers.push(offer);
  }

  remove(offer: Offer): void {
    offer.isLive = false;
    this.#offers.noteRemoval();
  }

  best(): Binding<Offer> | undefined {
    if (this.#offers.size === 0) return undefined;
    const first = this.#offers.peek() as Offer;
    if (this.#best?.offers[0] !== first) this.#best = alone(first);
    return this.#best;
  }

  hasBindingWith(offer: Offer): boolean {
    return offer.isLive;
  }
}
