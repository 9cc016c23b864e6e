import type { CascadeMove, Eligibility, WorkChange } from "../../../operators";
import type { ScenarioOutcome } from "../../model";
import type { Source } from "../ledger/rows";
import type { Request, RequestResult } from "../request";
import type { World } from "../world";

/** What a run is told to do next, and at what virtual time. */
export type Order =
  /** `step` takes the step that is due, and `wait` only moves the clock. `resume` opens a run from a board. */
  | { readonly type: "start" | "resume" | "step" | "wait" | "close"; readonly atMs: number }
  | { readonly type: "command"; readonly atMs: number; readonly request: Request; readonly id?: string | undefined }
  // For a search, which decides what happens next in place of the scenario and the clock.
  | { readonly type: "pass"; readonly atMs: number }
  | { readonly type: "end"; readonly atMs: number; readonly dispatch: number; readonly outcome: ScenarioOutcome }
  /** Gives a station time Work that lasts for this instant. */
  | { readonly type: "fire"; readonly atMs: number; readonly station: number }
  /** Gives an arrival or a timer its next turn. */
  | { readonly type: "bring"; readonly atMs: number; readonly source: Source };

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
