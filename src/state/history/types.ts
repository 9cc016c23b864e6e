import type { Metrics } from "../../../operators";
import type { DispatchOutcome, FactoryEvent } from "../../events";
import type { BoardWork } from "../../kernel";

/** A count over time. It is 0 before its first change. */
export interface Series {
  /** Once everything of that instant has happened. */
  at(atMs: number): number;
  /** For each of the ascending `timesMs`, the highest value that lasted any time before the next of them. */
  peaks(timesMs: readonly number[]): number[];
  /** The highest value ever, even if it lasted no time. */
  readonly highest: number;
}

/** One dispatch. Its end is filled in when the history comes to it. */
export interface Span {
  /** Undefined for a logical move under a scenario v1. */
  readonly dispatchId: string | undefined;
  readonly workstation: string;
  /** Empty if a schedule alone started it. */
  readonly workIds: readonly string[];
  readonly startMs: number;
  /** Undefined, like all that follows, while it runs. */
  readonly endMs: number | undefined;
  readonly outcome: DispatchOutcome | undefined;
  /** Whole, from the response's `error` or `failureDetail`. Every failed dispatch has one. */
  readonly error: string | undefined;
  readonly response: FactoryEvent<"DISPATCH_RESPONSE">["payload"] | undefined;
}

/** One change of a Work. `before` is undefined for new Work, and `after` for Work that left the board. */
export interface WorkMove {
  readonly atMs: number;
  readonly before: BoardWork | undefined;
  readonly after: BoardWork | undefined;
  /** The dispatch that took it (`after.dispatchId` is set), or whose end moved, made or removed it. */
  readonly span: Span | undefined;
  /** Set if it was moved by no dispatch. */
  readonly cause: FactoryEvent<"WORK_STATE_CHANGE">["payload"] | undefined;
}

/**
 * All that the player has seen of a run, also after its position. It is folded once, for all who read it. Its lists
 * grow in place, and `history$` gives another History each time that they have.
 */
export interface History {
  /** The earliest time that `seek` reaches. */
  readonly startMs: number;
  /** The end of the run, or its present. While a run plays on between events, `clock$` may be ahead of it. */
  readonly endMs: number;
  readonly eventCount: number;
  /** The share of the events that is folded. Below 1 while a long recording is read, a slice at a time. */
  readonly progress: number;
  /** In order of start. */
  readonly spans: readonly Span[];
  /** The spans that have an `error`, in order of end. */
  readonly errors: readonly Span[];
  /** The moves of each Work by its id, in order of creation. */
  readonly works: ReadonlyMap<string, readonly WorkMove[]>;
  /** The waiting Work, by place (`type:state`). A place that never held any is left out. */
  readonly places: ReadonlyMap<string, Series>;
  /** The units in use, by pool. */
  readonly pools: ReadonlyMap<string, Series>;
  /** The Work that waits in states of these types. */
  readonly finished: { readonly terminal: Series; readonly failed: Series };
  span(dispatchId: string): Span | undefined;
  /** The `metrics` of all that is folded. */
  totals(): Metrics;
  /** The nearest instant before or after `atMs` at which anything happened. */
  previousMs(atMs: number): number | undefined;
  nextMs(atMs: number): number | undefined;
}
