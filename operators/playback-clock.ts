import type { Observable } from "rxjs";

/** A player's position, as it offers it to the operators of a projection. */
interface Offer {
  readonly positionMs$: Observable<number>;
  isTaken: boolean;
}

let offer: Offer | undefined;
const gauges = new WeakSet<object>();

/**
 * Offers a clock to the gauges that are subscribed within `subscribe`, however deep in a pipe, and says whether one
 * took it. Ticks that were sent down the pipe instead would be counted as Steps by every other operator.
 */
export function offerClock(positionMs$: Observable<number>, subscribe: () => void): boolean {
  const outer = offer;
  const own = { positionMs$, isTaken: false };
  offer = own;
  try {
    subscribe();
  } finally {
    offer = outer;
  }
  return own.isTaken;
}

export function takeClock(): Observable<number> | undefined {
  if (offer) offer.isTaken = true;
  return offer?.positionMs$;
}

/** Marks an operator that answers for any time that the clock gives it, even one before its last input. */
export function asGauge<Operator extends object>(operator: Operator): Operator {
  gauges.add(operator);
  return operator;
}

export function isGauge(operator: object): boolean {
  return gauges.has(operator);
}
