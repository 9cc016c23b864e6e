import type { Usage } from "../events";
import type { Quota, Station } from "../model";
import type { FactTable } from "./ledger/row-log";
import type { QuotaUse } from "./ledger/rows";

/** Ten costs of 0.1 must use up a quota of 1. */
const ROUNDING = 1e-9;

/** What each quota has given out in its present window. A dispatch is charged in full as it starts. */
export class Quotas {
  constructor(private readonly uses: FactTable<QuotaUse>) {}

  /** The first of the station's quotas that is used up. */
  usedUp({ quotas }: Station, nowMs: number): Quota | undefined {
    return quotas.find((quota) => this.#isUsedUp(quota, nowMs));
  }

  charge({ quotas }: Station, { cost = 0, tokens }: Usage, nowMs: number): void {
    const amounts = { cost, tokens: tokens ? tokens.input + tokens.output : 0, dispatches: 1 };
    for (const quota of quotas) {
      const { endMs, used } = this.#windowOf(quota, nowMs);
      this.uses.set(`${quota.index}`, { endMs, used: used + amounts[quota.measure], hasThrottled: false });
    }
  }

  /** From now on the stations of each quota that is used up wait for its window's end, so one failure tells of all. */
  noteThrottle({ quotas }: Station, nowMs: number): void {
    for (const quota of quotas.filter((one) => this.#isUsedUp(one, nowMs))) {
      this.uses.set(`${quota.index}`, { ...this.#windowOf(quota, nowMs), hasThrottled: true });
    }
  }

  /** Of the station's quotas that hold it back, the one that does so for longest. */
  holding({ quotas }: Station, nowMs: number): { quota: Quota; endMs: number } | undefined {
    let longest: { quota: Quota; endMs: number } | undefined;
    for (const quota of quotas) {
      const { endMs, hasThrottled } = this.#windowOf(quota, nowMs);
      if (hasThrottled && endMs > (longest?.endMs ?? 0) && this.#isUsedUp(quota, nowMs)) longest = { quota, endMs };
    }
    return longest;
  }

  #isUsedUp(quota: Quota, nowMs: number): boolean {
    return this.#windowOf(quota, nowMs).used >= quota.most * (1 - ROUNDING);
  }

  #windowOf({ index, perMs }: Quota, nowMs: number): QuotaUse {
    const use = this.uses.get(`${index}`);
    return use && nowMs < use.endMs ? use : { endMs: nowMs - (nowMs % perMs) + perMs, used: 0, hasThrottled: false };
  }
}
