import { Commit } from "./commit";
import type { Counters } from "./rows";

/** What readers may know of a run: its last accepted batch, and when the next step is due. */
export class Ledger {
  latest: Commit;
  /** Whatever the scenario's `until`; Infinity if nothing more can happen. */
  nextStepMs = Infinity;

  constructor(counters: Counters, policyId: string | undefined) {
    this.latest = new Commit({ ...counters }, policyId, [], undefined);
  }
}
