import type { OperatorFunction } from "rxjs";
import { type Metrics, MetricsFold } from "./folds/metrics-fold";
import { type EventCarrier, project } from "./folds/project";

/**
 * The numbers that `factory-emulator run` prints, after each Step, batch or event. It reads events alone, so it works
 * on a hosted stream too, and it skips the types that it does not know.
 *
 * ```
 * source:  -a----b------c-|     a: Work submitted   b: its dispatch starts   c: it ends
 * metrics: -x----y------z-|     x: 1 unfinished     y: 1 dispatch            z: 1 terminal
 * ```
 *
 * Each subscription counts from nothing, so subscribe from the run's first event: the opening events hold the Factory,
 * and time counts from the first one seen.
 */
export function metrics(): OperatorFunction<EventCarrier, Metrics> {
  return project((outline) => new MetricsFold(outline));
}
