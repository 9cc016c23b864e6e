import type { RunState } from "../../../kernel";
import type { Uses } from "./outcomes";

/** A board, and where the search stands with it. */
export interface State {
  readonly board: RunState;
  /** `resting` between two instants; `changing` in one, before its passes; `busy` if those have not come to an end. */
  readonly phase: "resting" | "changing" | "busy";
  /** Dispatches that end together do so in the order of their first inputs. Only those after this entry still can. */
  readonly endedEntry: number;
  /** By queue. */
  readonly delivered: readonly number[];
  readonly uses: Uses;
}

/** What the search leaves out to stay small. Each can be turned off, so that a test can hold it to a search without it. */
export interface Reductions {
  /** Finished Work that nothing can take or see. */
  readonly finishedWork: boolean;
  /** The order of Work that will never compete. */
  readonly order: boolean;
  /** The count of failures, where running out of retries is like any terminal failure. */
  readonly retries: boolean;
  /** Searches of Work together that cannot bear on each other. */
  readonly independence: boolean;
}
