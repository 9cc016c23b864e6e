import { at } from "../../../common";
import type { Item, Trace, Turn } from "../search/trace";

const MOST_DEEDS = 6;

/** `a task`, `an idea`. */
export function indefinite(noun: string): string {
  return `${/^[aeiou]/i.test(noun) ? "an" : "a"} ${noun}`;
}

/** The turns that `isNotable` picks, in order: `plan accepts, review rejects 3 times`. */
export function tell(trace: Trace, isNotable: (turn: Turn) => boolean): string {
  const counts = new Map<string, number>();
  for (const { deed } of trace.turns.filter(isNotable)) counts.set(deed, (counts.get(deed) ?? 0) + 1);
  const deeds = [...counts].map(([deed, count]) =>
    count > 1 ? `${deed} ${count === 2 ? "twice" : `${count} times`}` : deed,
  );
  return (deeds.length > MOST_DEEDS ? [at(deeds, 0), "...", ...deeds.slice(2 - MOST_DEEDS)] : deeds).join(", ");
}

/** What led some Work to where it is: the turns that decided it, and each setback of its lineage before those. */
export function storyOf(
  trace: Trace,
  items: readonly Item[],
  decisive: readonly (Turn | undefined)[],
  ending: string,
): string {
  const lineages = new Set(items.map(({ lineage }) => lineage));
  const endedAt = Math.max(...decisive.map((turn) => turn?.endedAt ?? 0));
  const deeds = tell(
    trace,
    (turn) =>
      decisive.includes(turn) ||
      (turn.exit !== "accepted" && turn.endedAt < endedAt && turn.inputs.some(({ lineage }) => lineages.has(lineage))),
  );
  return deeds === "" ? `${ending}.` : `${deeds}: ${ending}.`;
}
