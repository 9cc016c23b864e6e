import { addTo, known } from "../../common/collections";
import type { Token } from "../ledger/rows";
import { type Binding, better, bindingOf, compareTimes } from "./binding";
import type { JoinPlan } from "./join-plan";
import { byRank, type Line, type Offer } from "./line";

/** Only a join of many inputs of one place, nearly all obstructed, can come near this. */
const MOST_TRIED = 2_000_000;

/**
 * The best binding, if only rank mattered. The earliest seniority comes from one slot, and every other key favours
 * the oldest Work, so it is one slot's best-ranked Work with each other slot's oldest.
 */
export function bestByRank(lines: readonly Line[], plan: JoinPlan): Binding | undefined {
  let best: Binding | undefined;
  let hasTriedOldest = false;
  for (let anchor = 0; anchor < lines.length; anchor++) {
    const { ranked, oldest } = known(lines[anchor]);
    const senior = ranked.peek() as Offer;
    if (senior === oldest.peek()) {
      if (hasTriedOldest) continue;
      hasTriedOldest = true;
    }
    const inputs: (Token | undefined)[] = lines.map((_, slot) => (slot === anchor ? senior.token : undefined));
    lines.forEach((line, slot) => {
      inputs[slot] ??= (
        plan.sharesPlaces ? line.oldest.firstExcept(({ token }) => inputs.includes(token)) : line.oldest.peek()
      )?.token;
    });
    if (inputs.includes(undefined)) return undefined;
    best = better(best, bindingOf(plan.orderTwins(inputs as Token[])));
  }
  return best;
}

/** A line's Work in entry order. Of Work that is alike, only the `width` oldest and best-ranked can matter. */
export function shortlist(line: Line, width: number, likeness: ((token: Token) => string) | undefined): Token[] {
  const offers = line.oldest.sorted();
  if (!likeness) return offers.map(({ token }) => token);
  const alike = new Map<string, Offer[]>();
  for (const offer of offers) addTo(alike, likeness(offer.token), offer);
  const kept = new Set(
    [...alike.values()].flatMap((group) => [...group.slice(0, width), ...group.sort(byRank).slice(0, width)]),
  );
  return offers.filter((offer) => kept.has(offer)).map(({ token }) => token);
}

/**
 * Visits bindings in first-in, first-out order, until `visit` returns true. `isHopeless` prunes a partial one.
 * A `pinned` slot has one candidate, and stands outside the order of its twins.
 */
export function walkBindings(
  candidates: readonly (readonly Token[])[],
  plan: JoinPlan,
  visit: (inputs: readonly Token[]) => boolean,
  { isHopeless, pinned }: { isHopeless?: (partial: readonly Token[]) => boolean; pinned?: number },
): void {
  const partial: Token[] = [];
  let tried = 0;
  // The depth is a station's number of inputs, which validation limits.
  const extend = (slot: number): boolean => {
    if (slot === candidates.length) return visit(partial);
    const twin =
      slot === pinned ? undefined : known(plan.twins[slot]).findLast((other) => other < slot && other !== pinned);
    const after = twin === undefined ? -1 : known(partial[twin]).entry;
    for (const token of known(candidates[slot])) {
      if (++tried > MOST_TRIED) return true;
      if (token.entry <= after || partial.includes(token)) continue;
      partial.push(token);
      if (!isHopeless?.(partial) && extend(slot + 1)) return true;
      partial.pop();
    }
    return false;
  };
  extend(0);
}

/** The best binding that `canRun`, for when the best by rank cannot. */
export function bestThatRuns(
  candidates: readonly (readonly Token[])[],
  plan: JoinPlan,
  canRun: (inputs: readonly Token[]) => boolean,
): Binding | undefined {
  // The best keys that the slots from each one on could still bring.
  const prospects = [...candidates, []].map((_, slot) => bindingOf(candidates.slice(slot).flat()));
  let best: Binding | undefined;
  const isHopeless = (partial: readonly Token[]): boolean => {
    if (!best) return false;
    const [own, rest] = [bindingOf(partial), known(prospects[partial.length])];
    const bound = {
      seniorityMs: Math.min(own.seniorityMs, rest.seniorityMs),
      queuedMs: Math.min(own.queuedMs, rest.queuedMs),
    };
    return compareTimes(bound, best) >= 0;
  };
  const visit = (inputs: readonly Token[]): boolean => {
    if (canRun(inputs)) best = better(best, bindingOf([...inputs]));
    return false;
  };
  walkBindings(candidates, plan, visit, { isHopeless });
  return best;
}
