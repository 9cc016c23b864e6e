import { defer, EMPTY, filter, map, merge, type OperatorFunction, tap } from "rxjs";
import { at, countAtMost } from "../src/common";
import { isFinishedType } from "../src/model";
import { type EventCarrier, eventsOf, project } from "./folds/project";
import { asGauge, takeClock } from "./playback-clock";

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

/** When Work finished, in order. */
class Finishes {
  readonly #timesMs: number[] = [];
  #dropped = 0;

  constructor(
    private readonly windowMs: number,
    private readonly keepsAll: boolean,
  ) {}

  add(atMs: number): void {
    this.#timesMs.push(atMs);
    if (this.keepsAll) return;
    const settled = this.#countUpTo(this.windowMs < Infinity ? atMs - this.windowMs : atMs);
    // Dropped in bulk, since shifting a long array copies it.
    if (settled * 2 > this.#timesMs.length) this.#dropped += this.#timesMs.splice(0, settled).length;
  }

  countAt(nowMs: number): number {
    const expired = this.windowMs < Infinity ? this.#countUpTo(nowMs - this.windowMs) : -this.#dropped;
    return this.#countUpTo(nowMs) - expired;
  }

  #countUpTo(atMs: number): number {
    return countAtMost(this.#timesMs, Number, atMs);
  }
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
 * Hazard: in a player's `project` it follows the clock. Elsewhere only events move it, so it does not fall in a silence.
 */
export function throughput(options: ThroughputOptions = {}): OperatorFunction<EventCarrier, Throughput> {
  const { windowMs = HOUR_MS, workType } = options;
  if (!(windowMs > 0)) throw new RangeError(`windowMs must be more than 0, but is ${windowMs}.`);
  return asGauge((source) =>
    defer(() => {
      const clock$ = takeClock();
      // A player may go back in time, so it is for it alone that all are kept.
      const [terminal, failed] = [new Finishes(windowMs, !!clock$), new Finishes(windowMs, !!clock$)];
      /** The clock's time at the first event, which a run from a checkpoint does not have at 0. */
      let originMs: number | undefined;
      function read(nowMs: number): Throughput {
        const counts = { terminal: terminal.countAt(nowMs), failed: failed.countAt(nowMs) };
        const perHour = nowMs > 0 ? ((counts.terminal + counts.failed) * HOUR_MS) / Math.min(windowMs, nowMs) : 0;
        return Object.freeze({ virtualElapsedMs: nowMs, ...counts, perHour });
      }
      const onEvents$ = source.pipe(
        tap((carrier) => {
          if ("virtualElapsedMs" in carrier && eventsOf(carrier).length > 0)
            originMs ??= Number(carrier.virtualElapsedMs);
        }),
        project(({ places }) => ({
          entered({ token, from }, atMs) {
            const place = at(places, token.place);
            if (!isFinishedType(place.type) || (from && isFinishedType(at(places, from.place).type))) return;
            if (workType !== undefined && place.workType.name !== workType) return;
            (place.type === "FAILED" ? failed : terminal).add(atMs);
          },
          read,
        })),
      );
      const onTicks$ = (clock$ ?? EMPTY).pipe(
        filter(() => originMs !== undefined),
        map((positionMs) => read(Math.max(0, positionMs - (originMs ?? 0)))),
      );
      return merge(onTicks$, onEvents$);
    }),
  );
}
