import type { OperatorFunction } from "rxjs";
import { at } from "../src/common";
import { isFinishedType } from "../src/model";
import { type EventCarrier, project } from "./folds/project";

const HOUR_MS = 3_600_000;

export interface ThroughputOptions {
  /** How far back it looks, in virtual time. Default: an hour. `Infinity` counts the whole run. */
  windowMs?: number | undefined;
  /** Counts this work type alone. */
  workType?: string | undefined;
}

export interface Throughput {
  readonly virtualElapsedMs: number;
  /** The Work that finished within the window, by the type of the state that it finished in. */
  readonly terminal: number;
  readonly failed: number;
  /** Both together as a rate: over the window, or over the run while that is shorter. 0 until time has passed. */
  readonly perHour: number;
}

/**
 * How much Work finished lately, after each Step, batch or event. Work finishes when it enters a TERMINAL or FAILED
 * state from none of those.
 *
 * ```text
 * source                     --a-b----c-|    a, b: a Work finishes    c: any other event
 * throughput({windowMs: 6})  --1-2----1-|    terminal; by c, a has left the window
 * ```
 *
 * Hazard: only events move its clock, so the rate does not fall while the stream is silent.
 */
export function throughput(options: ThroughputOptions = {}): OperatorFunction<EventCarrier, Throughput> {
  const { windowMs = HOUR_MS, workType } = options;
  if (!(windowMs > 0)) throw new RangeError(`windowMs must be more than 0, but is ${windowMs}.`);
  return project(({ places }) => {
    const finishes: { readonly atMs: number; readonly kind: "terminal" | "failed" }[] = [];
    const counts = { terminal: 0, failed: 0 };
    let expired = 0;
    return {
      entered({ token, from }, atMs) {
        const place = at(places, token.place);
        if (!isFinishedType(place.type) || (from && isFinishedType(at(places, from.place).type))) return;
        if (workType !== undefined && place.workType.name !== workType) return;
        const kind = place.type === "FAILED" ? "failed" : "terminal";
        counts[kind]++;
        if (windowMs < Infinity) finishes.push({ atMs, kind });
      },
      read(nowMs) {
        for (let oldest = finishes[expired]; oldest && oldest.atMs <= nowMs - windowMs; oldest = finishes[++expired]) {
          counts[oldest.kind]--;
        }
        // Dropped in bulk, since shifting a long array copies it.
        if (expired * 2 > finishes.length) {
          finishes.splice(0, expired);
          expired = 0;
        }
        const { terminal, failed } = counts;
        const perHour = nowMs > 0 ? ((terminal + failed) * HOUR_MS) / Math.min(windowMs, nowMs) : 0;
        return Object.freeze({ virtualElapsedMs: nowMs, terminal, failed, perHour });
      },
    };
  });
}
