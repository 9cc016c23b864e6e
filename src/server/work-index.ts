import { ChangeReader, type FactoryEvent } from "../events";

type FactoryChange = Omit<FactoryEvent<"FACTORY_CHANGE">["payload"], "factory">;

export interface Resize {
  readonly change: FactoryChange;
  readonly reason?: string | undefined;
}

export interface ReceiptWork {
  readonly name: string;
  readonly workTypeName: string;
  readonly workId: string;
}

/** What a request admitted. */
export interface Receipt {
  readonly requestId: string;
  readonly traceId: string;
  readonly works: readonly ReceiptWork[];
}

export function receiptOf({ context, payload }: FactoryEvent<"WORK_REQUEST">): Receipt {
  return {
    requestId: context.requestId ?? "",
    traceId: payload.works[0]?.traceId ?? "",
    works: payload.works.map(({ name, workTypeName, workId }) => ({ name, workTypeName, workId })),
  };
}

/** What the routes tell of Work and a snapshot does not hold. A restored run has only its events to tell that. */
export class WorkIndex {
  readonly receipts = new Map<string, Receipt>();
  readonly createdAt = new Map<string, string>();
  readonly content = new Map<string, readonly unknown[]>();
  /** The open ones, by dispatch. */
  readonly approvals: Map<string | undefined, FactoryEvent<"HUMAN_APPROVAL_REQUESTED">> = new Map();
  /** The changes of capacity, by their id. */
  readonly resizes = new Map<string | undefined, Resize>();
  #reason: string | undefined;
  readonly #reader = new ChangeReader();

  add(event: FactoryEvent): void {
    if (event.type === "HUMAN_APPROVAL_REQUESTED") this.approvals.set(event.context.dispatchId, event);
    if (event.type === "DISPATCH_RESPONSE") this.approvals.delete(event.context.dispatchId);
    if (event.type === "FACTORY_CHANGE_REQUEST") this.#reason = event.payload.reason;
    if (
      event.type === "FACTORY_CHANGE" &&
      event.payload.resourceCapacity &&
      !this.resizes.has(event.payload.changeId)
    ) {
      const { factory: _, ...change } = event.payload;
      this.resizes.set(change.changeId, { change, reason: this.#reason });
    }
    const entered = this.#reader.read(event).filter((change) => change.type === "entered");
    if (event.type === "WORK_REQUEST" && entered.length > 0)
      this.receipts.set(event.context.requestId ?? "", receiptOf(event));
    for (const { token } of entered) {
      const { workId } = token.work;
      if (!this.createdAt.has(workId)) this.createdAt.set(workId, event.context.eventTime);
      if (token.content) this.content.set(workId, token.content);
      else this.content.delete(workId);
    }
  }
}
