import type { Observable } from "rxjs";
import type { FactoryEvent } from "../../events";
import type { Checkpoint, Decision, MoveRequest, Replacement } from "../../kernel";
import type { Submission } from "../../model";
import type { FactoryEmulatorSessionState, StartedState } from "./state";
import type { FactoryEmulatorSessionStatus } from "./status";

export interface FactoryEmulatorStartReceipt {
  status: "started";
  /** The three opening events, then the initial Work's. The sink gets them as one batch. */
  batches: FactoryEvent[][];
  state: StartedState;
}

export interface BatchReceipt<Status extends string> {
  status: Status;
  /** Empty if the command changed nothing. */
  batch: FactoryEvent[];
  state: StartedState;
}

export type FactoryEmulatorSubmitReceipt = BatchReceipt<"submitted">;
export type FactoryEmulatorCloseReceipt = BatchReceipt<"closed">;

export interface FactoryEmulatorAdvanceReceipt {
  status: "advanced" | "idle";
  command: "advanceBy" | "advanceToNext";
  fromVirtualTime: string;
  virtualTime: string;
  virtualElapsedMs: number;
  batches: FactoryEvent[][];
  state: StartedState;
}

export interface FactoryEmulatorResetReceipt {
  status: "reset";
  state: FactoryEmulatorSessionState;
}

/** A run whose clock the host moves. One command at a time; each batch commits once the sink has accepted it. */
export interface FactoryEmulatorSession {
  start(): Promise<FactoryEmulatorStartReceipt>;
  submit(submission: Submission): Promise<FactoryEmulatorSubmitReceipt>;
  move(request: MoveRequest): Promise<BatchReceipt<"moved">>;
  decide(decision: Decision): Promise<BatchReceipt<"decided">>;
  /** Goes on under another Factory. `reset()` brings the first one back. */
  replace(replacement: Replacement): Promise<BatchReceipt<"replaced">>;
  advanceBy(durationMs: number): Promise<FactoryEmulatorAdvanceReceipt>;
  advanceToNext(): Promise<FactoryEmulatorAdvanceReceipt>;
  close(): Promise<FactoryEmulatorCloseReceipt>;
  reset(): FactoryEmulatorResetReceipt;
  state(): FactoryEmulatorSessionState;
  status(): FactoryEmulatorSessionStatus;
  /** The committed run, to pass as `from` here or to `emulate`. */
  checkpoint(): Checkpoint;
  /** Each batch once it is committed, deeply frozen. It goes on across `reset()`, and completes on `close()`. */
  readonly batches$: Observable<readonly FactoryEvent[]>;
}
