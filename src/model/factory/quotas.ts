import { known, parseSpan, spanText } from "../../common";

/** For a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** Of one worker or one model. */
export interface QuotaDefinition {
  worker?: string;
  model?: string;
  per: number | string;
  tokens?: number;
  cost?: number;
  dispatches?: number;
}

export const MEASURES = ["tokens", "cost", "dispatches"] as const;

const SINGULARS = { tokens: "token", dispatches: "dispatch" };

/** How much of one measure may be used in each window. The windows follow each other from the start of the run. */
export interface Quota {
  readonly index: number;
  readonly worker: string | undefined;
  readonly model: string | undefined;
  readonly perMs: number;
  readonly measure: (typeof MEASURES)[number];
  readonly most: number;
  /** Such as `5 dispatches per 1h`. */
  readonly allowance: string;
}

export function compileQuotas(definitions: readonly QuotaDefinition[] = []): Quota[] {
  const quotas: Quota[] = [];
  for (const { worker, model, per, ...amounts } of definitions) {
    const perMs = known(parseSpan(per));
    for (const measure of MEASURES) {
      const most = amounts[measure];
      if (most === undefined) continue;
      const amount = measure === "cost" ? `a cost of ${most}` : `${most} ${most === 1 ? SINGULARS[measure] : measure}`;
      const allowance = `${amount} per ${spanText(perMs)}`;
      quotas.push({ index: quotas.length, worker, model, perMs, measure, most, allowance });
    }
  }
  return quotas;
}

/** It names the worker or the model as the station shows it, since a sensitive argument may have chosen that. */
export function describeQuota(
  { worker, allowance }: Quota,
  station: { readonly worker: string | undefined; readonly modelText: string | undefined },
): string {
  return `the quota of ${(worker === undefined && station.modelText) || station.worker} (${allowance})`;
}
