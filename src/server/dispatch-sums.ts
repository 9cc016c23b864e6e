import type { FactoryEvent } from "../events";
import { type DispatchRow, usageOf } from "./dispatch-log";

const USED = ["inputTokens", "outputTokens", "costUsd"] as const;
export type Used = (typeof USED)[number];

/** Dispatches that ended alike, down to which kinds of usage they gave. */
export interface DispatchSum extends Pick<DispatchRow, "workstation" | "worker"> {
  readonly reason?: string | undefined;
  readonly usage?: Partial<Record<Used, number>> | undefined;
  readonly count: number;
}

function keyOf({ workstation, worker, reason, usage }: DispatchSum): string {
  const kinds = usage && USED.map((field) => usage[field] !== undefined);
  return JSON.stringify([workstation, worker.type, worker.modelProvider, worker.model, reason, kinds]);
}

/** The whole run's dispatches, without the logical moves. They outlast the history, and do not grow with the run. */
export class DispatchSums {
  readonly #sums = new Map<string, DispatchSum>();

  /** `since` is the first event that they cover. */
  constructor(
    readonly since: number,
    sums: readonly DispatchSum[],
  ) {
    for (const sum of sums) this.#sums.set(keyOf(sum), sum);
  }

  get all(): DispatchSum[] {
    return [...this.#sums.values()];
  }

  add({ context, payload }: FactoryEvent<"DISPATCH_RESPONSE">, worker: DispatchRow["worker"]): void {
    if (context.dispatchId === undefined || payload.completionId === undefined) return;
    const { transitionId: workstation, failureDetail } = payload;
    const one = { workstation, worker, reason: failureDetail?.reason, usage: usageOf(payload), count: 1 };
    const key = keyOf(one);
    const before = this.#sums.get(key);
    const usage: DispatchSum["usage"] = one.usage && {};
    for (const field of USED) {
      const amount = one.usage?.[field];
      if (usage && amount !== undefined) usage[field] = (before?.usage?.[field] ?? 0) + amount;
    }
    this.#sums.set(key, { ...one, usage, count: (before?.count ?? 0) + 1 });
  }
}
