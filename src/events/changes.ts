import type { Model, Verdict, WorkStateType } from "../model";
import type { FactoryEvent, FactoryEventPayloads, SessionStatus } from "./event";
import type { DispatchStart, Firing, Token } from "./work";

/** What a dispatch used. */
export interface Usage {
  readonly cost: number | undefined;
  readonly tokens: { readonly input: number; readonly output: number } | undefined;
}

export interface Relation {
  readonly type: "DEPENDS_ON" | "PARENT_CHILD";
  readonly source: Token;
  readonly target: Token;
  readonly requiredState: string | undefined;
}

type MoveCause = Pick<FactoryEventPayloads["WORK_STATE_CHANGE"], "source" | "triggerWorkId" | "reason">;

type Pool = { readonly name: string; readonly capacity: number };

/** What the numbers in changes stand for. A `Net` is one. A stream's grows as events name more, and no number changes. */
export interface Outline {
  readonly workTypes: ReadonlyMap<string, unknown>;
  /** A stream may not say what state a Work is in, or of what type that is. */
  readonly places: readonly {
    readonly workType: { readonly name: string };
    readonly state: string | undefined;
    readonly type: WorkStateType | undefined;
  }[];
  readonly pools: readonly Pool[];
  readonly stations: readonly {
    readonly name: string;
    readonly claims: readonly { readonly pool: Pool; readonly units: number }[];
    /** These three are known only of a station that the Factory now declares. */
    readonly inputs?: readonly { readonly id: string }[];
    readonly kind?: string;
    readonly schedule?: { readonly kind: string } | undefined;
  }[];
}

interface PoolResize {
  readonly changeId: string;
  readonly poolId: string;
  readonly poolName: string;
  readonly before: number;
  readonly capacity: number;
  readonly used: number;
  readonly reason: string | undefined;
}

interface ChangeFields {
  // Where Work is. These four are all that a board is folded from.
  /** Work came into a place. `from` is its stay before, whether it waited there or was held; undefined if it is new. */
  entered: { token: Token; from: Token | undefined };
  /** A dispatch took its inputs out of their places. A logical move starts and ends at once. */
  started: { dispatch: DispatchStart };
  /** Each of its inputs has just `entered` or `left`, as have its other `outputs` and the Work that it `removed`. */
  ended: {
    dispatch: DispatchStart;
    verdict: Verdict;
    usage: Usage;
    outputs: readonly Token[];
    removed: readonly Token[];
    /** The event that it was read from, if it was. Hosted has outcomes that no Verdict has. */
    response?: FactoryEvent<"DISPATCH_RESPONSE">;
  };
  /** Work left the board, from its place or from the dispatch that held it. */
  left: { token: Token };

  // Why, and what else happened.
  /** A Factory has come into force. */
  opened: { net: Outline };
  /** A request brought `tokens`, which have just `entered`. `emitter` is the number of the dispatch that emitted it. */
  requested: {
    requestId: string;
    emitter: number | undefined;
    tokens: readonly Token[];
    relations: readonly Relation[];
  };
  /** A schedule submitted time Work, which is on no board. */
  fired: { firing: Firing };
  /** Work has just `entered` another place without a dispatch. */
  moved: { from: Token; to: Token; cause: MoveCause };
  /** The host paused, resumed or stopped the run. */
  controlled: { from: SessionStatus; to: SessionStatus; reason: string | undefined };
  /** The board goes on under another Model, and from here on the numbers in changes are that one's. */
  replaced: { model: Model; revision: number; resize: PoolResize | undefined };
  closed: { status: SessionStatus };
}

/** What the rules did, in the one vocabulary that all their readers share. Its time is its batch's. */
export type Change<Type extends keyof ChangeFields = keyof ChangeFields> = {
  [T in Type]: { readonly type: T } & Readonly<ChangeFields[T]>;
}[Type];
