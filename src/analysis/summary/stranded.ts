import { addTo } from "../../common/collections";
import { placeAt } from "../../factory/places";
import type { BlockedReason, BoardWork, Snapshot } from "../../kernel/step";
import type { Plan } from "./plan";
import { Prospects } from "./prospects";

/** A cursor never runs back, so these last for as long as the Work's binding stays the same. */
const LASTING_REASONS = new Set<BlockedReason | undefined>(["no-rule", "rule-exhausted"]);

/** The waiting Work, finished or not, that no station can ever take, leaving its dependencies aside. */
function untakenWork(plan: Plan, snapshot: Snapshot): Set<string> {
  const prospects = new Prospects(plan, snapshot);
  const reasons = new Map(snapshot.blocked().map(({ workId, reason }) => [workId, reason]));
  const untaken = new Set<string>();
  for (const work of snapshot.works()) {
    if (work.dispatchId !== undefined) continue;
    const lacksRule = LASTING_REASONS.has(reasons.get(work.workId)) && prospects.hasOneBinding(work);
    if (lacksRule || !prospects.mayBeTaken(work)) untaken.add(work.workId);
  }
  return untaken;
}

/**
 * The ids of the Work that could never move, however long the run went on with no command from a host. Finished Work
 * is among them. Whatever cannot be proved is left out.
 */
export function immovableWork(plan: Plan, snapshot: Snapshot): ReadonlySet<string> {
  const untaken = untakenWork(plan, snapshot);
  const immovable = new Set<string>();
  const dependents = new Map<string, { work: BoardWork; requiredState: string }[]>();
  /** For each Work, how many of its targets may yet fail and take it along. */
  const threats = new Map<BoardWork, number>();
  const gated = new Set<BoardWork>();

  function judge(work: BoardWork): void {
    const { isFinished, workType } = placeAt(plan.net, work);
    const mayCascade = !isFinished && workType.failed !== undefined && (threats.get(work) ?? 0) > 0;
    const isHeldBack = untaken.has(work.workId) || gated.has(work);
    if (work.dispatchId === undefined && isHeldBack && !mayCascade) immovable.add(work.workId);
  }

  for (const work of snapshot.works()) {
    for (const { workId, requiredState } of work.dependsOn ?? []) {
      if (snapshot.work(workId)) {
        addTo(dependents, workId, { work, requiredState });
        threats.set(work, (threats.get(work) ?? 0) + 1);
      } else gated.add(work);
    }
    judge(work);
  }
  // A set's iteration reaches what is added meanwhile, so this follows whole chains.
  for (const workId of immovable) {
    const state = snapshot.work(workId)?.state;
    for (const { work, requiredState } of dependents.get(workId) ?? []) {
      threats.set(work, (threats.get(work) ?? 0) - 1);
      if (state !== requiredState) gated.add(work);
      judge(work);
    }
  }
  return immovable;
}
