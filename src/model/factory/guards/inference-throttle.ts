import { known, parseDuration } from "../../../common";
import { type Arguments, fillIn } from "../arguments";
import type { FactoryGuard, FactoryWorker } from "../definition";
import { canonicalEnum } from "../normalise";

/** The one Factory-level guard: a throttled dispatch pauses every station on its provider and model. */
export const INFERENCE_THROTTLE = "INFERENCE_THROTTLE_GUARD";

export interface Throttle {
  readonly index: number;
  readonly name: string;
  readonly pauseMs: number;
  covers(worker: FactoryWorker, args: Arguments): boolean;
}

export function checkThrottle({ modelProvider, refreshWindow = "" }: FactoryGuard): string | undefined {
  if (!modelProvider) return "modelProvider must name the provider whose throttling pauses dispatches.";
  return parseDuration(refreshWindow) ? undefined : "refreshWindow must be a positive duration, such as 15m.";
}

export function compileThrottle({ modelProvider, model, refreshWindow }: FactoryGuard, index: number): Throttle {
  return {
    index,
    name: [modelProvider, model].filter(Boolean).join(" "),
    pauseMs: Math.ceil(known(parseDuration(known(refreshWindow)))),
    covers: (worker, args) =>
      canonicalEnum(fillIn(worker.modelProvider, args)) === modelProvider &&
      fillIn(worker.model, args) === (model || undefined),
  };
}
