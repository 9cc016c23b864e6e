import type { CascadeMove, Eligibility, WorkChange } from "../../../operators";
import type { Request, RequestResult } from "../request";
import type { World } from "../world";

/** What a run is told to do next, and at what virtual time. */
export type Order =
  /** `step` takes the step that is due, and `wait` only moves the clock. `resume` opens a run from a board. */
  | { readonly type: "start" | "resume" | "step" | "wait" | "close"; readonly atMs: number }
  | { readonly type: "command"; readonly atMs: number; readonly request: Request; readonly id?: string | undefined };

/** One order on its way through the stages. Each stage changes the world, and passes the turn on. */
export interface Turn {
  readonly world: World;
  readonly order: Order;
  /** The stage that has a step to take, if that is not `admit`. */
  readonly stepFor: "complete" | "dispatch" | undefined;
  readonly result: RequestResult | undefined;
  /** For the dependency operators: the Work that changed and has a dependency, or is the target of one. */
  changes: readonly WorkChange<number>[];
  /** Their verdicts. */
  readonly cascaded?: readonly CascadeMove<number>[] | undefined;
  readonly eligibility?: readonly Eligibility<number>[] | undefined;
}
