import type { Token } from "../../events";

/** What decides between the bindings of two stations of one priority. Of several Work, each key is their lowest. */
export interface Standing {
  readonly rank: number;
  readonly queuedMs: number;
}

/** One Work in one slot. Its rank must not change while it waits. */
export interface Ranked extends Standing {
  readonly token: Token;
  readonly slot: number;
  /** Orders Work that was queued at one instant. */
  readonly tie: number;
}

/** Work for some or all of a station's slots, in slot order. */
export interface Binding<Offer extends Ranked = Ranked> extends Standing {
  readonly offers: readonly Offer[];
}

/**
 * Which keys of a standing count, before arrival does. Bindings compete by both. A part of one needs the other orders
 * too, since the lowest rank or the earliest time may come from another part.
 */
export type Order = 0 | 1 | 2 | 3;
export const BY_ARRIVAL = 0;
export const BY_TIME = 1;
export const BY_RANK = 2;
export const BY_RANK_AND_TIME = 3;

function compareNumbers(a: number, b: number): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** By time queued, then by the policy's tie-break, then first in, first out. It never ties. */
export function compareArrivals(a: Ranked, b: Ranked): number {
  return a.queuedMs - b.queuedMs || a.tie - b.tie || a.token.entry - b.token.entry;
}

export function compareRanks(a: Ranked, b: Ranked): number {
  return compareNumbers(a.rank, b.rank) || compareArrivals(a, b);
}

export function compareStandings(a: Standing, b: Standing, order: Order = BY_RANK_AND_TIME): number {
  return (
    (order & BY_RANK && compareNumbers(a.rank, b.rank)) || (order & BY_TIME && compareNumbers(a.queuedMs, b.queuedMs))
  );
}

/** Compares two bindings of the same slots: by standing, then by arrival, slot by slot. */
export function compareBindings(a: Binding, b: Binding, order: Order): number {
  let result = compareStandings(a, b, order);
  for (let index = 0; result === 0 && index < a.offers.length; index++) {
    result = compareArrivals(a.offers[index] as Ranked, b.offers[index] as Ranked);
  }
  return result;
}

export function better<Found extends Binding>(
  a: Found | undefined,
  b: Found | undefined,
  order: Order,
): Found | undefined {
  return a && (!b || compareBindings(a, b, order) <= 0) ? a : b;
}

export function alone<Offer extends Ranked>(offer: Offer): Binding<Offer> {
  return { offers: [offer], rank: offer.rank, queuedMs: offer.queuedMs };
}

function isInSlotOrder(offers: readonly Ranked[]): boolean {
  return offers.every(({ slot }, index) => index === 0 || (offers[index - 1] as Ranked).slot < slot);
}

/** One binding, from bindings of different slots. */
export function combine<Offer extends Ranked>(parts: readonly Binding<Offer>[]): Binding<Offer> {
  const offers: Offer[] = [];
  let rank = Infinity;
  let queuedMs = Infinity;
  for (const part of parts) {
    rank = Math.min(rank, part.rank);
    queuedMs = Math.min(queuedMs, part.queuedMs);
    for (const offer of part.offers) offers.push(offer);
  }
  return { offers: isInSlotOrder(offers) ? [...offers] : offers.toSorted((a, b) => a.slot - b.slot), rank, queuedMs };
}

/** A binding with a schedule's time Work as its last input. */
export function withTimeWork(binding: Binding, token: Token): Binding {
  const offer = { token, slot: binding.offers.length, rank: Infinity, tie: 0, queuedMs: token.queuedMs };
  return combine([binding, alone(offer)]);
}

export function inputsOf({ offers }: Binding): Token[] {
  return offers.map(({ token }) => token);
}
