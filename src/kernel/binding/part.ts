import type { Token } from "../../events";
import type { Binding, Order, Ranked } from "./ranking";
import type { KeyValues, Pair } from "./station-guards";

/** A waiting Work's candidacy for one slot of one station. */
export interface Offer extends Ranked {
  readonly values: KeyValues;
  /** False once it is withdrawn, or found to be of no use. */
  isLive: boolean;
  /** Where it waits. The index sets it. */
  part: Part | undefined;
}

/** Narrows a question to some bindings. Both lists are by slot. Pinned Work is in no other slot. */
export interface Restriction {
  readonly pinned: readonly (Offer | undefined)[];
  readonly pinnedWork: ReadonlySet<Token>;
  /** An offer is banned by its token. If it is listed by its likeness, so are the like offers that it outranks. */
  readonly banned: readonly (ReadonlyMap<Token | string, Offer> | undefined)[];
  /** Whether any binding is as good an answer as the best. */
  readonly takesAny?: boolean;
}

/** A node of a join's index: all the ways to fill some slots, under given values of their keys. */
export interface Part {
  /** The groups that it is a part of. */
  readonly holders: Set<Holder>;
  readonly isEmpty: boolean;
  /** If not, every order gives the same binding. */
  readonly hasChoice: boolean;
  best(order: Order, restriction?: Restriction): Binding<Offer> | undefined;
}

export interface Holder {
  readonly owner: Part;
  /** One of its parts has a new offer. */
  noteAddition(): void;
}

/** What the parts ask of the index that they belong to. */
export interface Judge {
  /** Whether the offer is live and still of use. Once it is not, it never is again. */
  isUsable(offer: Offer): boolean;
  /** Whether a binding that was found earlier still stands. */
  stands(binding: Binding<Offer>): boolean;
  /** Whether the scenario lets a whole binding run. Once it does not, it never does again. */
  allows(binding: Binding<Offer>): boolean;
  pairHolds(pair: Pair, a: Offer, b: Offer): boolean;
  /** Offers with equal text are let run in the same bindings. Undefined if nothing is gained by knowing that. */
  likenessOf(offer: Offer): string | undefined;
  /** Whether an offer could take the place of a like one in any binding. */
  canStandIn(offer: Offer): boolean;
  twinsOf(slot: number): readonly number[];
}

/** A station's offers, and the bindings among them. */
export interface Bindings {
  add(offer: Offer): void;
  /** To be called once for each offer that was added. */
  remove(offer: Offer): void;
  best(order?: Order): Binding<Offer> | undefined;
  hasBindingWith(offer: Offer): boolean;
}
