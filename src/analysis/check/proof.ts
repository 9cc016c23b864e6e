import { assumptionsOf } from "./assumptions";
import type { Flow } from "./flow";
import type { Search } from "./search/search";
import type { Ladder } from "./search/setups";

/** Whether Work can be stranded or left unroutable. */
export interface Proof {
  /** `proved` that it cannot; `refuted` by a finding's scenario; or `open`. */
  readonly verdict: "proved" | "refuted" | "open";
  /** How many Work of each way in it covers. */
  readonly works: number;
  readonly states: number;
  /** Why not every state was judged, and what was. Always there if it is `open`. */
  readonly reason?: string;
  /** What it takes for granted. */
  readonly assumptions: readonly string[];
}

export function proofOf(search: Search, ladders: readonly Ladder[], works: number, flow: Flow): Proof {
  const { gaps, states, isRefuted, coversOneAlone } = search;
  const covered = coversOneAlone
    ? "Every state of one Work alone was judged."
    : "Only the shorter runs were all judged.";
  const why = [...gaps].join(", and ");
  return {
    verdict: isRefuted ? "refuted" : why ? "open" : "proved",
    works,
    states,
    ...(why && { reason: `${why.charAt(0).toUpperCase()}${why.slice(1)}. ${covered}` }),
    assumptions: assumptionsOf(ladders, flow),
  };
}
