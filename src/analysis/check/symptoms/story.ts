import { at } from "../../../common";
import type { Action, Trace, TracedWork } from "../search/trace";

const MOST_DEEDS = 6;

/** `a task`, `an idea`. */
export function indefinite(noun: string): string {
  return `${/^[aeiou]/i.test(noun) ? "an" : "a"} ${noun}`;
}

/** The actions that `isNotable` picks, in order: `plan accepts, review rejects 3 times`. */
export function tell(trace: Trace, isNotable: (action: Action) => boolean): string {
  const counts = new Map<string, number>();
  for (const { deed } of trace.actions.filter(isNotable)) counts.set(deed, (counts.get(deed) ?? 0) + 1);
  const deeds = [...counts].map(([deed, count]) =>
    count > 1 ? `${deed} ${count === 2 ? "twice" : `${count} times`}` : deed,
  );
  return (deeds.length > MOST_DEEDS ? [at(deeds, 0), "...", ...deeds.slice(2 - MOST_DEEDS)] : deeds).join(", ");
}

/** What led some Work to where it is: the actions that decided it, and each setback of its lineage before those. */
export function storyOf(
  trace: Trace,
  items: readonly TracedWork[],
  decisive: readonly (Action | undefined)[],
  ending: string,
): string {
  const lineages = new Set(items.map(({ lineage }) => lineage));
  const endedAt = Math.max(...decisive.map((action) => action?.endedAt ?? 0));
  const deeds = tell(
    trace,
    (action) =>
      decisive.includes(action) ||
      (action.exit !== "accepted" &&
        action.endedAt < endedAt &&
        action.inputs.some(({ lineage }) => lineages.has(lineage))),
  );
  return deeds === "" ? `${ending}.` : `${deeds}: ${ending}.`;
}
