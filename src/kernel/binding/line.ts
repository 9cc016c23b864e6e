import type { Token } from "../ledger/rows";
import { Queue } from "../queue";
import type { Matcher } from "./matcher";

/** A waiting Work's candidacy for one slot of one station. */
export interface Offer {
  readonly token: Token;
  readonly matcher: Matcher;
  readonly line: Line;
  /** The join key under which it waits, in a keyed slot. */
  readonly key: string | undefined;
  isLive: boolean;
  /** The same Work's next offer. */
  next: Offer | undefined;
}

/** Lineages that finished a dispatch earlier go first, and those that have finished none go last. */
export function seniorityOf(token: Token): number {
  return token.firstDoneMs ?? Infinity;
}

function byEntry(a: Offer, b: Offer): number {
  return a.token.entry - b.token.entry;
}

/** Entry order is also the order of time queued, so this is the whole ranking of single Work. */
export function byRank(a: Offer, b: Offer): number {
  const left = seniorityOf(a.token);
  const right = seniorityOf(b.token);
  return left === right ? byEntry(a, b) : left < right ? -1 : 1;
}

/** The offers for one slot, by rank and, for a join, also by age. */
export class Line {
  readonly ranked = new Queue<Offer>(byRank);
  readonly oldest: Queue<Offer>;

  constructor(isJoin: boolean) {
    this.oldest = isJoin ? new Queue<Offer>(byEntry) : this.ranked;
  }

  get size(): number {
    return this.ranked.size;
  }

  add(offer: Offer): void {
    this.ranked.push(offer);
    if (this.oldest !== this.ranked) this.oldest.push(offer);
  }

  remove(offer: Offer): void {
    offer.isLive = false;
    this.ranked.noteRemoval();
    if (this.oldest !== this.ranked) this.oldest.noteRemoval();
  }
}
