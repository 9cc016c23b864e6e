import type { Policy, PolicyStation, WaitingWork } from "./policy";

/** More inputs in PROCESSING states; then logical moves, workers, and workers on a schedule. */
function priority({ processingInputs, kind, isScheduled }: PolicyStation): number {
  return -3 * processingInputs + (kind === "logical" ? 0 : isScheduled && kind === "worker" ? 2 : 1);
}

/** The hosted runtime's order: Work under way before new Work, and the lineage that first finished a dispatch first. */
export const hostedOrder: Policy = Object.assign((work: WaitingWork) => work.firstDoneElapsedMs ?? Infinity, {
  id: "hosted",
  priority,
});
