import type { FactoryEvent, FactoryEventWork } from "../events";
import { TIME_WORK_TYPE } from "../model";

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

export function worksIn(event: FactoryEvent): readonly FactoryEventWork[] {
  if (event.type === "WORK_REQUEST") return event.payload.works;
  return (event.type === "DISPATCH_RESPONSE" && event.payload.outputWork) || [];
}

/** What the routes tell of Work and a snapshot does not hold, folded from the events. */
export class WorkIndex {
  readonly receipts = new Map<string, Receipt>();
  readonly createdAt = new Map<string, string>();
  readonly content = new Map<string, readonly unknown[]>();

  add(event: FactoryEvent): void {
    const works = worksIn(event);
    if (works[0]?.workTypeName === TIME_WORK_TYPE) return;
    if (event.type === "WORK_REQUEST") this.receipts.set(event.context.requestId ?? "", receiptOf(event));
    for (const { workId, content } of works) {
      if (!this.createdAt.has(workId)) this.createdAt.set(workId, event.context.eventTime);
      if (content) this.content.set(workId, content);
      else this.content.delete(workId);
    }
  }
}
